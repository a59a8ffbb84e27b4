#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace clptx {

/// Literal text, and then a conversion unless the format ends there.
struct FormatPiece {
  /// With "%%" as it is.
  std::string text;
  /// The flags, width and precision.
  std::string options;
  unsigned lanes = 1;
  /// From the length modifier; zero without one.
  unsigned bits = 0;
  char conversion = '\0';
};

/// Parses an OpenCL printf format. Throws std::invalid_argument, which says what is wrong.
std::vector<FormatPiece> parseFormat(std::string_view format);

} // namespace clptx
