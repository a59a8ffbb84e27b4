#pragma once

namespace clptx {

/// Turns a crash or a fatal error inside LLVM into a message and the exit status 1.
void guardAgainstCrashes();

} // namespace clptx
