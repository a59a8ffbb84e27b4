#include "runtime/core/batch/TimedGraphs.h"

namespace clptx::core {

bool TimedGraphs::Graph::build(const cuda::KernelNode &kernel, cuda::Event start, cuda::Event end) {
  return create() && works(driver_.cuGraphAddEventRecordNode(&startNode, graph_, nullptr, 0, start)) &&
         works(driver_.cuGraphAddKernelNode(&kernelNode, graph_, &startNode, 1, &kernel)) &&
         works(driver_.cuGraphAddEventRecordNode(&endNode, graph_, &kernelNode, 1, end)) && instantiate();
}

bool TimedGraphs::Graph::update(const cuda::KernelNode &kernel, cuda::Event start, cuda::Event end) const {
  return works(driver_.cuGraphExecEventRecordNodeSetEvent(executable_, startNode, start)) &&
         works(driver_.cuGraphExecKernelNodeSetParams(executable_, kernelNode, &kernel)) &&
         works(driver_.cuGraphExecEventRecordNodeSetEvent(executable_, endNode, end));
}

bool TimedGraphs::launch(const cuda::KernelNode &kernel, cuda::Module module, cuda::Event start,
                         cuda::Event end, cuda::Stream stream) {
  const auto [place, isNew] = graphs_.try_emplace(kernel.function, device_.driver(), module);
  Graph &graph = place->second;
  if ((isNew ? graph.build(kernel, start, end) : graph.update(kernel, start, end)) &&
      works(device_.driver().cuGraphLaunch(graph.executable(), stream)))
    return true;
  graphs_.erase(place);
  return false;
}

void TimedGraphs::forget(cuda::Module module) {
  std::erase_if(graphs_, [&](const auto &entry) { return entry.second.module == module; });
}

} // namespace clptx::core
