#pragma once

#include "optimizer/LaunchFacts.h"
#include "optimizer/MergePlan.h"

namespace clptx {

/// Makes each thread do the plan's work-items in lockstep, an instruction at a time, so that they share what
/// is equal and all load before any stores. The old body becomes a loop over them, for threads at a border.
/// Without a `narrower` it relies on nothing about the buffers.
void mergeWorkItems(llvm::Function &entry, const ItemIds &ids, const MergePlan &plan, IndexNarrower *narrower,
                    llvm::FunctionAnalysisManager &analyses);

} // namespace clptx
