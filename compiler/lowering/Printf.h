#pragma once

#include <llvm/IR/Module.h>

namespace clptx {

class Diagnostics;

bool isPrintf(const llvm::Instruction &instruction);

/// Turns each printf into CUDA's vprintf, with the format rewritten for scalars.
void lowerPrintf(llvm::Module &module, Diagnostics &diagnostics);

} // namespace clptx
