#pragma once

#include <llvm/IR/PassManager.h>

namespace clptx {

/// A loop such as `for (i = id; i < n; i += get_global_size(0))` might wrap around, so LLVM cannot count its
/// turns or unroll it, and each load waits for the one before. This makes it two: the inner one counts the
/// turns that are certain, and the outer one then applies the old test.
void countStridedLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace clptx
