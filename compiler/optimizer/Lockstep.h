#pragma once

#include "optimizer/Divergence.h"
#include "optimizer/LaunchFacts.h"

namespace clptx {

/// Writes a copy of a function's body that does several work-items, its lanes, at once.
class Lockstep {
public:
  /// Analyses the body as it is now; blocks that are added later are not copied.
  Lockstep(llvm::Function &function, llvm::Instruction &id, IndexNarrower *narrower,
           llvm::FunctionAnalysisManager &analyses);

  /// Returns the copy's first block. Lanes that disagree at a guard go to `border`.
  llvm::BasicBlock *build(llvm::ArrayRef<llvm::Value *> laneIds, llvm::BasicBlock &border,
                          bool storesVectors);

private:
  using Block = llvm::BasicBlock;

  unsigned copiesOf(const llvm::Value &value) const { return divergence_.varies(&value) ? lanes_ : 1; }
  llvm::Value *inLane(llvm::Value *value, unsigned lane) const;
  llvm::Instruction *copy(llvm::Instruction &original, unsigned lane);
  Block *newBlock(const llvm::Twine &name);

  void copyBlock(Block &block, Block &border, bool storesVectors);
  void copyGuard(llvm::BranchInst &guard, Block &border);
  void copyRegion(const SerialRegion &region, unsigned lane);
  bool copyAsVectorStore(llvm::StoreInst &store);
  void connectPhis(Block &block);

  llvm::Function &function_;
  llvm::Instruction &id_;
  IndexNarrower *narrower_;
  const llvm::DominatorTree &dominators_;
  Divergence divergence_;
  IndexAnalysis indices_;
  std::vector<Block *> order_;
  llvm::IRBuilder<> builder_;
  unsigned lanes_ = 0;

  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, llvm::Value *> values_;
  llvm::DenseMap<Block *, Block *> starts_;
  /// Where the copy of an edge leaves from. All the edges out of a region count as one, from its entry.
  llvm::DenseMap<std::pair<Block *, Block *>, Block *> edges_;
  /// For a region's entry, a phi of its exit and a lane: the value that the lane brings.
  llvm::DenseMap<std::tuple<Block *, llvm::PHINode *, unsigned>, llvm::Value *> regionResults_;
};

} // namespace clptx
