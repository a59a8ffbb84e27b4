// Writes random kernels that are free of races and of undefined behaviour.
#pragma once

#include <string>

namespace clptx::test {

/// Every kernel takes (a, b, out, same, marks, totals, w, h, n, scale).
/// A work-item's place is (z * h + y) * w + x, or (z * w + x) * h + y. It may read `a` and `b` anywhere from
/// its place up to `margin` rows further, and touches only its own `slots` elements of the next three. So
/// `same` may be `out`. `totals` takes atomic additions of small whole numbers.
struct GeneratedKernel {
  static constexpr int margin = 16;
  static constexpr int slots = 4;

  std::string name;
  std::string source;
  unsigned dimensions = 1;
};

/// What every file of such kernels must start with. It is OpenCL C 3.0.
extern const char *const generatedPreamble;

GeneratedKernel generateKernel(unsigned seed);

} // namespace clptx::test
