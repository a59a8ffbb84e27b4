// The assembler works out an approximate instruction on a constant more exactly than the hardware does, so a
// variant that learns a constant could give other bits than the rest.
#pragma once

#include <llvm/IR/Function.h>

namespace clptx {

/// Before the variants are copied: marks the instructions whose operands are not constant.
void markApproximations(llvm::Function &function);
/// In a finished variant: hides from the assembler those operands that have become so.
void hideNewConstants(llvm::Function &function);

} // namespace clptx
