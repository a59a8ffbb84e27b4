// Every pass, once, in the order in which they run. Each has a test in test/lit/passes/NAME.ll.
#include "compiler/driver/PassRegistry.h"

#include "compiler/ir/Marks.h"
#include "compiler/ir/Variant.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace clptx {
namespace {

bool always(Function &) { return true; }
bool isFast(Function &function) { return roleOf(function) == Role::Fast; }

bool hasLoopsToUnroll(Function &function) {
  return !function.hasFnAttribute(rolledMark) && hasLoops(function);
}

/// Half is the one type of which an instruction takes two.
bool computesInHalf(Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    return instruction.getType()->isHalfTy() && isa<BinaryOperator, CallInst>(instruction);
  });
}

} // namespace

// These declare a pass where they name it, so it needs no header.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARED(Type, function)                                                                             \
  [] {                                                                                                       \
    extern Type function;                                                                                    \
    return &function;                                                                                        \
  }()
// NOLINTEND(bugprone-macro-parentheses)
#define ON_MODULE(name, function, ...)                                                                       \
  NamedPass { name, DECLARED(ModulePass, function), __VA_ARGS__ }
#define ON_FUNCTION(name, function, ...)                                                                     \
  NamedPass { name, DECLARED(FunctionPass, function), __VA_ARGS__ }

const Pipeline &pipeline() {
  const auto tidy = [] { return LlvmPasses{"early-cse<memssa>,instcombine<no-verify-fixpoint>"}; };
  const auto hoist = [] { return LlvmPasses{"loop-mssa(licm<allowspeculation>)"}; };
  // A row holds the pass's name, its function, its off switch and the name of its remarks.
  // clang-format off
  static const Pipeline steps{
    .source = {
      ON_MODULE("keep-inline-definitions", keepInlineDefinitions),
      ON_MODULE("inline-kernel-bodies", inlineKernelBodies),
      ON_MODULE("lower-spans", lowerSpans),
      ON_MODULE("prune-source", pruneSource),
      ON_FUNCTION("mark-hardware-ids", markHardwareIdReader),
      ON_MODULE("redirect-math", redirectMathIntrinsics),
      ON_MODULE("link-builtins", linkBuiltins),
      ON_MODULE("prepare-images", prepareImages),
      ON_MODULE("apply-math-options", applyMathOptions),
    },
    .program = {
      // Simplify, and lower what PTX lacks.
      ON_MODULE("prune-program", pruneProgram),
      ON_MODULE("resolve-architecture", resolveArchitecture),
      ON_MODULE("record-hardware-ids", recordHardwareIdReaders),
      ON_MODULE("adjust-noalias", adjustNoAlias),
      ON_MODULE("align-arrays", alignArrays),
      ON_MODULE("force-inlining", forceNeededInlining),
      ON_MODULE("drop-unneeded-lines", dropUnneededLines),
      ON_MODULE("flatten-call-chains", flattenCallChains),
      ON_MODULE("simplify", simplify),
      ON_MODULE("pass-queries", passQueries),
      ON_MODULE("lower-constructors", lowerConstructors),
      ON_MODULE("lower-printf", lowerPrintf),
      ON_MODULE("lower-images", lowerImages),
      ON_MODULE("check-support", checkSupport),
      ON_MODULE("record-read-only", recordReadOnlyArgs),
      ON_MODULE("record-traits", recordTraits),

      // Make every choice that OpenCL leaves open, so that all variants give the same bits.
      Where{always, {
        ON_FUNCTION("unroll-for-constants", unrollForConstants, "-fno-unroll-loops", "unroll-loops"),
        ON_FUNCTION("native-atomics", useNativeAtomics, "-fno-native-atomics", "native-atomics"),
        ON_FUNCTION("sum-across-warps", sumAcrossWarps, "-fno-native-atomics", "native-atomics"),
        ON_FUNCTION("lower-float-atomics", lowerFloatAtomics),
        ON_FUNCTION("settle-float-math", settleFloatMath),
        ON_FUNCTION("float-idioms", shortenFloatIdioms, "-fno-idioms", "idioms"),
        ON_FUNCTION("mark-approximations", markApproximations),
      }},
      ON_MODULE("advise", advise, "", "specialize"),
    },
    .variants = {
      // Copy each kernel for its variants, and rewrite the fast ones for the launches that allow most.
      ON_MODULE("isolate-wish", isolateWish),
      ON_MODULE("limit-registers", limitRegisters),
      ON_MODULE("specialize", specialize),
      ON_FUNCTION("add-offsets", addOffsets),
      ON_FUNCTION("mark-order-blind", markOrderBlind, "-fno-alternate-order"),
      ON_MODULE("copy-variants", copyVariants, "", "merge-work-items"),
      ON_MODULE("guard-plain-entries", guardPlainEntries),
      Where{isFast, {
        ON_FUNCTION("assume-disjoint", assumeDisjoint, "-fno-launch-variants", "launch-variants"),
        ON_FUNCTION("separate-local-arrays", separateLocalArrays, "-fno-launch-variants", "launch-variants"),
        ON_FUNCTION("search-ahead", searchAhead, "-fno-load-ahead", "load-ahead"),
        ON_FUNCTION("split-long-loops", splitLongLoops, "-fno-split-loops", "split-loops"),
        ON_FUNCTION("load-ahead", loadAhead, "-fno-load-ahead", "load-ahead"),
        ON_FUNCTION("merge-work-items", mergeWorkItems, "-fno-merge-work-items", "merge-work-items"),
        ON_FUNCTION("merge-groups", mergeGroups, "-fno-merge-groups", "merge-groups"),
        ON_FUNCTION("gather-atomics", gatherAtomics, "-fno-combine-atomics", "combine-atomics"),
      }},
      Where{isFast, {ON_FUNCTION("fetch-next-tile", fetchNextTile, "-fno-fetch-tiles", "fetch-tiles")}},
      Where{isFast, {
        ON_FUNCTION("hoist-loads", hoistLoads, "-fno-load-ahead", "load-ahead"),
        ON_FUNCTION("shuffle-local-memory", shuffleLocalMemory, "-fno-shuffle-local-memory", "shuffle-local-memory"),
        ON_FUNCTION("pack-warps", packWarps, "-fno-pack-warps", "pack-warps"),
        ON_FUNCTION("combine-atomics", combineAtomics, "-fno-combine-atomics", "combine-atomics"),
      }},
      ON_FUNCTION("lower-work-items", lowerWorkItems),
      Where{isFast, {
        ON_FUNCTION("pad-local-arrays", padLocalArrays, "-fno-pad-local-arrays", "pad-local-arrays"),
        ON_FUNCTION("narrow-indices", narrowIndices, "-fno-launch-variants", "launch-variants"),
        ON_FUNCTION("assume-aligned", assumeAligned, "-fno-launch-variants", "launch-variants"),
        ON_FUNCTION("copy-asynchronously", copyAsynchronously, "-fno-fetch-tiles", "fetch-tiles"),
      }},
      ON_MODULE("drop-idle-variants", dropIdleVariants),

      // Finish. Unrolling comes this late since it must follow all copying.
      Where{always, {
        tidy(),
        Where{hasLoopsToUnroll, {
          hoist(),
          ON_FUNCTION("unroll-main-loops", unrollMainLoops, "-fno-unroll-loops", "unroll-loops"),
          ON_FUNCTION("count-strided-loops", countStridedLoops, "-fno-strided-loops", "strided-loops"),
          ON_FUNCTION("choose-unroll-counts", chooseUnrollCounts, "-fno-unroll-loops", "unroll-loops"),
          LlvmPasses{"loop-unroll<O3>,sroa", "-fno-unroll-loops"},
          Where{isFast, {Again{"narrow-indices"}}},
          tidy(),
          Where{isFast, {hoist()}},
        }},
        Where{computesInHalf, {LlvmPasses{"slp-vectorizer"}}},
        ON_FUNCTION("restore-multiply-adds", restoreMultiplyAdds, "-fno-idioms", "idioms"),
        LlvmPasses{"dce,infer-alignment,div-rem-pairs,simplifycfg"},
        ON_FUNCTION("hide-new-constants", hideNewConstants),
      }},
      ON_FUNCTION("check-flags", checkFlags, "-fno-combine-atomics", "combine-atomics"),
      ON_FUNCTION("alternate-order", alternateOrder, "-fno-alternate-order", "alternate-order"),
      ON_FUNCTION("offer-lean-copy", offerLeanCopy, "-fno-launch-variants", "launch-variants"),
      ON_FUNCTION("allow-offsets", allowOffsets),
      ON_FUNCTION("blend-texels", blendTexels),
      ON_MODULE("record-variants", recordVariants, "", "launch-variants"),
      ON_MODULE("lower-signatures", lowerSignatures),
      ON_MODULE("prune-variants", pruneProgram),
      ON_MODULE("constant-bank", moveTablesToConstantBank, "-fno-constant-bank", "constant-bank"),
      ON_MODULE("pad-vector-variables", padVectorVariables),
      ON_MODULE("rename-for-ptx", renameForPtx),
    }};
  // clang-format on
  return steps;
}

std::vector<NamedPass> allPasses() {
  std::vector<NamedPass> passes = passesIn(pipeline().source);
  append_range(passes, passesIn(pipeline().program));
  append_range(passes, passesIn(pipeline().variants));
  return passes;
}

std::vector<std::string_view> offSwitches() {
  std::vector<std::string_view> switches;
  for (const NamedPass &pass : allPasses())
    if (!pass.offSwitch.empty())
      switches.push_back(pass.offSwitch);
  return switches;
}

} // namespace clptx
