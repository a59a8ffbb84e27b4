// Walks over the IR that several stages need. Each returns a snapshot, so the caller may rewrite as it goes.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace clptx {

using FunctionSet = llvm::SmallSetVector<llvm::Function *, 16>;

template <class T> llvm::SmallVector<T *> instructionsOfType(llvm::Function &function) {
  llvm::SmallVector<T *> found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *match = llvm::dyn_cast<T>(&instruction))
      found.push_back(match);
  return found;
}

bool hasLoops(const llvm::Function &function);

/// Whether `isSource` holds for `root` or for a value that it is computed from. Memory is not followed.
bool dependsOn(llvm::Value &root, llvm::function_ref<bool(llvm::Value *)> isSource);

/// Copies a phi or a select as the same choice among values of another type. `valueFor` gets the copy, which
/// a loop may lead back to, and the number of an operand.
llvm::Instruction *copyChoice(llvm::Instruction &choice, llvm::Type *type,
                              llvm::function_ref<llvm::Value *(llvm::Instruction &copy, unsigned)> valueFor);

/// Empty for a null function.
llvm::SmallVector<llvm::CallInst *> callsTo(llvm::Function *function);

/// `root` and every function with a body that it can reach.
FunctionSet reachableFrom(llvm::Function &root);

/// The functions that hold an instruction for which `matches` is true, and all that can reach one of them.
FunctionSet functionsReaching(llvm::Module &module, llvm::function_ref<bool(llvm::Instruction &)> matches);

/// Empty unless the instruction is a direct call.
llvm::StringRef calleeName(const llvm::Value &value);

/// Empty unless the instruction is inline PTX.
llvm::StringRef inlinePtx(const llvm::Instruction &instruction);

/// Visits the value if it is a global, or those in it if it is a constant.
void forEachGlobalIn(llvm::Value &value, llvm::function_ref<void(llvm::GlobalValue &)> visit);

/// Gives a new function of this type the old one's place, name, attributes and body. The body still uses the
/// old arguments.
llvm::Function &moveToNewFunction(llvm::Function &old, llvm::FunctionType *type);

/// Between functions of one type. The metadata goes along.
void moveBody(llvm::Function &from, llvm::Function &to);

void replaceAndErase(llvm::Instruction &instruction, llvm::Value *replacement);

} // namespace clptx
