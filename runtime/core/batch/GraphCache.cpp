#include "runtime/core/batch/GraphCache.h"

#include <algorithm>
#include <numeric>

namespace clptx::core {
namespace {

using cuda::Result;

constexpr std::size_t maxGraphs = 64;
/// In a shorter graph, forking and joining costs more than it gains.
constexpr std::size_t minStepsToFork = 8;
/// Changing a step's entry takes half as long as launching it, so a shorter graph does not pay for its own
/// launch.
constexpr std::size_t minStepsToChangeEntries = 8;

cuda::KernelNode nodeOf(Batch::Step &step) {
  return {step.shape.function, step.shape.grid, step.shape.block, step.shape.sharedBytes, step.parameters()};
}

/// Numbers the steps so that two with different numbers share no written memory, even through other steps.
std::array<int, Batch::capacity> chainsOf(std::span<const Batch::Step> steps) {
  std::array<int, Batch::capacity> chains{};
  if (steps.size() < minStepsToFork)
    return chains;
  std::iota(chains.begin(), chains.end(), 0);
  for (std::size_t later = 1; later < steps.size(); ++later)
    for (std::size_t earlier = later; earlier-- > 0;)
      if (const int from = chains[later], to = chains[earlier];
          from != to && steps[later].conflictsWith(steps[earlier]))
        std::replace(chains.begin(), chains.begin() + later + 1, from, to);
  return chains;
}

} // namespace

void GraphCache::Outline::add(const Node &node) {
  nodes[size++] = node;
  hash = (hash + reinterpret_cast<std::uintptr_t>(node.function) + 2L * node.previous + node.overlaps) *
         0x9E3779B97F4A7C15;
  hash ^= hash >> 32;
}

GraphCache::Outline GraphCache::Outline::withoutEntries() const {
  Outline links;
  for (const Node &node : std::span(nodes).first(size))
    links.add({nullptr, node.previous, node.overlaps});
  return links;
}

bool GraphCache::CachedGraph::build(std::span<Batch::Step> steps) {
  if (!create())
    return false;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Batch::Step &step = steps[index];
    const Outline::Node &link = outline_.nodes[index];
    const cuda::KernelNode parameters = nodeOf(step);
    const cuda::GraphNode previous = link.previous < 0 ? nullptr : nodes_[link.previous].handle;
    cuda::GraphNode node = nullptr;
    if (driver_.cuGraphAddKernelNode(&node, graph_, &previous, previous && !link.overlaps, &parameters) !=
            Result::Success ||
        (link.overlaps && driver_.cuGraphAddDependencies(graph_, &previous, &node, &cuda::overlappingEdge,
                                                         1) != Result::Success))
      return false;
    nodes_.push_back({node, step.shape, step.bytes});
    modules_.insert(step.origin.module);
  }
  return instantiate();
}

// The driver keeps the old arguments for the launches of the graph that are still in flight.
bool GraphCache::CachedGraph::update(std::span<Batch::Step> steps) {
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Batch::Step &step = steps[index];
    Node &node = nodes_[index];
    if (node.shape == step.shape && node.bytes == step.bytes)
      continue;
    if (node.shape.function != step.shape.function)
      modules_.insert(step.origin.module);
    const cuda::KernelNode parameters = nodeOf(step);
    if (driver_.cuGraphExecKernelNodeSetParams(executable_, node.handle, &parameters) != Result::Success)
      return false;
    node.shape = step.shape;
    node.bytes = step.bytes;
  }
  return true;
}

GraphCache::Outline GraphCache::outlineOf(std::span<const Batch::Step> steps) const {
  const std::array<int, Batch::capacity> chains = chainsOf(steps);
  std::array<int, Batch::capacity> lastOfChain;
  lastOfChain.fill(-1);
  Outline outline;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Batch::Step &step = steps[index];
    const int previous = std::exchange(lastOfChain[chains[index]], static_cast<int>(index));
    const bool overlaps = previous >= 0 && device_.driver().cuGraphAddDependencies &&
                          gainsByOverlap(device_, step.shape, step.origin);
    outline.add({step.shape.function, previous, overlaps});
  }
  return outline;
}

// Making a graph costs about as much as three plain runs of a long sequence, and more of a short one. Waiting
// that long wastes at most half, whenever the program stops repeating it.
bool GraphCache::isWorthAGraph(const Outline &outline) {
  Sightings &sightings = sightings_[outline.hash % sightings_.size()];
  if (sightings.hash != outline.hash)
    sightings = {outline.hash, 0};
  if (!isEager_ && ++sightings.count * outline.size <= 2 * outline.size + Batch::capacity)
    return false;
  sightings = {};
  return true;
}

bool GraphCache::prepare(const Outline &outline, std::span<Batch::Step> steps, bool &isRefused) {
  if (isRefused)
    return false;
  if (const auto known = std::ranges::find(graphs_, outline, &CachedGraph::outline); known != graphs_.end()) {
    graphs_.splice(graphs_.begin(), graphs_, known);
    isRefused = !known->update(steps);
  } else if (isWorthAGraph(outline)) {
    if (graphs_.size() == maxGraphs)
      graphs_.pop_back();
    isRefused = !graphs_.emplace_front(device_.driver(), outline).build(steps);
  } else {
    return false;
  }
  // Plain launches do the same work, and report whatever is wrong with it.
  if (isRefused)
    graphs_.clear();
  return !isRefused;
}

bool GraphCache::launch(std::span<Batch::Step> steps, cuda::Stream stream) {
  const Outline outline = outlineOf(steps);
  if (!prepare(outline, steps, isRefused_) &&
      (isRefused_ || steps.size() < minStepsToChangeEntries ||
       !prepare(outline.withoutEntries(), steps, isChangeOfEntriesRefused_)))
    return false;
  device_.check(device_.driver().cuGraphLaunch(graphs_.front().executable(), stream),
                "launch a batch of kernels");
  return true;
}

void GraphCache::forget(cuda::Module module) {
  graphs_.remove_if([&](const CachedGraph &graph) { return graph.uses(module); });
}

} // namespace clptx::core
