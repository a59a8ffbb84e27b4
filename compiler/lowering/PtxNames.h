// Some names that a source may use mean something else in PTX, or cannot be spelled there.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
}

namespace clptx {

bool isPtxName(llvm::StringRef name);
/// Renames such variables and functions. A kernel must keep its name, so the front end refuses it instead.
void renameForPtx(llvm::Module &module);

} // namespace clptx
