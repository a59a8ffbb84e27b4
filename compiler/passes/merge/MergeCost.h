// Estimates what merging along some dimensions would do. Costs are in issued instructions.
#pragma once

#include "compiler/analysis/Divergence.h"

namespace clptx {

class MergeCost {
public:
  /// `ids` holds only those of the dimensions to merge.
  MergeCost(llvm::Function &function, const ItemIds &ids, llvm::FunctionAnalysisManager &analyses);

  /// Of the accesses, if a warp lies along the dimension.
  double traffic(unsigned dimension);
  /// The part of that which comes from scattering.
  double scattering(unsigned dimension);
  /// Whether some access is scattered along one dimension and packed along the other.
  bool transposes(unsigned scattered, unsigned packed);
  /// The most bytes between neighbours' elements in one access; none unless all lie evenly.
  std::optional<uint64_t> widestStride(unsigned dimension);
  /// How many neighbours fill a vector, or zero if some access would then leave gaps within a warp.
  unsigned vectorLanes(unsigned dimension);

  /// For one work-item, taking every access as well placed.
  double perItem(const Lanes &lanes, bool adjacent);
  bool fits(const Lanes &lanes, bool adjacent);
  bool mayRepeatLanes() const { return divergence_.mayRepeatLanes(); }
  bool isStructured() const { return divergence_.isStructured(); }
  /// Of a work-item's time, the part in loops that lanes run one after another.
  double serialLoopShare();

private:
  /// How the addresses of one access lie when one id changes.
  struct Stride {
    enum { None, Constant, Large, Unknown } kind = None;
    uint64_t bytes = 0;

    bool scatters() const;
  };
  /// How many of each instruction the lanes need.
  using Copies = llvm::DenseMap<const llvm::Value *, unsigned>;
  /// What a texture read depends on: its block, values that all lanes share, and its lane's indices.
  using Texel = std::tuple<const llvm::BasicBlock *, std::vector<llvm::Value *>,
                           std::vector<decltype(Polynomial::terms)>>;

  Stride strideOf(llvm::Instruction &access, unsigned dimension);
  /// Empty if it depends on more.
  std::optional<Texel> texelOf(llvm::Instruction &read, const Lanes &lanes, unsigned lane);
  Copies copiesFor(const Lanes &lanes, bool adjacent);
  double costOf(llvm::Instruction &instruction) const;
  bool isSerial(llvm::Instruction &instruction) const;
  bool isIndex(llvm::Instruction &instruction) const;
  bool dependsOnLoad(llvm::Instruction &access) const;
  bool variesBeyondIds(const Polynomial &polynomial) const;
  Polynomial inLane(Polynomial polynomial, const Lanes &lanes, unsigned lane);
  unsigned liveRegisters(const Copies &copies) const;

  llvm::Function &function_;
  ItemIds ids_;
  const llvm::LoopInfo &loops_;
  Divergence &divergence_;
  Polynomials &exact_;
  llvm::DenseMap<const llvm::BasicBlock *, double> frequencies_;
  llvm::SmallVector<llvm::Instruction *> accesses_;
  llvm::SmallPtrSet<const llvm::Instruction *, 8> textureReads_;
};

} // namespace clptx
