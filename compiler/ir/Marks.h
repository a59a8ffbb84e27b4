// Attributes and calls by which one pass tells a later one what it knows.
#pragma once

#include "compiler/ir/IrWalks.h"
#include "compiler/support/Program.h"

namespace clptx {

/// On the functions of a source whose options allow sums to be reordered.
inline constexpr llvm::StringRef reorderingMark = "clptx-may-reorder";
/// On a function of the user's that reads the hardware's id registers itself.
inline constexpr llvm::StringRef idReaderMark = "clptx-reads-hardware-ids";
/// On a variant that tries its loops without unrolling.
inline constexpr llvm::StringRef rolledMark = "clptx-rolled";
/// On a variant whose block is one warp, and does one group.
inline constexpr llvm::StringRef oneWarpMark = "clptx-one-warp";
/// On an entry whose results don't depend on which of its blocks start first.
inline constexpr llvm::StringRef orderBlindMark = "clptx-order-blind";
/// On a kernel's image parameters.
inline constexpr llvm::StringRef imageMark = "clptx-image";

/// A variable that is zero until the constructors have run.
inline constexpr llvm::StringRef constructedName = "clptx$constructed";

/// The runtime reads this variable, to tell whether the driver's buffer for printf has overflowed.
inline constexpr llvm::StringRef printedBytesName = "__clptx_printf_bytes";

/// Null unless `base` is a kernel's global or constant pointer. An image over a buffer is accessed like one,
/// but is no buffer to the runtime.
inline llvm::Argument *asBuffer(llvm::Value *base) {
  auto *argument = llvm::dyn_cast<llvm::Argument>(base);
  const bool isGlobal = argument && argument->getType()->getPointerAddressSpace() == globalSpace;
  return isGlobal && !argument->hasAttribute(imageMark) ? argument : nullptr;
}

/// What a built-in asks of an image, such as "width", by the function's mangled name. Empty for any other.
inline llvm::StringRef imageQuestionIn(llvm::StringRef name) {
  unsigned length = 0;
  if (!name.consume_front("_Z") || name.consumeInteger(10, length))
    return {};
  name = name.take_front(length);
  return name.consume_front("__clptx_image_") ? name : llvm::StringRef();
}

inline bool isImageQuestion(const llvm::Instruction &instruction) {
  return !imageQuestionIn(calleeName(instruction)).empty();
}

/// A call whose operands must all be true for the rest of the function to be right.
inline constexpr llvm::StringRef requirementName = "clptx.require";
inline bool isRequirement(const llvm::Value &value) { return calleeName(value) == requirementName; }

} // namespace clptx
