// Lets each thread do several work-items of a kernel whose work-items cannot see each other.
#include "compiler/analysis/InlinePtx.h"
#include "compiler/ir/Marks.h"
#include "compiler/ir/Variant.h"
#include "compiler/passes/merge/Interior.h"
#include "compiler/passes/merge/MergeObstacles.h"
#include "compiler/passes/merge/Merger.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace clptx {
namespace {

using manifest::Condition;

constexpr uint64_t leastNarrowThreads = 1 << 14;

/// As with `int2` coordinates, which hide what neighbours share.
bool computesIndicesInVectors(Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *element = dyn_cast<ExtractElementInst>(&instruction);
    return element ? element->getType()->isIntegerTy(32) &&
                         isa<BinaryOperator, IntrinsicInst, SelectInst>(element->getVectorOperand())
                   : classifyPtx(instruction).readsTexture;
  });
}

/// A range too small to merge should still keep a loop's sums out of memory.
void keepUnmerged(Function &entry) {
  if (hasGained(entry) && hasLoops(entry))
    copyEntry(entry, stemOf(entry) + "$disjoint", Role::Fast, Rank::After);
}

void recordPlan(Function &entry, const MergePlan &plan) {
  manifest::Merge merge{.block = plan.block};
  manifest::Size3 tile{};
  for (const auto [dimension, lanes] : enumerate(plan.lanes.counts)) {
    merge.items[dimension] = lanes;
    tile[dimension] = lanes * plan.block[dimension];
  }
  setMerge(entry, merge);
  markGain(entry);
  addCondition(
      entry, {.kind = Condition::Kind::MaxGlobalSize, .size = {maxMergedSize, maxMergedSize, maxMergedSize}});
  if (plan.minWorkItems) {
    addCondition(entry, {.kind = Condition::Kind::MinWorkItems, .value = plan.minWorkItems});
    addCondition(entry, {.kind = Condition::Kind::MinGlobalSize, .size = tile});
  }
}

std::string describe(const MergePlan &plan, StringRef kernel) {
  SmallVector<std::string> counts;
  SmallVector<std::string> dimensions;
  for (const auto [dimension, lanes] : enumerate(plan.lanes.counts))
    if (lanes > 1) {
      counts.push_back(std::to_string(lanes));
      dimensions.push_back(std::to_string(dimension));
    }
  return formatv(
      "each thread of '{0}' does {1} {2}work-items along dimension{3} {4}{5}", kernel, join(counts, " x "),
      plan.adjacent ? "neighbouring " : "", counts.size() > 1 ? "s" : "", join(dimensions, " and "),
      plan.warpDimension ? ", and a warp lies along dimension 1, where the accesses are close" : "");
}

/// Leaves the entry as it was unless it merges. `beforeChange` is called if it will.
MergeDecision merge(Function &entry, const manifest::Kernel &kernel, PassContext &context, unsigned mostLanes,
                    function_ref<void(MergePlan &)> beforeChange) {
  PassRunner &passes = context.passes;
  ValueToValueMapTy map;
  Function &trial = *CloneFunction(&entry, map);
  addCondition(trial, expressByGlobalIds(trial, kernel));
  if (computesIndicesInVectors(trial))
    passes.run(trial, "scalarizer,early-cse");
  passes.run(trial, "instcombine<no-verify-fixpoint>");
  Function &interior = copyForInterior(trial);
  if (any_of(interior.getEntryBlock(), isRequirement))
    passes.run(interior, "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>");
  passes.run(interior, "mergereturn,loop-simplify");
  MergeDecision decision = planMerge(interior, passes.analyses(), mostLanes);
  if (std::optional<MergePlan> &plan = decision.plan) {
    beforeChange(*plan);
    IndexNarrower narrower(trial);
    mergeByPlan(trial, interior, *plan, context.allows("-fno-launch-variants") ? &narrower : nullptr,
                passes.analyses());
    moveBody(trial, entry);
    recordPlan(entry, *plan);
  }
  interior.eraseFromParent();
  trial.eraseFromParent();
  return decision;
}

/// A second candidate for the runtime to measure, which also serves smaller ranges.
void addNarrowMerge(Function &entry, const manifest::Kernel &kernel, PassContext &context,
                    unsigned wideLanes) {

  Function &narrow = copyEntry(entry, stemOf(entry) + "$narrow", Role::Fast, Rank::After);
  if (!merge(narrow, kernel, context, std::max(wideLanes / 4, 2U), [](MergePlan &plan) {
         plan.minWorkItems = std::min(plan.minWorkItems, leastNarrowThreads * plan.lanes.total());
       }).plan)
    narrow.eraseFromParent();
}

} // namespace

void mergeWorkItems(Function &entry, PassContext &context) {
  manifest::Kernel *kernel = kernelOf(entry, context.program);
  if (!kernel)
    return;
  const auto decline = [&](const Place &place, StringRef reason) {
    kernel->obstacle = reason;
    context.remark(place, "work-items of '" + kernel->name + "' are not merged: " + reason);
  };
  if (kernel->readsHardwareIds)
    return decline(entry, "it reads the hardware's ids itself");
  if (const std::optional<Obstacle> obstacle = findMergeObstacle(entry))
    return decline(*obstacle->where, obstacle->reason);

  if (const std::optional<Wish> &wish = context.options.wish;
      wish && !mergesSmallRanges() && volumeOf(wish->typicalGlobalSize) != 0 &&
      volumeOf(wish->typicalGlobalSize) < 2 * leastNarrowThreads)
    return decline(entry, "its range is too small");

  const auto [plan, reason] = merge(entry, *kernel, context, UINT_MAX, [&](const MergePlan &chosen) {
    context.remark(entry, describe(chosen, kernel->name));
    keepUnmerged(entry);
    if (context.options.wish && chosen.lanes.total() >= 4)
      addNarrowMerge(entry, *kernel, context, chosen.lanes.total());
  });
  if (!plan)
    decline(entry, reason);
}

} // namespace clptx
