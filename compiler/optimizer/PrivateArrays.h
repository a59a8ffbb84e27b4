#pragma once

#include "optimizer/PassRunner.h"

namespace clptx {

/// Moves a private array into registers where unrolling the loops around its accesses makes every index
/// constant.
void unrollOverPrivateArrays(llvm::Function &function, PassRunner &passes);

} // namespace clptx
