// Finds the damage that stb overlooks, for which it would overrun its arrays or make pixels up.
#pragma once

#include <cstdint>
#include <string_view>

namespace clptx::cli {

inline constexpr std::string_view pngSignature = "\x89PNG\r\n\x1A\n";

/// Of a chunk's type and data.
std::uint32_t pngChecksum(std::string_view bytes);

/// Throws std::runtime_error. A file that passes may still be refused by stb.
void refuseDamage(std::string_view file);

} // namespace clptx::cli
