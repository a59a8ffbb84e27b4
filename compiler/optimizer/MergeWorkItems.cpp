#include "optimizer/MergeWorkItems.h"

#include "lowering/HiddenArgs.h"
#include "lowering/WorkItems.h"
#include "optimizer/Lockstep.h"
#include "support/IrWalks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clptx {
namespace {

Value *exactAdd(IRBuilderBase &builder, Value *a, Value *b) {
  return builder.CreateAdd(a, b, "", true, true);
}

Value *exactMul(IRBuilderBase &builder, Value *a, uint64_t b) {
  return builder.CreateMul(a, builder.getInt32(b), "", true, true);
}

/// The thread's place in its block, numbered so that a warp lies along the plan's dimension.
std::array<Value *, 3> placeInBlock(IRBuilderBase &builder, const MergePlan &plan) {
  std::array<Value *, 3> place{};
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    place[dimension] = plan.block[dimension] == 1 ? builder.getInt32(0)
                                                  : readRegister(builder, Register::ThreadId, dimension);
  if (plan.warpDimension == 1 && plan.block[0] > 1) {
    Value *linear = exactAdd(builder, exactMul(builder, place[1], plan.block[0]), place[0]);
    place[1] = builder.CreateURem(linear, builder.getInt32(plan.block[1]));
    place[0] = builder.CreateUDiv(linear, builder.getInt32(plan.block[1]));
  }
  return place;
}

Value *firstId(IRBuilderBase &builder, const MergePlan &plan, unsigned dimension, Value *place,
               bool edgeFirst) {
  const bool merged = dimension == plan.dimension;
  Value *block = readRegister(builder, Register::BlockId, dimension);
  if (merged && edgeFirst)
    block = builder.CreateNUWSub(
        builder.CreateNUWSub(readRegister(builder, Register::GridSize, dimension), block),
        builder.getInt32(1));
  const uint64_t lanes = merged ? plan.lanes : 1;
  if (!plan.adjacent)
    return exactAdd(builder, exactMul(builder, block, plan.block[dimension] * lanes), place);
  return exactMul(builder, exactAdd(builder, exactMul(builder, block, plan.block[dimension]), place), lanes);
}

/// What these say holds within one work-item, and would be taken to hold between lanes.
void dropAliasScopes(Function &entry) {
  for (NoAliasScopeDeclInst *declaration : instructionsOfType<NoAliasScopeDeclInst>(entry))
    declaration->eraseFromParent();
  for (Instruction &instruction : instructions(entry)) {
    instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
  }
}

void forbidUnrolling(BranchInst &latch) {
  LLVMContext &context = latch.getContext();
  MDNode *loop = MDNode::getDistinct(
      context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))});
  loop->replaceOperandWith(0, loop);
  latch.setMetadata(LLVMContext::MD_loop, loop);
}

} // namespace

void mergeWorkItems(Function &entry, const ItemIds &ids, const MergePlan &plan, IndexNarrower *narrower,
                    FunctionAnalysisManager &analyses) {
  dropAliasScopes(entry);
  LLVMContext &context = entry.getContext();
  BasicBlock *body = &entry.getEntryBlock();
  const SmallVector<ReturnInst *> returns = instructionsOfType<ReturnInst>(entry);
  // A thread at the edge may take as long as all its lanes together, so with loops it must not start last.
  const bool edgeFirst = !analyses.getResult<LoopAnalysis>(entry).empty();
  Lockstep lockstep(entry, *ids[plan.dimension], narrower, analyses);

  const auto block = [&](StringRef name) { return BasicBlock::Create(context, name, &entry); };
  BasicBlock *start = block("start");
  BasicBlock *inRange = block("in.range");
  BasicBlock *border = block("border");
  BasicBlock *laneLoop = block("lane");
  BasicBlock *nextLane = block("next.lane");
  BasicBlock *done = block("done");

  IRBuilder<> builder(start);
  const std::array<Value *, 3> place = placeInBlock(builder, plan);
  std::array<Value *, 3> first{};
  std::array<Value *, 3> size{};
  Value *hasWork = builder.getTrue();
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    first[dimension] = firstId(builder, plan, dimension, place[dimension], edgeFirst);
    size[dimension] =
        createHidden(builder, {.kind = manifest::HiddenArg::Kind::GlobalSize, .size = 4, .index = dimension});
    if (dimension == plan.dimension || plan.block[dimension] > 1)
      hasWork = builder.CreateAnd(builder.CreateICmpULT(first[dimension], size[dimension]), hasWork);
  }
  builder.CreateCondBr(hasWork, inRange, done);

  builder.SetInsertPoint(inRange);
  const uint64_t step = plan.adjacent ? 1 : plan.block[plan.dimension];
  SmallVector<Value *> laneIds;
  for (unsigned lane = 0; lane < plan.lanes; ++lane)
    laneIds.push_back(exactAdd(builder, first[plan.dimension], builder.getInt32(lane * step)));
  Value *allInRange = builder.CreateICmpULT(laneIds.back(), size[plan.dimension]);
  const bool storesVectors = narrower && plan.adjacent && plan.dimension != plan.warpDimension;
  builder.CreateCondBr(allInRange, lockstep.build(laneIds, *border, storesVectors), border);

  builder.SetInsertPoint(border);
  builder.CreateBr(laneLoop);
  builder.SetInsertPoint(laneLoop);
  PHINode *id = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.CreateBr(body);
  builder.SetInsertPoint(nextLane);
  Value *nextId = exactAdd(builder, id, builder.getInt32(step));
  id->addIncoming(first[plan.dimension], border);
  id->addIncoming(nextId, nextLane);
  Value *more = builder.CreateAnd(builder.CreateICmpULE(nextId, laneIds.back()),
                                  builder.CreateICmpULT(nextId, size[plan.dimension]));
  forbidUnrolling(*builder.CreateCondBr(more, laneLoop, done));
  builder.SetInsertPoint(done);
  builder.CreateRetVoid();

  for (ReturnInst *exit : returns) {
    BranchInst::Create(nextLane, exit->getIterator());
    exit->eraseFromParent();
  }
  replaceAndErase(*ids[plan.dimension], id);
  start->moveBefore(body);
  for (const auto [placeholder, value] : zip(findItemIds(entry), first))
    if (placeholder)
      replaceAndErase(*placeholder, value);
}

} // namespace clptx
