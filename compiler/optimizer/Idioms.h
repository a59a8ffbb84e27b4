// Common expressions, rewritten as fewer instructions that give the same bits.
#pragma once

#include <llvm/IR/Function.h>

namespace clptx {

void shortenFloatIdioms(llvm::Function &function);

/// LLVM factors chains of integer multiply-adds, each of which is one instruction here. So this comes last.
void restoreMultiplyAdds(llvm::Function &function);

} // namespace clptx
