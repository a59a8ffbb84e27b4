#include "compiler/analysis/Traits.h"

#include "compiler/analysis/InlinePtx.h"
#include "compiler/ir/IrWalks.h"
#include "compiler/ir/Queries.h"
#include "compiler/support/Program.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clptx {
namespace {

bool conjuresPointer(const Instruction &instruction) {
  return isa<IntToPtrInst>(instruction) ||
         (instruction.getType()->isPtrOrPtrVectorTy() &&
          isa<LoadInst, AtomicRMWInst, ExtractValueInst, CallInst>(instruction)) ||
         classifyPtx(instruction).touchesMemory;
}

/// A group's barrier does not, nor an atomic operation that only writes.
bool seesOutside(const Instruction &instruction) {
  if (isFence(instruction) || classifyPtx(instruction).touchesMemory)
    return true;
  const bool reads = isa<LoadInst, MemTransferInst>(instruction) || !instruction.use_empty();
  const bool isPrivate =
      isa<LoadInst>(instruction) && isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0)));
  return reads && (instruction.isAtomic() || instruction.isVolatile()) && !isPrivate &&
         (isa<MemTransferInst>(instruction) || !touchesLocalMemory(instruction));
}

bool usesVariables(const Instruction &instruction) {
  bool uses = false;
  for (Value *operand : instruction.operands())
    forEachGlobalIn(*operand, [&](const GlobalValue &global) {
      const auto *variable = dyn_cast<GlobalVariable>(&global);
      uses |= variable && variable->getAddressSpace() != sharedSpace &&
              (!variable->isConstant() ||
               (variable->hasInitializer() && variable->getInitializer()->needsRelocation()));
    });
  return uses;
}

bool usesGroups(const Instruction &instruction) {
  if (const std::optional<Query> query = queryOf(instruction))
    return !is_contained({Query::WorkDim, Query::GlobalSize, Query::GlobalId, Query::GlobalOffset}, *query);
  return seesHardware(instruction) || touchesLocalMemory(instruction);
}

} // namespace

bool synchronises(const Instruction &instruction) {
  if (instruction.isAtomic() || instruction.isVolatile() || classifyPtx(instruction).touchesMemory)
    return true;
  StringRef name = calleeName(instruction);
  return name.consume_front("llvm.nvvm.") && (name.contains("bar") || name.starts_with("fence") ||
                                              name.starts_with("atomic") || name.starts_with("cp."));
}

bool isBarrier(const Instruction &instruction) {
  return calleeName(instruction) == "llvm.nvvm.barrier.cta.sync.aligned.all";
}

bool isFence(const Instruction &instruction) {
  return isa<FenceInst>(instruction) || calleeName(instruction).starts_with("llvm.nvvm.membar") ||
         classifyPtx(instruction).isFence;
}

bool seesHardware(const Instruction &instruction) {
  const StringRef name = calleeName(instruction);
  return classifyPtx(instruction).seesHardware || name.starts_with("llvm.nvvm.read.ptx.sreg") ||
         (name.starts_with("llvm.") && cast<CallInst>(instruction).getCalledFunction()->isConvergent());
}

bool touchesLocalMemory(const Instruction &instruction) {
  return any_of(instruction.operand_values(), [](const Value *operand) {
    const Type *type = operand->getType();
    return type->isPointerTy() &&
           (type->getPointerAddressSpace() == sharedSpace ||
            getUnderlyingObject(operand)->getType()->getPointerAddressSpace() == sharedSpace);
  });
}

bool mayChangeBuffers(const Instruction &instruction) {
  const auto *store = dyn_cast<StoreInst>(&instruction);
  return instruction.mayWriteToMemory() && !instruction.isDroppable() && !isBarrier(instruction) &&
         !(store && store->getPointerAddressSpace() == sharedSpace);
}

bool isPrintf(const Instruction &instruction) {
  const StringRef name = calleeName(instruction);
  return name == "printf" || name == "vprintf";
}

Traits TraitsAnalysis::run(Function &function, FunctionAnalysisManager &) {
  Traits traits;
  for (Function *reached : reachableFrom(function))
    for (const Instruction &instruction : instructions(*reached)) {
      traits.synchronises |= synchronises(instruction);
      traits.seesOutside |= seesOutside(instruction);
      traits.usesVariables |= usesVariables(instruction);
      traits.conjuresPointers |= conjuresPointer(instruction);
      traits.usesGroups |= usesGroups(instruction);
      traits.asksWorkDim |= queryOf(instruction) == Query::WorkDim;
      if (queryOf(instruction) == Query::GlobalId)
        if (const auto *dimension = dyn_cast<ConstantInt>(instruction.getOperand(0)))
          traits.usesRows |= !dimension->isZero();
      traits.prints |= isPrintf(instruction);
    }
  return traits;
}

} // namespace clptx
