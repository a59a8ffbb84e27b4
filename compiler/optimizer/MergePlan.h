// The cost model: whether to merge work-items, along which dimension, and how many.
#pragma once

#include "optimizer/MergeIds.h"

#include <llvm/IR/PassManager.h>

namespace clptx {

struct MergePlan {
  unsigned dimension = 0;
  unsigned lanes = 1;
  /// A thread's work-items are neighbours; otherwise they lie a block apart.
  bool adjacent = true;
  /// The dimension along which the threads of a warp lie.
  unsigned warpDimension = 0;
  manifest::Size3 block{1, 1, 1};
  /// Below this, too few threads would be left to fill a GPU.
  uint64_t minWorkItems = 0;
};

/// A plan, or the reason for none.
struct MergeDecision {
  std::optional<MergePlan> plan;
  llvm::StringRef reason;
};

MergeDecision planMerge(llvm::Function &entry, const ItemIds &ids, llvm::FunctionAnalysisManager &analyses);

} // namespace clptx
