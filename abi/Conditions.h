// What a variant may ask of a launch. runtime/core/launch/Conditions.cpp tests each kind.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace clptx::manifest {

using Size3 = std::array<std::uint64_t, 3>;

/// One thing that must hold for a variant to run.
struct Condition {
  enum class Kind {
    Unknown,        ///< From a newer compiler: never holds.
    RegularRange,   ///< No global offset, groups of one size, and a grid within CUDA's limits.
    NoOffset,       ///< No global offset.
    ArgEquals,      ///< The bytes of args[0], zero-extended as a little-endian number, equal `value`.
    Disjoint,       ///< No written buffer among `args` overlaps another of `args`.
    Aligned,        ///< The address of each of `args` is a multiple of `value`.
    MaxBufferBytes, ///< Each of `args` points into a buffer that is known to hold at most `value` bytes.
    MinWorkItems,   ///< The range has at least `value` work-items.
    MinGlobalSize,  ///< The global size is at least `size` in each dimension.
    MaxGlobalSize,  ///< The global size is at most `size` in each dimension.
    LocalSize,      ///< Every group has exactly `size`.
    GlobalSize,     ///< The global size is exactly `size`.
    EvenGrid,       ///< As RegularRange, but with any global offset.
    PreciseFilters, ///< The hardware filters each of the variant's textures precisely.
    ImageFormat,    ///< The image args[0] has the channel order size[0] and the channel type size[1], as CL_*
                    ///< values.
  };
  Kind kind = Kind::Unknown;
  std::vector<std::uint32_t> args;
  std::uint64_t value = 0;
  Size3 size{};

  bool operator==(const Condition &) const = default;
};

/// As the manifest spells them, in the order of Condition::Kind.
inline constexpr std::string_view conditionNames[] = {
    "unknown",   "regularRange",   "noOffset",     "argEquals",      "disjoint",
    "aligned",   "maxBufferBytes", "minWorkItems", "minGlobalSize",  "maxGlobalSize",
    "localSize", "globalSize",     "evenGrid",     "preciseFilters", "imageFormat"};

} // namespace clptx::manifest
