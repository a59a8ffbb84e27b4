#include "optimizer/MergePlan.h"

#include "optimizer/Divergence.h"
#include "optimizer/LaunchFacts.h"
#include "support/IrWalks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Support/CommandLine.h>

#include <numeric>
#include <set>

using namespace llvm;

namespace clptx {
namespace {

// For tests and for tuning this model, through -mllvm. They are no part of the interface.
cl::opt<unsigned> forcedLanes("clptx-merge-lanes", cl::Hidden);
cl::opt<unsigned> forcedWidth("clptx-merge-width", cl::Hidden);
cl::opt<unsigned> forcedThreads("clptx-merge-threads", cl::Hidden);
cl::opt<bool> mergeSmallRanges("clptx-merge-small", cl::Hidden);

// Costs are in issued instructions.
constexpr double threadCost = 24;
constexpr double accessCost = 4;
constexpr double scatteredAccessCost = 24;
constexpr double slowInstructionCost = 8;
constexpr double callCost = 100;
constexpr double unknownTripCount = 16;

constexpr double leastGain = 1.15;
/// What twice the lanes must gain, since they also need twice the registers and range.
constexpr double leastGainByDoubling = 1.08;
constexpr double maxSerialLoopShare = 0.25;
constexpr unsigned maxRegisters = 128;
constexpr unsigned maxInstructions = 6000;
constexpr uint64_t vectorBytes = 16;
constexpr uint64_t threadsToFillGpu = uint64_t{1} << 17;

using Weights = DenseMap<const BasicBlock *, double>;

Weights estimateFrequencies(Function &function, FunctionAnalysisManager &analyses) {
  const LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  Weights weights;
  for (const BasicBlock &block : function) {
    double &weight = weights[&block] = 1;
    for (const Loop *loop = loops.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
      const unsigned trips =
          analyses.getResult<ScalarEvolutionAnalysis>(function).getSmallConstantTripCount(loop);
      weight *= trips ? trips : unknownTripCount;
    }
  }
  return weights;
}

/// How the addresses of one access lie when one id changes.
struct Stride {
  enum { None, Constant, Large, Unknown } kind = None;
  uint64_t bytes = 0;

  bool scatters() const { return kind == Large || bytes > 2 * vectorBytes; }
};

/// What merging along one dimension would do.
class Dimension {
public:
  Dimension(Function &function, CallInst &id, const Weights &weights, FunctionAnalysisManager &analyses)
      : function_(function), id_(id), weights_(weights), loops_(analyses.getResult<LoopAnalysis>(function)),
        divergence_(function, id, analyses), exact_(function) {}

  Stride strideOf(Instruction &access) {
    Value *pointer = getLoadStorePointerOperand(&access);
    if (!divergence_.varies(pointer))
      return {};
    Address address = divergence_.estimates().addressOf(*pointer);
    const unsigned id = divergence_.estimates().numberOf(id_);
    const int64_t step = address.offset.coefficientOf({id});
    address.offset.terms.erase({id});
    if (address.offset.mentions(id))
      return {Stride::Large};
    if (divergence_.varies(address.base) || divergence_.varies(address.offset))
      return {Stride::Unknown};
    return {step ? Stride::Constant : Stride::None, AbsoluteValue(step)};
  }

  /// The cost of the accesses if a warp lies along this dimension.
  double trafficCost() {
    double cost = 0;
    for (Instruction &instruction : instructions(function_))
      if (isa<LoadInst, StoreInst>(instruction))
        cost += weights_.at(instruction.getParent()) *
                (strideOf(instruction).scatters() ? scatteredAccessCost : accessCost);
    return cost;
  }

  /// How many neighbours fill a vector, or zero if some access would then leave gaps within a warp.
  unsigned vectorLanes() {
    uint64_t widest = 0;
    for (Instruction &instruction : instructions(function_)) {
      if (!isa<LoadInst, StoreInst>(instruction))
        continue;
      const Stride stride = strideOf(instruction);
      if (stride.kind == Stride::None || (stride.kind == Stride::Unknown && dependsOnLoad(instruction)))
        continue;
      const Address address = exact_.addressOf(*getLoadStorePointerOperand(&instruction));
      Polynomial others = address.offset.withoutConstant();
      others.terms.erase({exact_.numberOf(id_)});
      if (stride.kind != Stride::Constant || !asBuffer(address.base) ||
          others.trailingZeros() < Log2_64(vectorBytes) || isSerial(instruction))
        return 0;
      widest = std::max(widest, stride.bytes);
    }
    return widest && widest < vectorBytes ? PowerOf2Ceil(divideCeil(vectorBytes, widest)) : 0;
  }

  /// For one work-item, taking every access as well placed.
  double cost(unsigned lanes, bool adjacent) {
    double shared = threadCost;
    double own = 0;
    std::set<std::tuple<const BasicBlock *, Value *, decltype(Polynomial::terms)>> loaded;
    for (Instruction &instruction : instructions(function_)) {
      double cost = weights_.at(instruction.getParent()) * costOf(instruction);
      if (isa<LoadInst>(instruction) && divergence_.varies(&instruction) && adjacent &&
          !isSerial(instruction)) {
        const Address address = exact_.addressOf(*cast<LoadInst>(instruction).getPointerOperand());
        unsigned fresh = 0;
        for (unsigned lane = 0; lane < lanes; ++lane)
          fresh += loaded.emplace(instruction.getParent(), address.base, inLane(address.offset, lane).terms)
                       .second;
        if (!variesBeyondId(address))
          cost *= static_cast<double>(fresh) / lanes;
      }
      (divergence_.varies(&instruction) ? own : shared) += cost;
    }
    return shared / lanes + own;
  }

  /// Empty if nothing speaks against this dimension.
  StringRef objection() {
    if (!divergence_.isStructured())
      return "its control flow differs between work-items in a way that cannot be laid out";
    double serialLoops = 0;
    for (Instruction &instruction : instructions(function_))
      if (isSerial(instruction) &&
          loops_.getLoopFor(instruction.getParent()) !=
              loops_.getLoopFor(divergence_.regionOf(instruction.getParent())->entry))
        serialLoops += weights_.at(instruction.getParent()) * costOf(instruction);
    if (!forcedLanes && serialLoops > maxSerialLoopShare * cost(1, false))
      return "its time goes to a loop that work-items run differently";
    return {};
  }

  bool fits(unsigned lanes) const {
    const size_t varying =
        count_if(instructions(function_), [&](const Instruction &i) { return divergence_.varies(&i); });
    return varying * lanes <= maxInstructions && liveRegisters() * lanes <= maxRegisters;
  }

private:
  static double costOf(const Instruction &instruction) {
    if (isa<LoadInst, StoreInst>(instruction))
      return accessCost;
    if (isa<PHINode, GetElementPtrInst, TruncInst, ZExtInst, SExtInst, BitCastInst, ExtractElementInst,
            InsertElementInst, ShuffleVectorInst, FreezeInst>(instruction))
      return 0;
    if (const auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
      return callCost;
    const auto *vector = dyn_cast<FixedVectorType>(instruction.getType());
    const bool slow = instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv;
    return (vector ? vector->getNumElements() : 1) * (slow ? slowInstructionCost : 1);
  }

  bool isSerial(Instruction &instruction) const {
    const SerialRegion *region = divergence_.regionOf(instruction.getParent());
    return region && region->entry != instruction.getParent();
  }

  bool dependsOnLoad(Instruction &access) const {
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

  bool variesBeyondId(const Address &address) {
    return divergence_.varies(address.base) || any_of(address.offset.terms, [&](const auto &term) {
             return any_of(term.first, [&](unsigned atom) {
               return &exact_.atom(atom) != &id_ && divergence_.varies(&exact_.atom(atom));
             });
           });
  }

  Polynomial inLane(const Polynomial &polynomial, unsigned lane) {
    const unsigned id = exact_.numberOf(id_);
    Polynomial result = polynomial;
    for (const auto &[monomial, coefficient] : polynomial.terms)
      if (const auto *factor = find(monomial, id); factor != monomial.end()) {
        Polynomial::Monomial rest = monomial;
        rest.erase(rest.begin() + (factor - monomial.begin()));
        result.terms[rest] += coefficient * lane;
      }
    return result.truncated(32);
  }

  /// The most registers that one lane's data takes at once. Indices are left out, since lanes share most.
  unsigned liveRegisters() const {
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
    for (const Instruction &instruction : instructions(function_)) {
      if (!divergence_.varies(&instruction) || !instruction.getType()->isSized() || isIndex(instruction))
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
      const int words = divideCeil(function_.getDataLayout().getTypeSizeInBits(instruction.getType()), 32);
      change[position.at(&instruction)] += words;
      change[last] -= words;
    }
    std::partial_sum(change.begin(), change.end(), change.begin());
    return *max_element(change) + 2;
  }

  bool isIndex(const Instruction &instruction) const {
    if (instruction.getType()->isPointerTy() || instruction.getType()->isIntegerTy(1))
      return true;
    if (!instruction.getType()->isIntegerTy())
      return false;
    const Polynomial polynomial = exact_.of(const_cast<Instruction &>(instruction));
    return polynomial.mentions(exact_.numberOf(id_));
  }

  Function &function_;
  CallInst &id_;
  const Weights &weights_;
  const LoopInfo &loops_;
  Divergence divergence_;
  mutable IndexAnalysis exact_;
};

struct Choice {
  unsigned lanes = 1;
  bool adjacent = true;
  double cost = 0;
};

Choice chooseLanes(Dimension &dimension, bool alongWarp) {
  // Along a warp, neighbours pay only as vectors; otherwise they would pull its accesses apart.
  const unsigned vector = alongWarp ? dimension.vectorLanes() : 0;
  Choice best{1, !alongWarp || vector, dimension.cost(1, false)};
  if (forcedLanes)
    return {forcedLanes, best.adjacent, 0};
  const unsigned most = !alongWarp ? 8 : vector ? vector : 4;
  for (unsigned lanes = 2; lanes <= most && dimension.fits(lanes); lanes *= 2)
    if (const double cost = dimension.cost(lanes, best.adjacent);
        vector || cost * leastGainByDoubling <= best.cost)
      best = {lanes, best.adjacent, cost};
  return best;
}

manifest::Size3 chooseBlock(const MergePlan &plan) {
  const uint64_t threads = forcedThreads ? forcedThreads : 256;
  manifest::Size3 block{1, 1, 1};
  block[plan.warpDimension] = plan.dimension == plan.warpDimension ? threads : forcedWidth ? forcedWidth : 64;
  block[plan.dimension] *= threads / block[plan.warpDimension];
  return block;
}

} // namespace

MergeDecision planMerge(Function &entry, const ItemIds &ids, FunctionAnalysisManager &analyses) {
  const Weights weights = estimateFrequencies(entry, analyses);
  std::array<std::optional<Dimension>, 3> dimensions;
  std::array<double, 3> traffic{};
  std::optional<unsigned> first;
  MergePlan plan;
  for (unsigned index = 0; index < 3; ++index) {
    if (!ids[index])
      continue;
    traffic[index] = dimensions[index].emplace(entry, *ids[index], weights, analyses).trafficCost();
    first = first.value_or(index);
    // A block is at most 64 deep, which a merged warp dimension would exceed.
    if (index == first || (index < 2 && traffic[index] * leastGain < traffic[plan.warpDimension]))
      plan.warpDimension = index;
  }
  if (first.value_or(2) == 2)
    return {std::nullopt, "it has no use for the first two dimensions of its range"};

  const bool flat = count(ids, nullptr) == 2;
  StringRef reason = "work-items share too little to gain by it";
  std::optional<double> least;
  for (unsigned index = 0; index < 3; ++index) {
    if (!ids[index] || (index == plan.warpDimension && !flat))
      continue;
    Dimension &dimension = *dimensions[index];
    if (const StringRef objection = dimension.objection(); !objection.empty()) {
      reason = objection;
      continue;
    }
    const Choice choice = chooseLanes(dimension, flat);
    const double plainCost = dimension.cost(1, false) + traffic[*first] - traffic[plan.warpDimension];
    if (!dimension.fits(2))
      reason = "two work-items would need too many registers or instructions";
    // A later dimension is more often short, so it has to be clearly better.
    if (choice.cost * leastGain > plainCost || (least && choice.cost * leastGain >= *least))
      continue;
    least = choice.cost;
    plan.dimension = index;
    plan.lanes = choice.lanes;
    plan.adjacent = choice.adjacent;
  }
  if (!least)
    return {std::nullopt, reason};

  plan.block = chooseBlock(plan);
  plan.minWorkItems = mergeSmallRanges ? 0 : plan.lanes * threadsToFillGpu;
  return {plan, {}};
}

} // namespace clptx
