// A program waits for its build, so a large module is finished in parts, by several processes at once. LLVM
// cannot work on one module with several threads.
#pragma once

#include "compiler/pipeline/PassContext.h"

namespace clptx {

/// Applies `rewrite` and `emit` to each part, joins their PTX, and puts their variants into the manifest.
/// Empty, with nothing changed, if the module is too small, must stay whole, or has anything to report.
std::optional<std::string> finishInParts(PassContext &context, llvm::function_ref<void()> rewrite,
                                         llvm::function_ref<std::string()> emit);

} // namespace clptx
