#include "optimizer/MergePlan.h"

#include "optimizer/MergeCost.h"

#include <llvm/Support/CommandLine.h>

#include <cmath>

using namespace llvm;

namespace clptx {
namespace {

// For tests and for tuning this model, through -mllvm. They are no part of the interface.
cl::opt<unsigned> forcedLanes("clptx-merge-lanes", cl::Hidden);
cl::opt<unsigned> forcedAcross("clptx-merge-across", cl::Hidden);
cl::opt<unsigned> forcedWidth("clptx-merge-width", cl::Hidden);
cl::opt<unsigned> forcedThreads("clptx-merge-threads", cl::Hidden);
cl::opt<bool> mergeSmallRanges("clptx-merge-small", cl::Hidden);

constexpr double leastGain = 1.15;
constexpr double leastGainWithVectors = 1.03;
/// What twice the lanes must gain, since they also need twice the registers and range.
constexpr double leastGainByDoubling = 1.08;
constexpr double maxSerialLoopShare = 0.25;
constexpr unsigned maxLanesInOneDimension = 8;
constexpr unsigned maxLanesBlocksApart = 4;
/// With up to this much for each thread, one access of a warp stays within a cache line.
constexpr uint64_t bytesAcross = 4;
constexpr uint64_t threadsToFillGpu = uint64_t{1} << 17;

class Planner {
public:
  Planner(Function &entry, FunctionAnalysisManager &analyses)
      : entry_(entry), analyses_(analyses), ids_(findItemIds(entry)) {}

  MergeDecision decide() {
    const auto first = static_cast<unsigned>(find_if(ids_, identity()) - ids_.begin());
    if (first >= 2)
      return {std::nullopt, "it has no use for the first two dimensions of its range"};
    // A block is at most 64 deep, so a warp never lies along the last dimension.
    warp_ = first;
    if (first == 0 && ids_[1] && along(0b010).traffic(1) * leastGain < along(0b001).traffic(0))
      warp_ = 1;
    trafficSaved_ = along(1U << first).traffic(first) - along(1U << warp_).traffic(warp_);

    if (count(ids_, nullptr) == 2)
      tryAlongWarp();
    else
      for (unsigned dimension = 0; dimension < 3; ++dimension)
        if (ids_[dimension] && dimension != warp_)
          tryBesideWarp(dimension);
    if (!best_)
      return {std::nullopt, reason_};

    MergePlan plan{best_->lanes, best_->adjacent, warp_, chooseBlock(*best_)};
    if (!mergeSmallRanges)
      plan.minWorkItems = std::min(plan.lanes.total(), maxLanesInOneDimension) * threadsToFillGpu;
    return {plan, {}};
  }

private:
  struct Choice {
    unsigned dimension = 0;
    Lanes lanes;
    bool adjacent = true;
    double cost = 0;

    double burden() const { return cost * std::pow(leastGainByDoubling, Log2_32(lanes.total())); }
  };

  MergeCost &along(Dimensions dimensions) {
    ItemIds ids{};
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      ids[dimension] = dimensions >> dimension & 1 ? ids_[dimension] : nullptr;
    return costs_[dimensions] ? *costs_[dimensions] : costs_[dimensions].emplace(entry_, ids, analyses_);
  }

  bool canMerge(MergeCost &cost) {
    if (!cost.isStructured())
      reason_ = "its control flow differs between work-items in a way that cannot be laid out";
    else if (!forcedLanes && cost.serialLoopShare() > maxSerialLoopShare)
      reason_ = "its time goes to a loop that work-items run differently";
    else
      return true;
    return false;
  }

  /// Replaces `best` by lanes that are better, up to `most` of them along the choice's dimension.
  void lengthen(MergeCost &cost, Choice choice, unsigned most, std::optional<Choice> &best) {
    unsigned &lanes = choice.lanes.counts[choice.dimension];
    if (forcedLanes) {
      lanes = forcedLanes;
      best = choice;
      return;
    }
    for (lanes = 2; lanes <= most && cost.fits(choice.lanes); lanes *= 2) {
      choice.cost = cost.perItem(choice.lanes, choice.adjacent);
      if (!best || choice.burden() <= best->burden())
        best = choice;
    }
    if (!best)
      reason_ = "two work-items would need too many registers or instructions";
  }

  void offer(const std::optional<Choice> &choice, double neededGain) {
    if (!choice ||
        choice->cost * neededGain > along(1U << choice->dimension).perItem({}, false) + trafficSaved_)
      return;
    // A later dimension is more often short, so it has to be clearly better.
    if (!best_ || choice->cost * leastGain < best_->cost)
      best_ = choice;
  }

  /// Here neighbours pay only as vectors; otherwise they would pull the warp's accesses apart.
  void tryAlongWarp() {
    MergeCost &cost = along(1U << warp_);
    if (!canMerge(cost))
      return;
    const unsigned vector = cost.vectorLanes(warp_);
    std::optional<Choice> best;
    lengthen(cost, {.dimension = warp_, .adjacent = vector != 0}, vector ? vector : maxLanesBlocksApart,
             best);
    if (best && vector && !forcedLanes)
      for (Choice wider = *best; (wider.lanes.counts[warp_] *= 2) <= vector && cost.fits(wider.lanes);)
        best->lanes = wider.lanes;
    offer(best, vector ? leastGainWithVectors : leastGain);
  }

  void tryBesideWarp(unsigned dimension) {
    MergeCost &cost = along(1U << dimension);
    if (!canMerge(cost))
      return;
    std::optional<Choice> best;
    lengthen(cost, {.dimension = dimension}, maxLanesInOneDimension, best);

    // Narrow elements leave room for neighbours along the warp too.
    const uint64_t stride = along(1U << warp_).widestStride(warp_).value_or(0);
    const auto across = static_cast<unsigned>(forcedAcross ? forcedAcross
                                              : stride     ? bit_floor(bytesAcross / stride)
                                                           : 0);
    if (best && across > 1 && (forcedAcross || !forcedLanes)) {
      Choice tile{.dimension = dimension};
      tile.lanes.counts[warp_] = across;
      if (MergeCost &both = along(1U << dimension | 1U << warp_);
          both.isStructured() && (forcedLanes || both.serialLoopShare() <= maxSerialLoopShare))
        lengthen(both, tile, maxLanesInOneDimension, best);
    }
    offer(best, leastGain);
  }

  manifest::Size3 chooseBlock(const Choice &choice) {
    const uint64_t threads = forcedThreads ? forcedThreads : 128;
    manifest::Size3 block{1, 1, 1};
    block[warp_] = choice.dimension == warp_        ? threads
                   : forcedWidth                    ? forcedWidth
                   : choice.lanes.counts[warp_] > 1 ? 32
                                                    : 64;
    block[choice.dimension] *= threads / block[warp_];
    return block;
  }

  Function &entry_;
  FunctionAnalysisManager &analyses_;
  const ItemIds ids_;
  std::array<std::optional<MergeCost>, allDimensions + 1> costs_;
  unsigned warp_ = 0;
  /// By turning the warp.
  double trafficSaved_ = 0;
  std::optional<Choice> best_;
  StringRef reason_ = "work-items share too little to gain by it";
};

} // namespace

MergeDecision planMerge(Function &entry, FunctionAnalysisManager &analyses) {
  return Planner(entry, analyses).decide();
}

} // namespace clptx
