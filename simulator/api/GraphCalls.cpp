// Graphs of launches, captured or built node by node.
#include "simulator/api/Calls.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace clptx::cuda::simulated {
namespace {

/// A node's handle is its index plus one, in a graph and in the executables that are made of it.
std::size_t indexOf(GraphNode node, const sim::Graph &graph) {
  check(sim::numberOf(node) - 1 < graph.size());
  return sim::numberOf(node) - 1;
}

GraphNode addNode(Graph handle, sim::GraphNode added, std::span<const GraphNode> after) {
  const auto graph = lookUp(usableDevice().graphs, handle);
  for (const GraphNode earlier : after)
    added.after.push_back(indexOf(earlier, *graph));
  graph->push_back(std::move(added));
  return reinterpret_cast<GraphNode>(graph->size());
}

} // namespace

void cuStreamBeginCapture(Stream stream, CaptureMode) {
  const auto capturing = lookUp(usableDevice().streams, stream);
  const std::scoped_lock lock(capturing->mutex);
  check(!capturing->capture);
  capturing->capture = std::make_shared<sim::Graph>();
}

void cuStreamEndCapture(Stream stream, Graph *graph) {
  const auto capturing = lookUp(sim::device().streams, stream);
  const std::scoped_lock lock(capturing->mutex);
  check(capturing->capture != nullptr);
  publish(sim::device().graphs, std::exchange(capturing->capture, nullptr), graph);
}

void cuStreamIsCapturing(Stream handle, int *status) {
  const auto stream = usableDevice().stream(handle);
  const std::scoped_lock lock(stream->mutex);
  store(status, stream->capture != nullptr);
}

void cuThreadExchangeStreamCaptureMode(CaptureMode *mode) {
  thread_local CaptureMode current = CaptureMode::Global;
  check(mode != nullptr);
  std::swap(*mode, current);
}

void cuGraphCreate(Graph *graph, unsigned) {
  publish(usableDevice().graphs, std::make_shared<sim::Graph>(), graph);
}

void cuGraphAddKernelNode(GraphNode *node, Graph handle, const GraphNode *after, std::size_t count,
                          const KernelNode *kernel) {
  check(kernel != nullptr);
  store(node, addNode(handle, {prepareLaunch(*kernel), {}}, {after, count}));
}

void cuGraphAddEventRecordNode(GraphNode *node, Graph handle, const GraphNode *after, std::size_t count,
                               Event event) {
  check(event != nullptr);
  store(node, addNode(handle, {{}, {}, event}, {after, count}));
}

void cuGraphAddDependencies(Graph handle, const GraphNode *from, const GraphNode *to, const GraphEdge *,
                            std::size_t count) {
  const auto graph = lookUp(usableDevice().graphs, handle);
  for (std::size_t edge = 0; edge < count; ++edge) {
    const std::size_t earlier = indexOf(from[edge], *graph), later = indexOf(to[edge], *graph);
    check(earlier < later, Result::NotSupported);
    (*graph)[later].after.push_back(earlier);
  }
}

void cuGraphInstantiateWithFlags(GraphExec *executable, Graph graph, unsigned long long) {
  publish(usableDevice().executableGraphs, std::make_shared<sim::Graph>(*lookUp(sim::device().graphs, graph)),
          executable);
}

void cuGraphExecKernelNodeSetParams(GraphExec executable, GraphNode node, const KernelNode *kernel) {
  check(kernel != nullptr);
  const auto graph = lookUp(usableDevice().executableGraphs, executable);
  (*graph)[indexOf(node, *graph)].launch = prepareLaunch(*kernel);
}

void cuGraphExecEventRecordNodeSetEvent(GraphExec executable, GraphNode node, Event event) {
  const auto graph = lookUp(usableDevice().executableGraphs, executable);
  Event &recorded = (*graph)[indexOf(node, *graph)].event;
  check(recorded && event);
  recorded = event;
}

// Of two nodes that need not wait for each other the later runs first, so that a missing edge shows.
void cuGraphLaunch(GraphExec executable, Stream stream) {
  const auto graph = lookUp(usableDevice().executableGraphs, executable);
  const sim::Settings settings = sim::Settings::fromEnvironment();
  std::vector<bool> isSubmitted(graph->size());
  std::vector<std::size_t> wanted(graph->size());
  std::iota(wanted.begin(), wanted.end(), 0);
  while (!wanted.empty()) {
    const std::size_t index = wanted.back();
    const sim::GraphNode &node = (*graph)[index];
    if (const auto missing =
            std::ranges::find_if(node.after, [&](std::size_t earlier) { return !isSubmitted[earlier]; });
        missing != node.after.end()) {
      wanted.push_back(*missing);
      continue;
    }
    wanted.pop_back();
    if (isSubmitted[index])
      continue;
    isSubmitted[index] = true;
    if (node.event) {
      cuEventRecord(node.event, stream);
      continue;
    }
    sim::Launch launch = node.launch;
    launch.settings = settings;
    sim::device().submit(stream, std::move(launch));
  }
}

void cuGraphExecDestroy(GraphExec executable) { destroy(sim::device().executableGraphs, executable); }
void cuGraphDestroy(Graph graph) { destroy(sim::device().graphs, graph); }

} // namespace clptx::cuda::simulated
