// The files that are built into the compiler: "include/..." and "builtins/...".
#pragma once

#include <span>
#include <string_view>

namespace clptx {

struct EmbeddedFile {
  std::string_view name;
  /// Followed by a NUL.
  std::string_view bytes;
};

std::span<const EmbeddedFile> embeddedFiles();

} // namespace clptx
