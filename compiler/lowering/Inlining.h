#pragma once

#include <llvm/IR/Module.h>

namespace clptx {

/// Only a kernel can answer for its range and its images, so every function that asks is marked for inlining.
/// So is one that is handed a printf format.
void forceNeededInlining(llvm::Module &module);

} // namespace clptx
