#pragma once

#include <llvm/IR/PassManager.h>

namespace clptx {

/// Whether the kernel means the same in a module of its own. All that share a variable must be in one.
bool standsAlone(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

} // namespace clptx
