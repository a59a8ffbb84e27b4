// Chooses whether to merge work-items, along which dimensions, and how many.
#pragma once

#include "optimizer/Lanes.h"
#include "optimizer/MergeIds.h"

#include <llvm/IR/PassManager.h>

namespace clptx {

struct MergePlan {
  Lanes lanes;
  /// A thread's work-items are neighbours; otherwise they lie a block apart.
  bool adjacent = true;
  /// The dimension along which the threads of a warp lie.
  unsigned warpDimension = 0;
  manifest::Size3 block{1, 1, 1};
  /// Below this, too few threads would be left to fill a GPU.
  uint64_t minWorkItems = 0;

  /// Those of `ids` in which lanes differ.
  ItemIds merged(ItemIds ids) const {
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      if (lanes.counts[dimension] == 1)
        ids[dimension] = nullptr;
    return ids;
  }
};

/// A plan, or the reason for none.
struct MergeDecision {
  std::optional<MergePlan> plan;
  llvm::StringRef reason;
};

MergeDecision planMerge(llvm::Function &entry, llvm::FunctionAnalysisManager &analyses);

} // namespace clptx
