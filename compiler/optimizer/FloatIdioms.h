#pragma once

#include <llvm/IR/Function.h>

namespace clptx {

/// Replaces common float expressions by fewer instructions that give the same bits.
void shortenFloatIdioms(llvm::Function &function);

} // namespace clptx
