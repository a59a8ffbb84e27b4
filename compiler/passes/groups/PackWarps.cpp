// A group that one warp does needs no block barrier, and so several such groups can share a block. Blocks of
// one warp would start too slowly, and a multiprocessor holds too few of them.
#include "compiler/analysis/Traits.h"
#include "compiler/ir/HiddenArgs.h"
#include "compiler/ir/Marks.h"
#include "compiler/ir/Queries.h"
#include "compiler/ir/Shuffles.h"
#include "compiler/ir/Variant.h"
#include "compiler/passes/groups/LocalCopies.h"

#include "compiler/pipeline/PassContext.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace clptx {
namespace {

constexpr unsigned mostGroups = 8;
/// With this many groups, it takes longer to start the blocks than to run a short kernel.
constexpr uint64_t manyGroups = 1 << 14;
/// Past this, local memory limits how many warps run at once.
constexpr uint64_t roomForArrays = 24 << 10;
/// The runtime aligns each group's local arguments to this.
constexpr unsigned localArgumentAlign = 128;

unsigned groupsInBlock(Function &entry, const manifest::Kernel &kernel, uint64_t groups) {
  if (any_of(kernel.args, [](const manifest::Arg &arg) {
        return arg.kind == manifest::ArgKind::Local && arg.pointeeAlign > localArgumentAlign;
      }))
    return 1;
  uint64_t bytes = 0;
  for (const GlobalVariable *array : localArraysOf(entry))
    bytes += entry.getDataLayout().getTypeAllocSize(array->getValueType());
  return std::clamp<uint64_t>(bit_floor(roomForArrays / std::max<uint64_t>(bytes, 1)), 1,
                              groups >= manyGroups ? mostGroups : mostGroups / 2);
}

/// Returns whether it found a barrier.
bool syncOnlyWarp(Function &entry, unsigned threads) {
  bool found = false;
  for (CallInst *call : instructionsOfType<CallInst>(entry))
    if (isBarrier(*call)) {
      IRBuilder<> builder(call);
      builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync,
                              builder.getInt32(maskTrailingOnes<uint32_t>(threads)));
      call->eraseFromParent();
      found = true;
    }
  return found;
}

void pack(Function &entry, manifest::Merge merge, unsigned along, unsigned count) {
  const SmallVector<CallInst *> calls = instructionsOfType<CallInst>(entry);
  BasicBlock *body = &entry.getEntryBlock();
  IRBuilder<> top(BasicBlock::Create(entry.getContext(), "warps", &entry, body));
  const manifest::Size3 threads = merge.block;
  merge.block[along] *= count;
  Value *warp = top.CreateUDiv(readThreadNumber(top, merge.block), top.getInt32(warpSize));
  // LLVM would fold a remainder into some lanes' ids, and so hide that they lie a constant apart.
  Value *rest = top.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
  std::array<Value *, 3> place{};
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    place[dimension] = top.CreateURem(rest, top.getInt32(threads[dimension]));
    rest = top.CreateUDiv(rest, top.getInt32(threads[dimension]));
  }
  auto *block = cast<CallInst>(readRegister(top, Register::BlockId, along));
  Value *group = multiplyAdd(top, block, count, warp);
  for (CallInst *call : calls) {
    if (const std::optional<unsigned> dimension = threadIdDimension(*call))
      replaceAndErase(*call, place[*dimension]);
    else if (call->getCalledFunction() == block->getCalledFunction())
      replaceAndErase(*call, group);
  }

  // The last block may have more warps than there are groups left.
  BasicBlock *spare = BasicBlock::Create(entry.getContext(), "spare", &entry);
  ReturnInst::Create(entry.getContext(), spare);
  Value *groups =
      createHidden(top, {.kind = manifest::HiddenArg::Kind::NumGroups, .size = 4, .index = along});
  top.SetInsertPoint(top.CreateCondBr(top.CreateICmpULT(group, groups), body, spare));
  LocalCopies copies(entry, top);
  copies.copyAll(warp, count);

  setMerge(entry, merge);
}

} // namespace

void packWarps(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  const std::optional<manifest::Merge> merge = mergeOf(entry);
  if (!kernel)
    return;
  if (const std::optional<manifest::Size3> local = localSizeOf(entry, *kernel);
      !merge && local && volumeOf(*local) <= warpSize && syncOnlyWarp(entry, volumeOf(*local))) {
    markGain(entry);
    context.remark(entry, "groups of '" + kernel->name + "' need no block barrier");
  }
  if (!merge || !entry.hasFnAttribute(oneWarpMark))
    return;
  syncOnlyWarp(entry, warpSize);
  manifest::Size3 groups{mostGroups, 1, 1};
  if (const std::optional<manifest::Size3> global = expectedGlobalSize(entry, context.options.wish))
    for (const auto [count, size, items, threads] : zip(groups, *global, merge->items, merge->block))
      count = size / (items * threads);
  const unsigned along = groups[0] < mostGroups && groups[1] > groups[0] ? 1 : 0;
  const unsigned count = groupsInBlock(entry, *kernel, volumeOf(groups));
  if (count > 1)
    pack(entry, *merge, along, count);
  context.remark(entry,
                 "groups of '" + kernel->name + "' need no block barrier, and a block holds " + Twine(count));
}

} // namespace clptx
