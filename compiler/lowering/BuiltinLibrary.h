#pragma once

#include <llvm/IR/Module.h>

namespace clptx {

struct MathOptions;

/// Links in the built-ins that the module calls, and no others, as internal functions.
void linkBuiltins(llvm::Module &module, const MathOptions &math);

/// Answers the questions that the built-ins and libdevice ask about the target.
void resolveArchitecture(llvm::Module &module, unsigned architecture);

} // namespace clptx
