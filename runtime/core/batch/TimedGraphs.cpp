#include "runtime/core/batch/TimedGraphs.h"

namespace clptx::core {
namespace {

bool works(cuda::Result result) { return result == cuda::Result::Success; }

} // namespace

TimedGraphs::Graph::~Graph() {
  if (executable)
    driver.cuGraphExecDestroy(executable);
  if (graph)
    driver.cuGraphDestroy(graph);
}

bool TimedGraphs::Graph::build(const cuda::KernelNode &kernel, cuda::Event start, cuda::Event end) {
  return works(driver.cuGraphCreate(&graph, 0)) &&
         works(driver.cuGraphAddEventRecordNode(&startNode, graph, nullptr, 0, start)) &&
         works(driver.cuGraphAddKernelNode(&kernelNode, graph, &startNode, 1, &kernel)) &&
         works(driver.cuGraphAddEventRecordNode(&endNode, graph, &kernelNode, 1, end)) &&
         works(driver.cuGraphInstantiateWithFlags(&executable, graph, 0));
}

bool TimedGraphs::Graph::update(const cuda::KernelNode &kernel, cuda::Event start, cuda::Event end) const {
  return works(driver.cuGraphExecEventRecordNodeSetEvent(executable, startNode, start)) &&
         works(driver.cuGraphExecKernelNodeSetParams(executable, kernelNode, &kernel)) &&
         works(driver.cuGraphExecEventRecordNodeSetEvent(executable, endNode, end));
}

bool TimedGraphs::launch(const cuda::KernelNode &kernel, cuda::Module module, cuda::Event start,
                         cuda::Event end, cuda::Stream stream) {
  const auto [place, isNew] = graphs_.try_emplace(kernel.function, device_.driver(), module);
  Graph &graph = place->second;
  if ((isNew ? graph.build(kernel, start, end) : graph.update(kernel, start, end)) &&
      works(device_.driver().cuGraphLaunch(graph.executable, stream)))
    return true;
  graphs_.erase(place);
  return false;
}

void TimedGraphs::forget(cuda::Module module) {
  std::erase_if(graphs_, [&](const auto &entry) { return entry.second.module == module; });
}

} // namespace clptx::core
