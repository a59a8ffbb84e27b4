#pragma once

#include <clptx/error.hpp>

#include <concepts>
#include <cstdint>

namespace clptx {

/// Up to three sizes or coordinates, written {x}, {x, y} or {x, y, z} with any integer types.
class Extent {
public:
  constexpr Extent() = default;
  template <std::integral... Sizes>
    requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3)
  constexpr Extent(Sizes... sizes) : sizes_{checked(sizes)...}, dimensions_(sizeof...(Sizes)) {}

  constexpr unsigned dimensions() const { return dimensions_; }
  /// Zero beyond dimensions().
  constexpr std::uint64_t operator[](unsigned dimension) const { return sizes_[dimension]; }
  constexpr bool operator==(const Extent &) const = default;

private:
  template <class Size> static constexpr std::uint64_t checked(Size size) {
    if constexpr (std::signed_integral<Size>)
      if (size < 0)
        failNegative(size);
    return static_cast<std::uint64_t>(size);
  }
  [[noreturn]] static void failNegative(long long size) {
    throw Error(Error::Code::InvalidRange, "a size or offset is negative: " + std::to_string(size));
  }

  std::uint64_t sizes_[3] = {};
  unsigned dimensions_ = 0;
};

/// OpenCL's NDRange.
struct Range {
  Extent global{};
  /// It need not divide `global`. Left out, the runtime picks one.
  Extent local{};
  Extent offset{};
};

} // namespace clptx
