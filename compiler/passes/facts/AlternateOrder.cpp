// A launch over more data than the L2 cache holds leaves the end of it there, and the next one, starting at
// the beginning, pushes that out unused. These passes let the runtime run every other launch's blocks
// backwards.
#include "compiler/analysis/Traits.h"
#include "compiler/ir/HiddenArgs.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Marks.h"
#include "compiler/ir/Queries.h"
#include "compiler/ir/Variant.h"
#include "compiler/passes/facts/Disjointness.h"
#include "compiler/passes/merge/MergePlan.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>

#include <map>
#include <set>

using namespace llvm;

namespace clptx {
namespace {

/// The blocks of a smaller range mostly run all at once.
constexpr uint64_t leastWorkItems = 1 << 19;

/// Whether the address follows from the place in the range, and from no data.
bool isOwnPlace(Value *address) {
  const auto isData = [](Value *value) {
    return isa<Instruction>(value) && cast<Instruction>(value)->mayReadFromMemory();
  };
  const auto isId = [](Value *value) {
    auto *call = dyn_cast<CallInst>(value);
    return call && (queryOf(*call) == Query::GlobalId || queryOf(*call) == Query::GroupId);
  };
  return dependsOn(*address, isId) && !dependsOn(*address, isData);
}

struct BufferUse {
  std::set<const SCEV *> loaded, stored;
  bool isUpdated = false;
};

/// OpenCL promises no order of groups, but GPUs start the first ones first, and programs get away with
/// relying on it: work-item 0 clears a sum that all add to, or each reads its neighbour's old value in place.
/// So this accepts only stores to a work-item's own places, and buffers that get nothing but atomic updates.
bool isBlindToOrder(Function &entry, ScalarEvolution &evolution) {
  std::map<Argument *, BufferUse> uses;
  for (Instruction &instruction : instructions(entry)) {
    if (!instruction.mayReadOrWriteMemory() || isBarrier(instruction) || instruction.isDroppable() ||
        instruction.isLifetimeStartOrEnd())
      continue;
    auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    Value *address = update ? update->getPointerOperand() : getLoadStorePointerOperand(&instruction);
    if (!address) {
      if (instruction.mayWriteToMemory() || any_of(cast<CallInst>(instruction).args(),
                                                   [](Value *arg) { return arg->getType()->isPointerTy(); }))
        return false;
      continue;
    }
    Value *base = getUnderlyingObject(address, /*MaxLookup=*/0);
    if (address->getType()->getPointerAddressSpace() == sharedSpace || isa<AllocaInst>(base) ||
        (isa<LoadInst>(instruction) && isa<Argument, GlobalVariable>(base) && !asBuffer(base)))
      continue;
    if (!asBuffer(base) || (isa<StoreInst>(instruction) && !isOwnPlace(address)) ||
        (update && (update->getOperation() == AtomicRMWInst::Xchg || update->isFloatingPointOperation())))
      return false;
    BufferUse &use = uses[asBuffer(base)];
    if (update)
      use.isUpdated = true;
    else
      (isa<LoadInst>(instruction) ? use.loaded : use.stored).insert(evolution.getSCEV(address));
  }
  return all_of(make_second_range(uses), [](const BufferUse &use) {
    return use.isUpdated ? use.loaded.empty() && use.stored.empty()
                         : use.stored.empty() || includes(use.stored, use.loaded);
  });
}

} // namespace

/// Runs before the entry is copied for its variants, while its accesses are still as written.
void markOrderBlind(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  const std::optional<Wish> &wish = context.options.wish;
  if (!kernel || kernel->readsHardwareIds || !kernel->selfContained ||
      !(mergesSmallRanges() || (wish && volumeOf(wish->typicalGlobalSize) >= leastWorkItems)) ||
      !mayAssumeDisjoint(entry, *kernel, context))
    return;
  if (isBlindToOrder(entry, context.passes.analyses().getResult<ScalarEvolutionAnalysis>(entry)))
    entry.addFnAttr(orderBlindMark);
}

/// Runs last, so that LLVM has known the range of the blocks' ids.
void alternateOrder(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  if (!kernel || !entry.hasFnAttribute(orderBlindMark) ||
      !(roleOf(entry) == Role::Fast || (context.options.wish && roleOf(entry) == Role::Regular)))
    return;
  const SmallVector<CallInst *> calls = instructionsOfType<CallInst>(entry);
  IRBuilder<> top(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *backwards = createHidden(top, {.kind = manifest::HiddenArg::Kind::Backwards, .size = 4});
  for (const unsigned dimension : {0, 1, 2}) {
    const std::string name = "llvm.nvvm.read.ptx.sreg.ctaid." + std::string(1, "xyz"[dimension]);
    Value *block = nullptr;
    for (CallInst *call : calls)
      if (calleeName(*call) == name) {
        if (!block) {
          // Where `backwards` has all bits set, this is count - 1 - id.
          Value *flipped = top.CreateXor(readRegister(top, Register::BlockId, dimension), backwards);
          block = top.CreateAdd(flipped,
                                top.CreateAnd(readRegister(top, Register::GridSize, dimension), backwards));
        }
        call->replaceAllUsesWith(block);
      }
  }
  requireDisjoint(entry, *kernel);
  context.remark(entry, "'" + entry.getName() + "' can run its blocks backwards");
}

} // namespace clptx
