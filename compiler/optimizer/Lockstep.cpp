#include "optimizer/Lockstep.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace clptx {

Lockstep::Lockstep(Function &function, Instruction &id, IndexNarrower *narrower,
                   FunctionAnalysisManager &analyses)
    : function_(function), id_(id), narrower_(narrower),
      dominators_(analyses.getResult<DominatorTreeAnalysis>(function)), divergence_(function, id, analyses),
      indices_(function), builder_(function.getContext()) {
  for (Block *block : ReversePostOrderTraversal<Function *>(&function))
    if (const SerialRegion *region = divergence_.regionOf(block); !region || region->entry == block)
      order_.push_back(block);
}

BasicBlock *Lockstep::build(ArrayRef<Value *> laneIds, Block &border, bool storesVectors) {
  lanes_ = laneIds.size();
  for (const auto [lane, value] : enumerate(laneIds))
    values_[{&id_, lane}] = value;
  for (Block *block : order_)
    starts_[block] = newBlock(block->getName());
  for (Block *block : order_)
    copyBlock(*block, border, storesVectors);
  for (Block *block : order_)
    connectPhis(*block);
  return starts_[order_.front()];
}

Value *Lockstep::inLane(Value *value, unsigned lane) const {
  return isa<Instruction>(value) ? values_.at({value, divergence_.varies(value) ? lane : 0}) : value;
}

/// A phi is left without incoming values, and a branch with the old successors.
Instruction *Lockstep::copy(Instruction &original, unsigned lane) {
  builder_.SetCurrentDebugLocation(original.getDebugLoc());
  Instruction *twin = isa<PHINode>(original) ? PHINode::Create(original.getType(), 2) : original.clone();
  for (Use &operand : twin->operands())
    operand.set(inLane(operand, lane));
  values_[{&original, lane}] = builder_.Insert(twin, original.getName());
  return twin;
}

BasicBlock *Lockstep::newBlock(const Twine &name) {
  return Block::Create(function_.getContext(), name, &function_);
}

void Lockstep::copyBlock(Block &block, Block &border, bool storesVectors) {
  builder_.SetInsertPoint(starts_[&block]);
  for (Instruction &instruction : drop_end(block)) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    if (&instruction == &id_ || (store && storesVectors && copyAsVectorStore(*store)))
      continue;
    for (unsigned lane = 0; lane < copiesOf(instruction); ++lane)
      copy(instruction, lane);
  }

  if (const SerialRegion *region = divergence_.regionOf(&block)) {
    for (unsigned lane = 0; lane < lanes_; ++lane)
      copyRegion(*region, lane);
    builder_.CreateBr(starts_[region->exit]);
    edges_[{&block, region->exit}] = builder_.GetInsertBlock();
  } else if (divergence_.isGuard(&block)) {
    copyGuard(cast<BranchInst>(*block.getTerminator()), border);
  } else {
    Instruction *terminator = copy(*block.getTerminator(), 0);
    for (unsigned index = 0; index < terminator->getNumSuccessors(); ++index) {
      edges_[{&block, terminator->getSuccessor(index)}] = builder_.GetInsertBlock();
      terminator->setSuccessor(index, starts_[terminator->getSuccessor(index)]);
    }
  }
}

void Lockstep::copyGuard(BranchInst &guard, Block &border) {
  // The side that holds more code is tested first, as the likelier.
  const auto weight = [&](unsigned side) {
    SmallVector<Block *> blocks;
    if (guard.getSuccessor(side)->getSinglePredecessor())
      dominators_.getDescendants(guard.getSuccessor(side), blocks);
    return sum_of(map_range(blocks, [](const Block *block) { return block->size(); }), size_t{0});
  };
  const unsigned likelier = weight(0) >= weight(1) ? 0 : 1;
  for (const unsigned side : {likelier, 1 - likelier}) {
    Value *all = builder_.getTrue();
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      Value *condition = inLane(guard.getCondition(), lane);
      all = builder_.CreateAnd(side == 0 ? condition : builder_.CreateNot(condition), all);
    }
    Block *otherwise = side == likelier ? newBlock("disagree") : &border;
    BranchInst *branch = builder_.CreateCondBr(all, starts_[guard.getSuccessor(side)], otherwise);
    if (dominators_.dominates(guard.getSuccessor(side), guard.getParent()))
      branch->copyMetadata(guard, {LLVMContext::MD_loop});
    edges_[{guard.getParent(), guard.getSuccessor(side)}] = builder_.GetInsertBlock();
    builder_.SetInsertPoint(otherwise);
  }
}

void Lockstep::copyRegion(const SerialRegion &region, unsigned lane) {
  DenseMap<Block *, Block *> twins{{region.entry, builder_.GetInsertBlock()}};
  for (Block *block : region.blocks)
    twins[block] = newBlock(block->getName());
  Block *joined = newBlock("lane.done");

  const auto copyTerminator = [&](Block &block) {
    Instruction *terminator = copy(*block.getTerminator(), lane);
    for (unsigned index = 0; index < terminator->getNumSuccessors(); ++index) {
      Block *target = terminator->getSuccessor(index);
      terminator->setSuccessor(index, target == region.exit ? joined : twins[target]);
    }
  };
  const auto connect = [&](PHINode &original, PHINode &twin) {
    for (const auto [value, from] : zip(original.incoming_values(), original.blocks()))
      if (region.holdsTerminatorOf(from))
        twin.addIncoming(inLane(value, lane), twins[from]);
  };

  // The blocks were found breadth first, so each comes after those that dominate it.
  copyTerminator(*region.entry);
  for (Block *block : region.blocks) {
    builder_.SetInsertPoint(twins[block]);
    for (Instruction &instruction : drop_end(*block))
      copy(instruction, lane);
    copyTerminator(*block);
  }
  for (Block *block : region.blocks)
    for (PHINode &phi : block->phis())
      connect(phi, *cast<PHINode>(inLane(&phi, lane)));

  builder_.SetInsertPoint(joined);
  for (PHINode &phi : region.exit->phis()) {
    PHINode *result = builder_.CreatePHI(phi.getType(), 2);
    connect(phi, *result);
    regionResults_[{region.entry, &phi, lane}] = result;
  }
}

/// Lanes that store side by side, as in a transposition, use a vector wherever the address turns out aligned.
bool Lockstep::copyAsVectorStore(StoreInst &store) {
  Type *type = store.getValueOperand()->getType();
  if (!type->isIntegerTy() && !type->isFloatingPointTy())
    return false;
  const uint64_t size = function_.getDataLayout().getTypeStoreSize(type);
  const unsigned width = std::min<uint64_t>(lanes_, 16 / size);
  Address address = indices_.addressOf(*store.getPointerOperand());
  const int64_t stride = address.offset.coefficientOf({indices_.numberOf(id_)});
  address.offset.terms.erase({indices_.numberOf(id_)});
  const bool restIsShared = all_of(address.offset.terms, [&](const auto &term) {
    return none_of(term.first, [&](unsigned atom) { return divergence_.varies(&indices_.atom(atom)); });
  });
  if (width < 2 || type->getPrimitiveSizeInBits() != size * 8 || !isPowerOf2_64(size) ||
      !asBuffer(address.base) || stride != static_cast<int64_t>(size) || !restIsShared ||
      address.offset.bits < 32 + Log2_64(size))
    return false;
  narrower_->relyOn(*asBuffer(address.base), Log2_64(size));

  Block *aligned = newBlock("aligned");
  Block *unaligned = newBlock("unaligned");
  Block *stored = newBlock("stored");
  Value *bits = builder_.CreatePtrToInt(inLane(store.getPointerOperand(), 0), builder_.getInt32Ty());
  builder_.CreateCondBr(builder_.CreateIsNull(builder_.CreateAnd(bits, width * size - 1)), aligned,
                        unaligned);

  builder_.SetInsertPoint(aligned);
  for (unsigned first = 0; first < lanes_; first += width) {
    Value *vector = PoisonValue::get(FixedVectorType::get(type, width));
    for (unsigned lane = 0; lane < width; ++lane)
      vector = builder_.CreateInsertElement(vector, inLane(store.getValueOperand(), first + lane), lane);
    builder_.CreateAlignedStore(vector, inLane(store.getPointerOperand(), first), Align(width * size));
  }
  builder_.CreateBr(stored);
  builder_.SetInsertPoint(unaligned);
  for (unsigned lane = 0; lane < lanes_; ++lane)
    copy(store, lane);
  builder_.CreateBr(stored);
  builder_.SetInsertPoint(stored);
  return true;
}

void Lockstep::connectPhis(Block &block) {
  for (PHINode &phi : block.phis())
    for (unsigned lane = 0; lane < copiesOf(phi); ++lane) {
      auto &twin = *cast<PHINode>(inLane(&phi, lane));
      SmallPtrSet<const SerialRegion *, 2> connected;
      for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
        const SerialRegion *region = divergence_.regionOf(from);
        if (!region)
          twin.addIncoming(inLane(value, lane), edges_.at({from, &block}));
        else if (connected.insert(region).second)
          twin.addIncoming(regionResults_.at({region->entry, &phi, lane}),
                           edges_.at({region->entry, &block}));
      }
    }
}

} // namespace clptx
