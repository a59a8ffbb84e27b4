// Makes the entries that later passes turn into variants, and drops those that came to nothing.
#include "compiler/ir/Marks.h"
#include "compiler/ir/Variant.h"
#include "compiler/pipeline/PassContext.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

using namespace llvm;

namespace clptx {
namespace {

/// In a longer kernel the gain is small and the compile time is not. Nobody waits for a wish.
constexpr unsigned maxFastInstructions = 3000, maxWishedInstructions = 30000;

/// Such a loop may prove too short to gain by unrolling.
bool hasLoopOfUnknownLength(Function &entry, FunctionAnalysisManager &analyses) {
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(entry);
  return any_of(analyses.getResult<LoopAnalysis>(entry).getLoopsInPreorder(), [&](const Loop *loop) {
    return loop->isInnermost() && evolution.getSmallConstantTripCount(loop) == 0;
  });
}

} // namespace

void copyVariants(Module &module, PassContext &context) {
  const std::optional<Wish> &wish = context.options.wish;
  const auto isLeftForLater = [&](const manifest::Kernel &kernel) {
    return any_of(context.program.advice, [&](const Advice &advice) { return advice.kernel == kernel.name; });
  };
  for (Function *entry : to_vector(make_pointer_range(module))) {
    manifest::Kernel *kernel = kernelOf(*entry, context.program);
    if (!kernel || roleOf(*entry) != Role::Regular || !context.optimizes() || isLeftForLater(*kernel))
      continue;
    if (entry->getInstructionCount() > (wish ? maxWishedInstructions : maxFastInstructions)) {
      kernel->obstacle = "it is too long";
      context.remark(*entry, "'" + kernel->name + "' is too long to be given faster variants");
      continue;
    }
    copyEntry(*entry, entry->getName() + "$fast", Role::Fast, Rank::Before);
    if (wish && hasLoopOfUnknownLength(*entry, context.passes.analyses()))
      copyEntry(*entry, entry->getName() + "$rolled", Role::Regular, Rank::After).addFnAttr(rolledMark);
  }
  if (wish)
    return;
  for (const manifest::Kernel &kernel : context.program.manifest.kernels) {
    Function &plain = context.program.functionOf(kernel);
    if (!kernel.readsHardwareIds && !isLeftForLater(kernel))
      copyEntry(plain, kernel.name + "$any", Role::Any, Rank::After);
    if (any_of(kernel.needsRuntime, [](StringRef reason) { return reason != "constructors"; })) {
      copyEntry(plain, kernel.name + "$regular", Role::Regular, Rank::Before);
      setRole(plain, Role::Trap);
    }
  }
}

void dropIdleVariants(Module &module, PassContext &) {
  for (Function &entry : make_early_inc_range(module))
    if (roleOf(entry) == Role::Fast && !hasGained(entry))
      entry.eraseFromParent();
}

} // namespace clptx
