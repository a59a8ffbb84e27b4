// Recognises a sequence of entries that repeats, and launches it as a CUDA graph with its new arguments.
// Sequences that don't repeat share a graph whose entries change.
#pragma once

#include "runtime/core/batch/Batch.h"
#include "runtime/core/batch/OwnedGraph.h"

#include <list>
#include <set>

namespace clptx::core {

/// Use it inside a Device::Scope.
class GraphCache {
public:
  /// An eager one makes a graph of a sequence the first time.
  GraphCache(Device &device, bool isEager) : device_(device), isEager_(isEager) {}

  /// Returns false, having done nothing, if the sequence has no graph.
  bool launch(std::span<Batch::Step> steps, cuda::Stream stream);
  /// Call it before the module is unloaded.
  void forget(cuda::Module module);
  void clear() { graphs_.clear(); }

private:
  /// All that stays the same in a graph. Where it names no entries, those change too, which takes longer than
  /// changing arguments.
  struct Outline {
    struct Node {
      cuda::Function function;
      /// The node that it follows, or -1.
      int previous;
      bool overlaps;

      bool operator==(const Node &) const = default;
    };

    std::uint64_t hash = 0;
    std::size_t size = 0;
    std::array<Node, Batch::capacity> nodes{};

    void add(const Node &node);
    Outline withoutEntries() const;
    bool operator==(const Outline &) const = default;
  };

  class CachedGraph : public OwnedGraph {
  public:
    CachedGraph(const Driver &driver, const Outline &outline) : OwnedGraph(driver), outline_(outline) {}

    const Outline &outline() const { return outline_; }
    bool uses(cuda::Module module) const { return modules_.contains(module); }

    /// These return false if the driver refuses.
    bool build(std::span<Batch::Step> steps);
    bool update(std::span<Batch::Step> steps);

  private:
    struct Node {
      cuda::GraphNode handle;
      GridShape shape;
      std::vector<std::byte> bytes;
    };

    Outline outline_;
    std::vector<Node> nodes_;
    /// Of all the entries that it has ever had.
    std::set<cuda::Module> modules_;
  };

  Outline outlineOf(std::span<const Batch::Step> steps) const;
  bool isWorthAGraph(const Outline &outline);
  /// Puts a graph of the steps first, if it can. Sets `isRefused` if the driver refuses.
  bool prepare(const Outline &outline, std::span<Batch::Step> steps, bool &isRefused);

  struct Sightings {
    std::uint64_t hash = 0, count = 0;
  };

  Device &device_;
  bool isEager_, isRefused_ = false, isChangeOfEntriesRefused_ = false;
  /// The most recently used first.
  std::list<CachedGraph> graphs_;
  std::array<Sightings, 256> sightings_{};
};

} // namespace clptx::core
