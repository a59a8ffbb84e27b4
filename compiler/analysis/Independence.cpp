#include "compiler/analysis/Independence.h"

#include "compiler/analysis/Traits.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/support/Program.h"

#include <llvm/Analysis/CaptureTracking.h>

using namespace llvm;

namespace clptx {
namespace {

/// Each module has its own copy of a table, which shows if a kernel can keep or compare its address.
bool revealsTableAddresses(Function &kernel) {
  bool reveals = false;
  for (Function *function : reachableFrom(kernel))
    for (Instruction &instruction : instructions(*function))
      for (const Use &operand : instruction.operands())
        forEachGlobalIn(*operand, [&](GlobalValue &global) {
          if (!isa<GlobalVariable>(global) || global.getAddressSpace() == sharedSpace)
            return;
          if (!operand->getType()->isPointerTy()) {
            reveals = true;
            return;
          }
          const UseCaptureInfo use = DetermineUseCaptureKind(operand, operand);
          reveals |=
              capturesAnything(use.UseCC) ||
              (capturesAnything(use.ResultCC) && PointerMayBeCaptured(&instruction, /*ReturnCaptures=*/true));
        });
  return reveals;
}

} // namespace

bool standsAlone(Function &kernel, FunctionAnalysisManager &analyses) {
  return !analyses.getResult<TraitsAnalysis>(kernel).usesVariables && !revealsTableAddresses(kernel);
}

} // namespace clptx
