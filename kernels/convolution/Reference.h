// The convolution on the CPU, against which every kernel is checked.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

namespace convolution {

/// Empty on the border, which the kernels leave alone.
inline std::optional<int> referencePixel(std::span<const std::uint8_t> picture, int width, int height,
                                         std::span<const float> weights, int size, int x, int y) {
  const int radius = size / 2;
  if (x < radius || y < radius || x >= width - radius || y >= height - radius)
    return std::nullopt;
  double sum = 0;
  for (int row = 0; row < size; ++row)
    for (int column = 0; column < size; ++column)
      sum += double{weights[row * size + column]} *
             picture[std::size_t(y + row - radius) * width + x + column - radius];
  return static_cast<int>(std::clamp(sum, 0.0, 255.0));
}

} // namespace convolution
