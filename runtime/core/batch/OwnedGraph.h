#pragma once

#include "runtime/core/batch/GridLaunch.h"

namespace clptx::core {

/// A CUDA graph and its executable form. Use it inside a Device::Scope.
class OwnedGraph {
public:
  explicit OwnedGraph(const Driver &driver) : driver_(driver) {}
  OwnedGraph(const OwnedGraph &) = delete;
  ~OwnedGraph() {
    if (executable_)
      driver_.cuGraphExecDestroy(executable_);
    if (graph_)
      driver_.cuGraphDestroy(graph_);
  }

  cuda::GraphExec executable() const { return executable_; }

protected:
  /// These return false if the driver refuses. The nodes are added between the two.
  bool create() { return works(driver_.cuGraphCreate(&graph_, 0)); }
  bool instantiate() { return works(driver_.cuGraphInstantiateWithFlags(&executable_, graph_, 0)); }

  const Driver &driver_;
  cuda::Graph graph_ = nullptr;
  cuda::GraphExec executable_ = nullptr;
};

} // namespace clptx::core
