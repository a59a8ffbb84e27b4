// How the manifest's enumerations are written in the file, each in the order of its enumerators.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace clptx::manifest {

inline constexpr std::string_view argKindNames[] = {"value", "global", "constant",
                                                    "local", "image",  "sampler"};
inline constexpr std::string_view imageAccessNames[] = {"read_only", "write_only", "read_write"};
inline constexpr std::string_view moduleKindNames[] = {"ptx", "cubin", "fatbin"};
inline constexpr std::string_view hiddenArgNames[] = {
    "unknown",     "workDim",    "globalOffset",   "globalSize",        "localSize",       "numGroups",
    "groupOffset", "backwards",  "byteCount",      "texture",           "textureToBlend",  "imageWidth",
    "imageHeight", "imageDepth", "imageArraySize", "imageChannelOrder", "imageChannelType"};

template <class Enum, std::size_t N>
constexpr std::string_view nameOf(Enum value, const std::string_view (&names)[N]) {
  return names[static_cast<std::size_t>(value)];
}

template <class Enum>
std::optional<Enum> findName(std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

} // namespace clptx::manifest
