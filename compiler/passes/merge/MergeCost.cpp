#include "compiler/passes/merge/MergeCost.h"

#include "compiler/analysis/InlinePtx.h"
#include "compiler/ir/Marks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>
#include <set>

using namespace llvm;

namespace clptx {
namespace {

constexpr double threadCost = 24;
constexpr double accessCost = 4;
constexpr double scatteredAccessCost = 24;
constexpr double textureCost = 16;
constexpr double slowInstructionCost = 8;
constexpr double callCost = 100;
constexpr double unknownTripCount = 16;

constexpr unsigned maxRegisters = 128;
constexpr unsigned maxInstructions = 4000;
constexpr size_t maxCoordinateParts = 64;
constexpr uint64_t vectorBytes = 16;

} // namespace

MergeCost::MergeCost(Function &function, const ItemIds &ids, FunctionAnalysisManager &analyses)
    : function_(function), ids_(ids), loops_(analyses.getResult<LoopAnalysis>(function)),
      divergence_(analyses.getResult<DivergenceAnalysis>(function).between(ids)),
      exact_(analyses.getResult<PolynomialAnalysis>(function)) {
  for (BasicBlock &block : function) {
    double &frequency = frequencies_[&block] = 1;
    for (const Loop *loop = loops_.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
      const unsigned trips =
          analyses.getResult<ScalarEvolutionAnalysis>(function).getSmallConstantTripCount(loop);
      frequency *= trips ? trips : unknownTripCount;
    }
    for (Instruction &instruction : block)
      if (isa<LoadInst, StoreInst>(instruction))
        accesses_.push_back(&instruction);
      else if (classifyPtx(instruction).readsTexture)
        textureReads_.insert(&instruction);
  }
}

MergeCost::Stride MergeCost::strideOf(Instruction &access, unsigned dimension) {
  Value *pointer = getLoadStorePointerOperand(&access);
  const Dimensions along = 1U << dimension;
  if (!(divergence_.dimensionsOf(pointer) & along))
    return {};
  Address address = divergence_.estimates().addressOf(*pointer);
  const unsigned id = divergence_.estimates().numberOf(*ids_[dimension]);
  const int64_t step = address.offset.coefficientOf({id});
  address.offset.terms.erase({id});
  if (address.offset.mentions(id))
    return {Stride::Large};
  if ((divergence_.dimensionsOf(address.base) | divergence_.dimensionsOf(address.offset)) & along)
    return {Stride::Unknown};
  return {step ? Stride::Constant : Stride::None, AbsoluteValue(step)};
}

bool MergeCost::Stride::scatters() const { return kind == Large || bytes > 2 * vectorBytes; }

double MergeCost::traffic(unsigned dimension) {
  return scattering(dimension) +
         sum_of(map_range(accesses_, [&](Instruction *access) { return costOf(*access); }));
}

double MergeCost::scattering(unsigned dimension) {
  double cost = 0;
  for (Instruction *access : accesses_)
    if (strideOf(*access, dimension).scatters())
      cost += frequencies_.at(access->getParent()) * (scatteredAccessCost - accessCost);
  return cost;
}

bool MergeCost::transposes(unsigned scattered, unsigned packed) {
  return any_of(accesses_, [&](Instruction *access) {
    const Stride stride = strideOf(*access, packed);
    return stride.kind == Stride::Constant && !stride.scatters() && strideOf(*access, scattered).scatters();
  });
}

std::optional<uint64_t> MergeCost::widestStride(unsigned dimension) {
  uint64_t widest = 0;
  for (Instruction *access : accesses_) {
    const Stride stride = strideOf(*access, dimension);
    if (stride.kind == Stride::None || (stride.kind == Stride::Unknown && dependsOnLoad(*access)))
      continue;
    if (stride.kind != Stride::Constant || isSerial(*access))
      return std::nullopt;
    widest = std::max(widest, stride.bytes);
  }
  return widest;
}

unsigned MergeCost::vectorLanes(unsigned dimension) {
  const uint64_t widest = widestStride(dimension).value_or(0);
  if (widest == 0 || widest >= vectorBytes)
    return 0;
  for (Instruction *access : accesses_) {
    if (strideOf(*access, dimension).kind != Stride::Constant)
      continue;
    const Address address = exact_.addressOf(*getLoadStorePointerOperand(access));
    Polynomial others = address.offset.withoutConstant();
    others.terms.erase({exact_.numberOf(*ids_[dimension])});
    if (!asBuffer(address.base) || others.trailingZeros() < Log2_64(vectorBytes))
      return 0;
  }
  return PowerOf2Ceil(divideCeil(vectorBytes, widest));
}

std::optional<MergeCost::Texel> MergeCost::texelOf(Instruction &read, const Lanes &lanes, unsigned lane) {
  Texel texel{read.getParent(), {}, {}};
  SmallVector<Value *> parts(read.operand_values());
  for (size_t next = 0; next < parts.size(); ++next) {
    Value *part = parts[next];
    if (!divergence_.varies(part)) {
      std::get<1>(texel).push_back(part);
    } else if (part->getType()->isIntegerTy() && !variesBeyondIds(exact_.of(*part))) {
      std::get<2>(texel).push_back(inLane(exact_.of(*part), lanes, lane).terms);
    } else if (isa<CastInst, BinaryOperator, MinMaxIntrinsic>(part) && parts.size() < maxCoordinateParts) {
      append_range(parts, cast<User>(part)->operand_values());
    } else {
      return std::nullopt;
    }
  }
  return texel;
}

MergeCost::Copies MergeCost::copiesFor(const Lanes &lanes, bool adjacent) {
  Copies copies;
  std::set<std::tuple<const BasicBlock *, Value *, decltype(Polynomial::terms)>> loaded;
  std::set<Texel> texels;
  for (Instruction &instruction : instructions(function_)) {
    unsigned count = lanes.total(divergence_.dimensionsOf(&instruction));
    if (isa<LoadInst>(instruction) && count > 1 && adjacent && !isSerial(instruction)) {
      const Address address = exact_.addressOf(*cast<LoadInst>(instruction).getPointerOperand());
      if (!divergence_.varies(address.base) && !variesBeyondIds(address.offset)) {
        const size_t before = loaded.size();
        for (unsigned lane = 0; lane < lanes.total(); ++lane)
          loaded.emplace(instruction.getParent(), address.base, inLane(address.offset, lanes, lane).terms);
        count = loaded.size() - before;
      }
    } else if (textureReads_.contains(&instruction) && count > 1 && adjacent && !isSerial(instruction)) {
      count = 0;
      for (unsigned lane = 0; lane < lanes.total(); ++lane) {
        std::optional<Texel> texel = texelOf(instruction, lanes, lane);
        count += !texel || texels.insert(std::move(*texel)).second;
      }
    } else if (isa<CastInst, ExtractValueInst>(instruction)) {
      count = copies.lookup_or(instruction.getOperand(0), count);
    }
    copies[&instruction] = count;
  }
  return copies;
}

double MergeCost::perItem(const Lanes &lanes, bool adjacent) {
  const Copies copies = copiesFor(lanes, adjacent);
  double cost = threadCost;
  for (Instruction &instruction : instructions(function_))
    cost += copies.at(&instruction) * costOf(instruction);
  return cost / lanes.total();
}

bool MergeCost::fits(const Lanes &lanes, bool adjacent) {
  size_t size = 0;
  for (Instruction &instruction : instructions(function_))
    if (divergence_.varies(&instruction) && !isIndex(instruction))
      size += lanes.total(divergence_.dimensionsOf(&instruction));
  return size <= maxInstructions && liveRegisters(copiesFor(lanes, adjacent)) + lanes.total() <= maxRegisters;
}

double MergeCost::serialLoopShare() {
  double serial = 0;
  for (Instruction &instruction : instructions(function_))
    if (BasicBlock *block = instruction.getParent();
        isSerial(instruction) &&
        loops_.getLoopFor(block) != loops_.getLoopFor(divergence_.regionOf(block)->entry))
      serial += costOf(instruction);
  return serial / perItem({}, false);
}

double MergeCost::costOf(Instruction &instruction) const {
  const double frequency = frequencies_.at(instruction.getParent());
  if (isa<LoadInst, StoreInst>(instruction))
    return frequency * accessCost;
  if (textureReads_.contains(&instruction))
    return frequency * textureCost;
  if (isa<PHINode, GetElementPtrInst, TruncInst, ZExtInst, SExtInst, BitCastInst, ExtractElementInst,
          InsertElementInst, ShuffleVectorInst, FreezeInst>(instruction) ||
      isIndex(instruction))
    return 0;
  if (const auto *call = dyn_cast<CallInst>(&instruction);
      call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
    return frequency * callCost;
  const auto *vector = dyn_cast<FixedVectorType>(instruction.getType());
  const bool slow = instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv;
  return frequency * (vector ? vector->getNumElements() : 1) * (slow ? slowInstructionCost : 1);
}

bool MergeCost::isSerial(Instruction &instruction) const {
  const SerialRegion *region = divergence_.regionOf(instruction.getParent());
  return region && region->entry != instruction.getParent();
}

/// Lanes share most of these, and an access's cost covers the rest.
bool MergeCost::isIndex(Instruction &instruction) const {
  if (instruction.getType()->isPointerTy())
    return true;
  if (!instruction.getType()->isIntegerTy())
    return false;
  const Polynomial polynomial = exact_.of(instruction);
  return any_of(ids_, [&](CallInst *id) { return id && polynomial.mentions(exact_.numberOf(*id)); });
}

bool MergeCost::dependsOnLoad(Instruction &access) const {
  SmallSetVector<Value *, 16> slice;
  slice.insert(getLoadStorePointerOperand(&access));
  for (size_t next = 0; next < slice.size(); ++next) {
    if (!divergence_.varies(slice[next]))
      continue;
    if (isa<LoadInst>(slice[next]))
      return true;
    slice.insert_range(cast<User>(slice[next])->operand_values());
  }
  return false;
}

bool MergeCost::variesBeyondIds(const Polynomial &polynomial) const {
  return any_of(polynomial.terms, [&](const auto &term) {
    return any_of(term.first, [&](unsigned atom) {
      return !is_contained(ids_, &exact_.atom(atom)) && divergence_.varies(&exact_.atom(atom));
    });
  });
}

Polynomial MergeCost::inLane(Polynomial polynomial, const Lanes &lanes, unsigned lane) {
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    if (lanes.place(lane, dimension) == 0)
      continue;
    const unsigned id = exact_.numberOf(*ids_[dimension]);
    for (const auto &[monomial, coefficient] : Polynomial(polynomial).terms)
      if (const auto *factor = find(monomial, id); factor != monomial.end()) {
        Polynomial::Monomial rest = monomial;
        rest.erase(rest.begin() + (factor - monomial.begin()));
        polynomial.terms[rest] += coefficient * lanes.place(lane, dimension);
      }
  }
  return polynomial.truncated(32);
}

/// The most registers that the lanes' data takes at once.
unsigned MergeCost::liveRegisters(const Copies &copies) const {
  DenseMap<const Value *, int> position;
  DenseMap<const Loop *, int> loopEnd;
  int count = 0;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function_))
    for (const Instruction &instruction : *block) {
      position[&instruction] = count++;
      for (const Loop *loop = loops_.getLoopFor(block); loop; loop = loop->getParentLoop())
        loopEnd[loop] = count - 1;
    }

  std::vector<int> change(count + 1);
  for (Instruction &instruction : instructions(function_)) {
    Type *type = instruction.getType();
    if (!divergence_.varies(&instruction) || !type->isSized() || type->isIntegerTy(1) || isIndex(instruction))
      continue;
    int last = position.at(&instruction);
    for (const User *user : instruction.users()) {
      last = std::max(last, position.at(user));
      for (const Loop *loop = loops_.getLoopFor(cast<Instruction>(user)->getParent()); loop;
           loop = loop->getParentLoop())
        if (!loop->contains(&instruction) ||
            (isa<PHINode>(user) && cast<PHINode>(user)->getParent() == loop->getHeader()))
          last = std::max(last, loopEnd.at(loop));
    }
    const int words =
        divideCeil(function_.getDataLayout().getTypeSizeInBits(type), 32) * copies.at(&instruction);
    change[position.at(&instruction)] += words;
    change[last] -= words;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return *max_element(change);
}

} // namespace clptx
