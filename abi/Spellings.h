// How the manifest's enumerations are written in the file, each in the order of its enumerators.
#pragma once

#include <cstddef>
#include <string_view>

namespace clptx::manifest {

inline constexpr std::string_view argKindNames[] = {"value", "global", "constant",
                                                    "local", "image",  "sampler"};
inline constexpr std::string_view imageAccessNames[] = {"read_only", "write_only", "read_write"};
inline constexpr std::string_view moduleKindNames[] = {"ptx", "cubin", "fatbin"};
inline constexpr std::string_view hiddenArgNames[] = {
    "unknown",     "workDim",        "globalOffset",      "globalSize",      "localSize",  "numGroups",
    "groupOffset", "backwards",      "byteCount",         "texture",         "imageWidth", "imageHeight",
    "imageDepth",  "imageArraySize", "imageChannelOrder", "imageChannelType"};

template <class Enum, std::size_t N>
constexpr std::string_view nameOf(Enum value, const std::string_view (&names)[N]) {
  return names[static_cast<std::size_t>(value)];
}

} // namespace clptx::manifest
