#include "optimizer/Interior.h"

#include "support/IrWalks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clptx {
namespace {

constexpr StringRef requirementName = "clptx.require";
/// Ids leave room for this, so the sum does not overflow.
constexpr int64_t maxOffset = 1 << 10;

Function &copyBody(Function &entry) {
  Function &copy = *Function::Create(entry.getFunctionType(), entry.getLinkage(), "", entry.getParent());
  copy.copyAttributesFrom(&entry);
  ValueToValueMapTy map;
  for (const auto [old, fresh] : zip(entry.args(), copy.args()))
    map[&old] = &fresh;
  SmallVector<BasicBlock *> blocks;
  for (BasicBlock &block : entry)
    map[&block] = blocks.emplace_back(CloneBasicBlock(&block, map, "", &copy));
  remapInstructionsInBlocks(blocks, map);
  return copy;
}

bool reachesAddress(Instruction &root) {
  SmallSetVector<User *, 16> reached;
  reached.insert(&root);
  for (size_t next = 0; next < reached.size(); ++next)
    for (User *user : reached[next]->users()) {
      if (isa<GetElementPtrInst>(user))
        return true;
      if (user->getType()->isIntegerTy())
        reached.insert(user);
    }
  return false;
}

class EdgeRemover {
public:
  explicit EdgeRemover(Function &function)
      : function_(function), ids_(findItemIds(function)),
        top_(&*find_if(function.getEntryBlock(), [&](Instruction &i) { return !is_contained(ids_, &i); })) {}

  void run() {
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function_))
      for (Instruction &instruction : *block) {
        if (auto *branch = dyn_cast<BranchInst>(&instruction))
          takeSkippedLoads(*branch);
        else if (Value *inside = valueInside(instruction))
          instruction.replaceAllUsesWith(inside);
      }
    if (required_.empty())
      return;

    FunctionCallee callee = function_.getParent()->getOrInsertFunction(
        requirementName, FunctionType::get(top_.getVoidTy(), /*isVarArg=*/true));
    auto &declaration = *cast<Function>(callee.getCallee());
    declaration.setOnlyAccessesInaccessibleMemory();
    declaration.setDoesNotThrow();
    declaration.setWillReturn();
    top_.CreateCall(callee, required_.getArrayRef());
  }

private:
  /// Whether it is the same for all work-items, and can be worked out before anything else.
  bool isFixed(Value *value) const {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction)
      return true;
    if (is_contained(ids_, instruction) || isa<PHINode, FreezeInst>(instruction) ||
        !isSafeToSpeculativelyExecute(instruction))
      return false;
    if (auto *load = dyn_cast<LoadInst>(instruction)) {
      const auto *argument = dyn_cast<Argument>(load->getPointerOperand()->stripInBoundsConstantOffsets());
      return argument && argument->hasByValAttr() && argument->onlyReadsMemory();
    }
    return !instruction->mayReadFromMemory() &&
           all_of(instruction->operand_values(), [&](Value *operand) { return isFixed(operand); });
  }

  bool isNearId(Value *value) const { return offsetFromId(*value, ids_).has_value(); }

  bool comparesIdWithEdge(Value *left, Value *right) const {
    return (isNearId(left) && isFixed(right)) || (isFixed(left) && isNearId(right));
  }

  Value *atTop(Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || is_contained(ids_, instruction))
      return value;
    if (Value *known = hoisted_.lookup(value))
      return known;
    Instruction *twin = instruction->clone();
    twin->dropPoisonGeneratingAnnotations();
    twin->dropUBImplyingAttrsAndMetadata();
    for (Use &operand : twin->operands())
      operand.set(atTop(operand));
    return hoisted_[value] = top_.Insert(twin);
  }

  void require(CmpInst::Predicate predicate, Value *left, Value *right) {
    Value *&comparison = comparisons_[{predicate, left, right}];
    if (!comparison)
      required_.insert(comparison = top_.CreateICmp(predicate, atTop(left), atTop(right)));
  }

  using Test = std::tuple<CmpInst::Predicate, Value *, Value *>;

  /// Collects tests of ids against edges that together give `condition` the value `wanted`.
  bool explain(Value *condition, bool wanted, SmallVectorImpl<Test> &tests) const {
    Value *left = nullptr;
    Value *right = nullptr;
    if (wanted ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
               : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
      return explain(left, wanted, tests) && explain(right, wanted, tests);
    if (match(condition, m_Not(m_Value(left))))
      return explain(left, !wanted, tests);
    CmpPredicate written;
    if (!match(condition, m_ICmp(written, m_Value(left), m_Value(right))) || !comparesIdWithEdge(left, right))
      return false;
    const CmpInst::Predicate predicate =
        wanted ? CmpInst::Predicate(written) : CmpInst::getInversePredicate(written);
    tests.emplace_back(predicate, left, right);
    return predicate != CmpInst::ICMP_EQ;
  }

  bool assume(Value *condition, bool wanted) {
    SmallVector<Test> tests;
    if (!explain(condition, wanted, tests))
      return false;
    for (const auto &[predicate, left, right] : tests)
      require(predicate, left, right);
    return true;
  }

  /// For a clamped or mirrored index, the index itself.
  Value *valueInside(Instruction &instruction) {
    if (!instruction.getType()->isIntegerTy() || !isa<IntrinsicInst, SelectInst>(instruction) ||
        !reachesAddress(instruction))
      return nullptr;
    if (auto *clamp = dyn_cast<MinMaxIntrinsic>(&instruction);
        clamp && comparesIdWithEdge(clamp->getLHS(), clamp->getRHS())) {
      const unsigned id = isNearId(clamp->getLHS()) ? 0 : 1;
      require(CmpInst::getNonStrictPredicate(clamp->getPredicate()), clamp->getOperand(id),
              clamp->getOperand(1 - id));
      return clamp->getOperand(id);
    }
    Value *index = nullptr;
    if (match(&instruction, m_Intrinsic<Intrinsic::abs>(m_Value(index))) && isNearId(index)) {
      require(CmpInst::ICMP_SGE, index, Constant::getNullValue(index->getType()));
      return index;
    }
    if (auto *select = dyn_cast<SelectInst>(&instruction);
        select && isNearId(select->getTrueValue()) != isNearId(select->getFalseValue())) {
      const bool side = isNearId(select->getTrueValue());
      if (assume(select->getCondition(), side))
        return side ? select->getTrueValue() : select->getFalseValue();
    }
    return nullptr;
  }

  /// As in `if (x > 0) sum += in[x - 1]`.
  void takeSkippedLoads(BranchInst &branch) {
    for (unsigned side = 0; branch.isConditional() && side < 2; ++side) {
      BasicBlock &taken = *branch.getSuccessor(side);
      if (taken.getSingleSuccessor() == branch.getSuccessor(1 - side) && any_of(taken, IsaPred<LoadInst>) &&
          none_of(taken, [](const Instruction &instruction) { return instruction.mayHaveSideEffects(); }) &&
          assume(branch.getCondition(), side == 0))
        return branch.setCondition(top_.getInt1(side == 0));
    }
  }

  Function &function_;
  ItemIds ids_;
  IRBuilder<> top_;
  DenseMap<Value *, Value *> hoisted_;
  std::map<Test, Value *> comparisons_;
  SmallSetVector<Value *, 16> required_;
};

} // namespace

Function &copyForInterior(Function &entry) {
  Function &copy = copyBody(entry);
  EdgeRemover(copy).run();
  return copy;
}

bool isRequirement(const Value &value) { return calleeName(value) == requirementName; }

std::optional<int64_t> offsetFromId(Value &value, const ItemIds &ids) {
  if (is_contained(ids, &value))
    return 0;
  Value *inner = nullptr;
  const APInt *constant = nullptr;
  std::optional<int64_t> offset;
  if (match(&value, m_AddLike(m_Value(inner), m_APInt(constant))) && constant->isSignedIntN(32)) {
    if ((offset = offsetFromId(*inner, ids)))
      *offset += constant->getSExtValue();
  } else if (match(&value, m_ZExtOrSExt(m_Value(inner)))) {
    offset = offsetFromId(*inner, ids);
    if (isa<ZExtInst>(value) && offset < 0)
      return std::nullopt;
  }
  return offset && std::abs(*offset) <= maxOffset ? offset : std::nullopt;
}

} // namespace clptx
