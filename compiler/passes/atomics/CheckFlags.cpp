// In a graph search or a relaxation, every work-item that changes something says so with `*changed = 1`.
// Stores to one address take turns in the L2 cache, which can be most of the kernel's time. Here each first
// looks, in its own multiprocessor's cache, whether the flag is set already.
#include "compiler/ir/Marks.h"
#include "compiler/ir/Variant.h"
#include "compiler/passes/facts/Disjointness.h"
#include "compiler/passes/merge/MergePlan.h"
#include "compiler/passes/teams/Relay.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clptx {
namespace {

/// Empty unless all that the entry does with the buffer is to store one integer at its start. Then nothing
/// can undo a store that is skipped.
SmallVector<StoreInst *> flagStoresTo(Argument &buffer) {
  SmallVector<StoreInst *> stores;
  for (User *user : buffer.users()) {
    auto *store = dyn_cast<StoreInst>(user);
    const auto *value = store ? dyn_cast<ConstantInt>(store->getValueOperand()) : nullptr;
    if (!value || !store->isSimple() || !is_contained({8U, 16U, 32U, 64U}, value->getBitWidth()) ||
        store->getAlign().value() < value->getBitWidth() / 8 ||
        (!stores.empty() && stores.front()->getValueOperand() != value))
      return {};
    stores.push_back(store);
  }
  return stores;
}

// Atomic accesses keep LLVM from taking the look away again, and at a block's scope they cost no more.
void lookFirst(StoreInst &store) {
  const SyncScope::ID block = store.getContext().getOrInsertSyncScopeID("block");
  IRBuilder<> builder(&store);
  LoadInst *flag = builder.CreateAlignedLoad(store.getValueOperand()->getType(), store.getPointerOperand(),
                                             store.getAlign());
  flag->setAtomic(AtomicOrdering::Monotonic, block);
  store.setAtomic(AtomicOrdering::Monotonic, block);
  Value *isClear = builder.CreateICmpNE(flag, store.getValueOperand());
  store.moveBefore(
      SplitBlockAndInsertIfThen(isClear, store.getIterator(), /*Unreachable=*/false)->getIterator());
}

} // namespace

void checkFlags(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  const std::optional<Wish> &wish = context.options.wish;
  const bool isCrowded = wish && volumeOf(wish->typicalGlobalSize) > fewWorkItems;
  if (!kernel || !kernel->selfContained || roleOf(entry) == Role::Any ||
      !(isCrowded || (mergesSmallRanges() && roleOf(entry) == Role::Fast)) ||
      !mayAssumeDisjoint(entry, *kernel, context))
    return;
  for (Argument &buffer : entry.args()) {
    if (!buffer.getType()->isPointerTy() || !asBuffer(&buffer))
      continue;
    const SmallVector<StoreInst *> stores = flagStoresTo(buffer);
    if (stores.empty())
      continue;
    buffer.removeAttr(Attribute::WriteOnly);
    entry.removeFnAttr(Attribute::Memory);
    for (StoreInst *store : stores) {
      context.remark(*store, "this flag is set only if it is not set yet");
      lookFirst(*store);
    }
    requireDisjoint(entry, *kernel);
  }
}

} // namespace clptx
