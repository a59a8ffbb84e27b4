// A search loads an element, tests it, and only then knows whether it needs the next, so each turn waits for
// memory. This adds a variant in which a loop in front tests many turns at once, and skips them if none would
// end the search. It may read past what the search would have, but never past the buffer.
#include "compiler/ir/HiddenArgs.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Marks.h"
#include "compiler/ir/Queries.h"
#include "compiler/ir/Variant.h"
#include "compiler/passes/merge/MergePlan.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <set>

using namespace llvm;

namespace clptx {
namespace {

constexpr size_t sizeForSixteen = 20, sizeForEight = 48;
constexpr size_t mostSearches = 4;
/// Any bound would do: it keeps out pointers whose length the runtime doesn't know.
constexpr uint64_t mostBufferBytes = uint64_t{1} << 48;

/// A load that moves through a buffer by equal steps.
struct Walk {
  LoadInst *load;
  Argument *buffer;
  const SCEV *firstOffset;
  int64_t step;
};

struct Search {
  Loop *loop;
  /// From the header to the latch. Each leads only to the next, or out of the loop.
  SmallVector<BasicBlock *> chain{};
  SmallVector<Walk> walks{};
  /// Those whose turn isn't known in advance, and the turns of the others.
  SmallVector<BranchInst *> exits{};
  SmallVector<const SCEV *> limits{};
  unsigned turns = 0;
};

class Recogniser {
public:
  Recogniser(const manifest::Kernel &kernel, ScalarEvolution &evolution)
      : kernel_(kernel), evolution_(evolution), expander_(evolution, "") {}

  std::optional<Search> recognise(Loop &loop) {
    if (!loop.isInnermost() || !loop.isLoopSimplifyForm())
      return std::nullopt;
    Search search{&loop};
    size_t size = 0;
    for (BasicBlock *block = loop.getHeader(); search.chain.empty() || block != loop.getHeader();) {
      auto *branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch || (branch->isConditional() && !loop.isLoopExiting(block)) ||
          !all_of(drop_end(*block), [&](Instruction &instruction) { return admit(instruction, search); }))
        return std::nullopt;
      if (branch->isConditional()) {
        if (const SCEV *limit = evolution_.getExitCount(&loop, block); isKnownBefore(limit, loop))
          search.limits.push_back(limit);
        else
          search.exits.push_back(branch);
      }
      search.chain.push_back(block);
      size += block->size();
      block = branch->getSuccessor(loop.contains(branch->getSuccessor(0)) ? 0 : 1);
    }
    search.turns = size <= sizeForSixteen ? 16 : 8;
    const unsigned most = evolution_.getSmallConstantMaxTripCount(&loop);
    if (size > sizeForEight || search.exits.empty() || search.walks.empty() ||
        (most != 0 && most <= 2 * search.turns))
      return std::nullopt;
    return search;
  }

private:
  bool isKnownBefore(const SCEV *value, const Loop &loop) const {
    return !isa<SCEVCouldNotCompute>(value) && evolution_.getTypeSizeInBits(value->getType()) <= 64 &&
           expander_.isSafeToExpandAt(value, loop.getLoopPreheader()->getTerminator());
  }

  bool admit(Instruction &instruction, Search &search) {
    if (isa<PHINode>(instruction))
      return instruction.getParent() == search.loop->getHeader();
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load)
      return !instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction);
    const SCEV *address = evolution_.getSCEV(load->getPointerOperand());
    const auto *base = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(address));
    Argument *buffer = base ? asBuffer(base->getValue()) : nullptr;
    if (!load->isSimple() || !buffer || kernel_.args[buffer->getArgNo()].written)
      return false;
    const SCEV *offset = evolution_.removePointerBase(address);
    int64_t step = 0;
    if (const auto *course = dyn_cast<SCEVAddRecExpr>(offset); course && course->getLoop() == search.loop) {
      const auto *constant = dyn_cast<SCEVConstant>(course->getStepRecurrence(evolution_));
      if (!constant || !isInt<24>(constant->getAPInt().getSExtValue()))
        return false;
      step = constant->getAPInt().getSExtValue();
      offset = course->getStart();
    }
    // The search may end before it would have met an address that is not aligned.
    if (evolution_.getMinTrailingZeros(evolution_.removePointerBase(address)) < Log2(load->getAlign()) ||
        buffer->getParamAlign().valueOrOne() < load->getAlign())
      return false;
    search.walks.push_back({load, buffer, offset, step});
    return evolution_.isLoopInvariant(offset, search.loop) && isKnownBefore(offset, *search.loop);
  }

  const manifest::Kernel &kernel_;
  ScalarEvolution &evolution_;
  SCEVExpander expander_;
};

/// Puts the loop that skips in front of a search.
class Skipper {
public:
  Skipper(const Search &search, ScalarEvolution &evolution)
      : search_(search), preheader_(*search.loop->getLoopPreheader()), header_(*search.loop->getHeader()),
        builder_(preheader_.getTerminator()), expander_(evolution, "") {}

  void build() {
    Value *rounds = builder_.CreateUDiv(safeTurns(), builder_.getInt64(search_.turns));
    Function *entry = header_.getParent();
    const auto newBlock = [&](StringRef name) {
      return BasicBlock::Create(entry->getContext(), name, entry, &header_);
    };
    BasicBlock *top = newBlock("skip"), *body = newBlock("ahead"), *done = newBlock("search");
    preheader_.getTerminator()->setSuccessor(0, top);
    header_.replacePhiUsesWith(&preheader_, done);
    BranchInst::Create(&header_, done);

    builder_.SetInsertPoint(top);
    PHINode *round = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    round->addIncoming(builder_.getInt64(0), &preheader_);
    SmallVector<PHINode *> carried;
    for (PHINode &phi : header_.phis()) {
      PHINode *copy = carried.emplace_back(builder_.CreatePHI(phi.getType(), 2));
      copy->addIncoming(phi.getIncomingValueForBlock(done), &preheader_);
      phi.setIncomingValueForBlock(done, copy);
    }
    builder_.CreateCondBr(builder_.CreateICmpULT(round, rounds), body, done);

    builder_.SetInsertPoint(body);
    SmallVector<Value *> state(carried.begin(), carried.end());
    Value *ends = builder_.getFalse();
    for (unsigned turn = 0; turn < search_.turns; ++turn)
      ends = addTurn(multiplyAdd(builder_, round, search_.turns, builder_.getInt64(turn)), state, ends);
    for (const auto [phi, value] : zip(carried, state))
      phi->addIncoming(value, body);
    round->addIncoming(builder_.CreateAdd(round, builder_.getInt64(1)), body);
    builder_.CreateCondBr(builder_.CreateFreeze(ends), done, top);
    search_.loop->setLoopAlreadyUnrolled();
  }

private:
  /// The search may end before it would have computed this, so it may be poison.
  Value *expand(const SCEV *value) {
    Value *expanded = expander_.expandCodeFor(value, nullptr, preheader_.getTerminator());
    return builder_.CreateZExt(builder_.CreateFreeze(expanded), builder_.getInt64Ty());
  }

  /// How many turns stay inside the buffers and reach no known exit.
  Value *safeTurns() {
    Value *turns = builder_.getInt64(mostBufferBytes);
    const auto limitTo = [&](Value *limit) {
      turns = builder_.CreateBinaryIntrinsic(Intrinsic::umin, turns, limit);
    };
    for (const SCEV *limit : search_.limits)
      limitTo(expand(limit));
    for (const auto &[load, buffer, firstOffset, step] : search_.walks) {
      Value *first = firstOffsets_[load] = expand(firstOffset);
      Value *bytes = createHidden(
          builder_, {.kind = manifest::HiddenArg::Kind::ByteCount, .size = 8, .index = buffer->getArgNo()});
      Value *after = builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, bytes, first);
      Value *size = builder_.getInt64(header_.getDataLayout().getTypeStoreSize(load->getType()));
      Value *room = step > 0 ? builder_.CreateSub(after, size) : first;
      limitTo(builder_.CreateSelect(
          builder_.CreateICmpULT(after, size), builder_.getInt64(0),
          step == 0 ? turns : builder_.CreateUDiv(room, builder_.getInt64(std::abs(step)))));
    }
    return turns;
  }

  /// Advances `state`, and returns whether this turn or an earlier one ends the search.
  Value *addTurn(Value *turn, SmallVector<Value *> &state, Value *ends) {
    ValueToValueMapTy values;
    for (const auto [phi, value] : zip(header_.phis(), state))
      values[&phi] = value;
    const auto valueOf = [&](Value *value) -> Value * {
      return values.count(value) ? &*values[value] : value;
    };
    for (const auto &[load, buffer, firstOffset, step] : search_.walks) {
      Value *offset =
          builder_.CreateAdd(firstOffsets_[load], builder_.CreateMul(turn, builder_.getInt64(step)));
      values[load] = builder_.CreateAlignedLoad(load->getType(), builder_.CreatePtrAdd(buffer, offset),
                                                load->getAlign());
    }
    for (BasicBlock *block : search_.chain)
      for (Instruction &instruction : drop_end(*block))
        if (!values.count(&instruction)) {
          Instruction *copy = instruction.clone();
          copy->dropUBImplyingAttrsAndMetadata();
          for (Use &operand : copy->operands())
            operand = valueOf(operand);
          values[&instruction] = builder_.Insert(copy);
        }
    for (BranchInst *exit : search_.exits) {
      Value *test = valueOf(exit->getCondition());
      // What follows an exit that is taken may be poison.
      ends = builder_.CreateLogicalOr(
          ends, search_.loop->contains(exit->getSuccessor(0)) ? builder_.CreateNot(test) : test);
    }
    for (const auto [phi, value] : zip(header_.phis(), state))
      value = valueOf(phi.getIncomingValueForBlock(search_.chain.back()));
    return ends;
  }

  const Search &search_;
  BasicBlock &preheader_, &header_;
  IRBuilder<> builder_;
  SCEVExpander expander_;
  DenseMap<LoadInst *, Value *> firstOffsets_;
};

/// Whether all work-items start at the same place, so that a needless round costs little.
bool isCommon(const Walk &walk) {
  return walk.step == 0 || !SCEVExprContains(walk.firstOffset, [](const SCEV *part) {
           const auto *unknown = dyn_cast<SCEVUnknown>(part);
           return unknown && !isa<Argument>(unknown->getValue());
         });
}

std::optional<Search> findSearch(Function &entry, const manifest::Kernel &kernel,
                                 const SmallPtrSetImpl<BasicBlock *> &done,
                                 FunctionAnalysisManager &analyses) {
  Recogniser recogniser(kernel, analyses.getResult<ScalarEvolutionAnalysis>(entry));
  for (Loop *loop : analyses.getResult<LoopAnalysis>(entry).getLoopsInPreorder())
    if (!done.contains(loop->getHeader()))
      if (std::optional<Search> search = recogniser.recognise(*loop))
        return search;
  return std::nullopt;
}

} // namespace

void searchAhead(Function &entry, PassContext &context) {
  const manifest::Kernel *kernel = kernelOf(entry, context.program);
  // Only a measurement tells whether its searches are long.
  if (!kernel || !(context.options.wish || mergesSmallRanges()) || !hasLoops(entry))
    return;
  context.passes.run(entry, "loop-simplify");
  SmallPtrSet<BasicBlock *, 8> done;
  if (!findSearch(entry, *kernel, done, context.passes.analyses()))
    return;
  Function &variant = copyEntry(entry, stemOf(entry) + "$search", Role::Fast, Rank::Before);
  std::set<uint32_t> buffers;
  bool areCommon = true;
  for (size_t count = 0; count < mostSearches; ++count) {
    FunctionAnalysisManager &analyses = context.passes.analyses();
    const std::optional<Search> search = findSearch(variant, *kernel, done, analyses);
    if (!search)
      break;
    for (const Walk &walk : search->walks)
      buffers.insert(walk.buffer->getArgNo());
    areCommon &= all_of(search->walks, isCommon);
    BasicBlock *preheader = search->loop->getLoopPreheader();
    context.remark(*search->exits.front(), "this search tests " + Twine(search->turns) + " turns at once");
    Skipper(*search, analyses.getResult<ScalarEvolutionAnalysis>(variant)).build();
    done.insert({search->loop->getHeader(), preheader->getSingleSuccessor()});
  }
  addCondition(variant, {.kind = manifest::Condition::Kind::MaxBufferBytes,
                         .args = {buffers.begin(), buffers.end()},
                         .value = mostBufferBytes});
  context.passes.run(variant, "early-cse,instcombine<no-verify-fixpoint>,adce,simplifycfg");
  markGain(variant);
  if (!areCommon)
    demote(variant);
}

} // namespace clptx
