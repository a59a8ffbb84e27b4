#include "optimizer/Finishing.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace clptx {
namespace {

cl::opt<unsigned> reunroll("clptx-reunroll", cl::Hidden);
cl::opt<unsigned> unrollBy("clptx-unroll", cl::Hidden, cl::init(4));

/// LLVM would unroll a loop of unknown length by 8, and so leave the usual short one to its slow remainder.
/// Returns whether the function has loops.
bool chooseUnrolling(Function &function, FunctionAnalysisManager &analyses) {
  constexpr size_t sizeForFour = 100;
  constexpr size_t sizeForTwo = 200;
  const LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    if ((hasUnrollTransformation(loop) & TM_Disable) || findOptionMDForLoop(loop, "llvm.loop.unroll.count") ||
        evolution.getSmallConstantTripCount(loop))
      continue;
    size_t size = 0;
    for (const BasicBlock *block : loop->blocks())
      size += block->size();
    const bool countable =
        loop->isInnermost() && !isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop));
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count",
                            !countable || size > sizeForTwo ? 1
                            : size > sizeForFour            ? 2
                                                            : unrollBy);
    if (countable)
      addStringMetadataToLoop(loop, "clptx.loop.free", 1);
  }
  return !loops.empty();
}

bool computesInHalf(Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    return instruction.getType()->isHalfTy() && isa<BinaryOperator, CallInst>(instruction);
  });
}

} // namespace

void finishFunction(Function &function, PassRunner &passes, function_ref<void()> afterUnrolling) {
  const std::string tidy = "early-cse<memssa>,instcombine<no-verify-fixpoint>";
  const std::string hoist = ",loop-mssa(licm<allowspeculation>)";
  passes.run(function, tidy);
  if (chooseUnrolling(function, passes.analyses())) {
    passes.run(function, "loop-simplify" + hoist + ",loop-unroll<O3>,sroa");
    if (reunroll)
      for (Loop *loop : passes.analyses().getResult<LoopAnalysis>(function).getLoopsInPreorder())
        if (findOptionMDForLoop(loop, "clptx.loop.free"))
          loop->setLoopID(nullptr);
    if (afterUnrolling)
      afterUnrolling();
    passes.run(function, afterUnrolling ? tidy + hoist : tidy);
  }
  // Half is the one type of which an instruction takes two.
  if (computesInHalf(function))
    passes.run(function, "slp-vectorizer");
  passes.run(function, "infer-alignment,div-rem-pairs,simplifycfg");
}

} // namespace clptx
