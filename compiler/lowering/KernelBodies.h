#pragma once

#include <llvm/IR/Module.h>

namespace clptx {

/// Clang makes each kernel a stub that calls its body. This puts the body in the kernel.
void inlineKernelBodies(llvm::Module &module);

/// An `inline` function with no external definition is valid in shipped code, which counts on inlining.
void keepInlineDefinitions(llvm::Module &module);

/// Keeps the kernels and writable variables visible, and removes whatever they don't reach.
void removeUnreachable(llvm::Module &module);

} // namespace clptx
