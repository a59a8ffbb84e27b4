// Submits a launch and the two events that time it together, as a graph. Submitted one by one they take
// longer, and an idle device counts the host's delays between them as the kernel's time.
#pragma once

#include "runtime/core/batch/GridLaunch.h"
#include "runtime/core/batch/OwnedGraph.h"

#include <unordered_map>

namespace clptx::core {

/// Use it inside a Device::Scope.
class TimedGraphs {
public:
  explicit TimedGraphs(Device &device) : device_(device) {}

  /// Returns false, having done nothing, if the driver refuses the graph.
  bool launch(const cuda::KernelNode &kernel, cuda::Module module, cuda::Event start, cuda::Event end,
              cuda::Stream stream);
  /// Call it before the module is unloaded.
  void forget(cuda::Module module);
  void clear() { graphs_.clear(); }

private:
  struct Graph : OwnedGraph {
    Graph(const Driver &driver, cuda::Module module) : OwnedGraph(driver), module(module) {}

    bool build(const cuda::KernelNode &kernel, cuda::Event start, cuda::Event end);
    bool update(const cuda::KernelNode &kernel, cuda::Event start, cuda::Event end) const;

    cuda::Module module;
    cuda::GraphNode startNode = nullptr, kernelNode = nullptr, endNode = nullptr;
  };

  Device &device_;
  /// One for each entry, since giving a node another entry is slow.
  std::unordered_map<cuda::Function, Graph> graphs_;
};

} // namespace clptx::core
