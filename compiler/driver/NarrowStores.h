#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace clptx {

/// Works round a fault in ptxas: given a register that a floating-point instruction wrote, a store of fewer
/// bits converts the value to an integer instead of truncating its bits. A copy in between prevents that.
/// This edits the text, since such stores arise only in instruction selection and in inline PTX.
std::string protectNarrowStores(llvm::StringRef ptx);

} // namespace clptx
