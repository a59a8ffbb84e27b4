#pragma once

#include <llvm/IR/Module.h>

namespace clptx {

struct MathOptions;

/// Sends to libdevice the maths that Clang's own built-ins leave as intrinsics, and that PTX lacks.
void redirectMathIntrinsics(llvm::Module &module);

/// On the functions of a source whose options allow sums to be reordered.
inline constexpr llvm::StringRef reorderingMark = "clptx-may-reorder";

void applyMathOptions(llvm::Module &module, const MathOptions &math);

/// Makes every choice that OpenCL leaves open, such as what to fuse, and then withdraws the freedom. The
/// variants of a kernel are copied after this, so they all give the same bits.
void settleFloatMath(llvm::Function &function);

} // namespace clptx
