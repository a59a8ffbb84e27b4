// Unrolls loops of unknown length.
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Queries.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <map>

using namespace llvm;

namespace clptx {
namespace {

// The most instructions that a loop may have, to be unrolled by so much.
constexpr size_t sizeForSixteen = 20;
constexpr size_t sizeForEight = 70;
constexpr size_t sizeForFour = 120;
constexpr size_t sizeForTwo = 240;

/// LLVM walks the whole function for each loop that it unrolls, so only so many are, the deepest first.
constexpr size_t maxUnrolledLoops = 32;

/// Whether it depends on the thread and on data, as the length of a sparse matrix's row does. LLVM's own
/// analysis takes every call to depend on the thread, such as one that asks for the local size.
bool dependsOnOwnData(Instruction &root) {
  const auto mayBeAnything = [&](Value *value) {
    if (auto *instruction = dyn_cast<Instruction>(value))
      return isa<AllocaInst>(instruction) ||
             (!instruction->isTerminator() && instruction->mayHaveSideEffects());
    return isa<Argument>(value) && !isKernel(*root.getFunction());
  };
  const auto isId = [](Value *value) {
    auto *call = dyn_cast<CallInst>(value);
    return call && (threadIdDimension(*call) || calleeName(*call).ends_with("laneid"));
  };
  return dependsOn(root, mayBeAnything) || (dependsOn(root, isId) && dependsOn(root, IsaPred<LoadInst>));
}

class Unroller {
public:
  Unroller(Function &function, PassContext &context)
      : function_(function), context_(context), analyses_(context.passes.analyses()),
        loops_(analyses_.getResult<LoopAnalysis>(function)),
        evolution_(analyses_.getResult<ScalarEvolutionAnalysis>(function)) {
    std::multimap<unsigned, Loop *, std::greater<>> byDepth;
    for (Loop *loop : loops_.getLoopsInPreorder())
      if (isOursToUnroll(*loop) && isCountable(*loop))
        byDepth.emplace(loop->getLoopDepth(), loop);
    for (Loop *loop : make_second_range(byDepth))
      if (affordable_.size() < maxUnrolledLoops)
        affordable_.insert(loop);
  }

  /// A kernel's main loop is long and waits for memory, so it gets many loads under way. Its remainder stays
  /// a loop.
  void unrollMainLoops() {
    SmallVector<Loop *> main;
    copy_if(loops_, std::back_inserter(main), [&](Loop *loop) {
      return affordable_.contains(loop) && sizeOf(*loop) <= sizeForEight && onlyWaitsForBuffers(*loop) &&
             !dependsOnOwnData(*loop->getLoopLatch()->getTerminator());
    });
    for (Loop *loop : main) {
      const UnrollLoopOptions options{.Count = sizeOf(*loop) <= sizeForSixteen ? 16U : 8U,
                                      .Runtime = true,
                                      .AllowExpensiveTripCount = true,
                                      .SCEVExpansionBudget = 16};
      const Place place(*loop->getLoopLatch()->getTerminator());
      Loop *remainder = nullptr;
      if (UnrollLoop(loop, options, &loops_, &evolution_,
                     &analyses_.getResult<DominatorTreeAnalysis>(function_),
                     &analyses_.getResult<AssumptionAnalysis>(function_),
                     &analyses_.getResult<TargetIRAnalysis>(function_), nullptr,
                     /*PreserveLCSSA=*/true, &remainder) == LoopUnrollResult::PartiallyUnrolled) {
        loop->setLoopAlreadyUnrolled();
        context_.remark(place,
                        "this loop is unrolled by " + Twine(options.Count) + ", so that its loads overlap");
      }
      if (remainder)
        remainder->setLoopID(nullptr);
    }
  }

  /// LLVM would unroll a loop of unknown length by 8, and so leave the usual short one to its slow remainder.
  void chooseCounts() {
    for (Loop *loop : loops_.getLoopsInPreorder())
      if (isOursToUnroll(*loop))
        addStringMetadataToLoop(loop, "llvm.loop.unroll.count",
                                !affordable_.contains(loop) || sizeOf(*loop) > sizeForTwo ? 1
                                : sizeOf(*loop) > sizeForFour                             ? 2
                                                                                          : 4);
  }

private:
  bool isOursToUnroll(Loop &loop) const {
    return !(hasUnrollTransformation(&loop) & TM_Disable) &&
           !findOptionMDForLoop(&loop, "llvm.loop.unroll.count") &&
           !evolution_.getSmallConstantTripCount(&loop);
  }

  bool isCountable(const Loop &loop) const {
    return loop.isInnermost() && !isa<SCEVCouldNotCompute>(evolution_.getBackedgeTakenCount(&loop));
  }

  static size_t sizeOf(const Loop &loop) {
    return sum_of(map_range(loop.blocks(), [](const BasicBlock *block) { return block->size(); }), size_t{0});
  }

  static bool onlyWaitsForBuffers(const Loop &loop) {
    const BasicBlock &body = *loop.getHeader();
    return loop.getNumBlocks() == 1 && loop.isLoopSimplifyForm() &&
           none_of(body,
                   [](const Instruction &instruction) {
                     const auto *call = dyn_cast<CallInst>(&instruction);
                     return call && (call->isConvergent() || call->mayHaveSideEffects());
                   }) &&
           any_of(body, [](const Instruction &instruction) {
             return isa<LoadInst>(instruction) && getLoadStoreAddressSpace(&instruction) == globalSpace;
           });
  }

  Function &function_;
  PassContext &context_;
  FunctionAnalysisManager &analyses_;
  LoopInfo &loops_;
  ScalarEvolution &evolution_;
  SmallPtrSet<Loop *, 8> affordable_;
};

} // namespace

void unrollMainLoops(Function &function, PassContext &context) {
  Unroller(function, context).unrollMainLoops();
}

void chooseUnrollCounts(Function &function, PassContext &context) {
  Unroller(function, context).chooseCounts();
}

} // namespace clptx
