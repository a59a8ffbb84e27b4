// CUDA fixes an image and a sampler together in a texture object, so each pair that a kernel reads through
// becomes a hidden argument, as does each property of an image that it asks for.
#pragma once

#include <llvm/IR/Module.h>

namespace clptx {

class Diagnostics;

/// Makes a sampler a pointer that holds its bits, and the library's questions about images pure calls.
void prepareImages(llvm::Module &module);

bool isImageQuestion(const llvm::Instruction &instruction);

/// Runs once every question has been inlined into a kernel.
void lowerImages(llvm::Function &kernel, Diagnostics &diagnostics);

} // namespace clptx
