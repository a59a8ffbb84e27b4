// Kernels that lean on the built-in library.
#include "Workload.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clptx::bench {
namespace {

using std::size_t;

Workload maths(bool quick) {
  const int n = quick ? 1024 : 1 << 24;
  const std::vector<float> in = randomNumbers<float>(n, 3);
  const auto result = [=](size_t i) {
    const double x = in[i];
    double sum = 0;
    for (int k = 1; k <= 4; ++k)
      sum += std::sin(k * x) * std::exp(-x / k) + std::log(k + x) * std::pow(1 + x, 0.3 * k) +
             std::atan2(x, k) / std::sqrt(k + x) + std::erf(x * k);
    return sum;
  };
  return {"",      "bench/physics.cl",
          "maths", {buffer(in), buffer(std::vector<float>(n))},
          {n},     expect<float>(1, result, 1e-5)};
}

Workload tableFilter(bool quick) {
  const int n = quick ? 1024 : 1 << 24;
  const int count = 63;
  const std::vector<float> in = randomNumbers<float>(n + count, 1);
  const std::vector<float> taps = randomNumbers<float>(count, 1, 2);
  const auto result = [=](size_t i) {
    return std::inner_product(taps.begin(), taps.end(), in.begin() + i, 0.0);
  };
  return {"",
          "bench/physics.cl",
          "table_filter",
          {buffer(in), buffer(taps), value(count), buffer(std::vector<float>(n))},
          {n},
          expect<float>(3, result, 1e-5)};
}

Workload resize(bool quick) {
  const int from = quick ? 48 : 3072;
  const int to = quick ? 64 : 4096;
  const std::vector<std::uint8_t> in = randomNumbers<std::uint8_t>(size_t(from) * from * 4, 256);
  const auto channel = [=](size_t i) {
    const double x = (static_cast<double>(i / 4 % to) + 0.5) * from / to - 0.5;
    const size_t row = i / 4 / to;
    const double y = (static_cast<double>(row) + 0.5) * from / to - 0.5;
    double sum = 0;
    for (const double v : {std::floor(y), std::floor(y) + 1})
      for (const double u : {std::floor(x), std::floor(x) + 1})
        sum += (1 - std::abs(x - u)) * (1 - std::abs(y - v)) *
               in[(std::clamp<int>(v, 0, from - 1) * size_t(from) + std::clamp<int>(u, 0, from - 1)) * 4 +
                  i % 4];
    return sum;
  };
  // The texture unit's weights have 8 bits.
  return {.source = "bench/images.cl",
          .kernel = "resize",
          .operands = {{Operand::Kind::Picture, buffer(in).bytes, size_t(from)},
                       {Operand::Kind::Picture, Bytes(size_t(to) * to * 4), size_t(to)}},
          .global = {to, to},
          .expectation = expect<std::uint8_t>(1, channel, 0, 2.5),
          .runsAsCuda = false};
}

Workload imageFilter(bool quick) {
  const int side = quick ? 32 : 4096;
  const std::vector<std::uint8_t> in = randomNumbers<std::uint8_t>(size_t(side) * side * 4, 256);
  const auto channel = [=](size_t i) {
    const int x = static_cast<int>(i / 4 % side), y = static_cast<int>(i / 4 / side);
    double sum = 0;
    for (int v = y - 2; v <= y + 2; ++v)
      for (int u = x - 2; u <= x + 2; ++u)
        sum += in[(std::clamp(v, 0, side - 1) * size_t(side) + std::clamp(u, 0, side - 1)) * 4 + i % 4];
    return sum / 25;
  };
  return {.source = "bench/images.cl",
          .kernel = "box_filter",
          .operands = {{Operand::Kind::Picture, buffer(in).bytes, size_t(side)},
                       {Operand::Kind::Picture, Bytes(in.size()), size_t(side)}},
          .global = {side, side},
          .expectation = expect<std::uint8_t>(1, channel, 0, 1.01),
          .runsAsCuda = false};
}

Workload beyondNvidiaOpenCl(Workload workload) {
  workload.source = "bench/extensions.cl";
  workload.twin = "bench/extensions.cu";
  workload.runsOnNvidiaOpenCl = false;
  return workload;
}

Workload rowSums(bool quick) {
  const int rows = quick ? 32 : 1 << 19;
  const int width = 128;
  const std::vector<float> in = randomNumbers<float>(size_t(rows) * width, 1);
  const auto sum = [=](size_t row) {
    return std::accumulate(&in[row * width], &in[row * width] + width, 0.0);
  };
  return beyondNvidiaOpenCl({"",
                             "",
                             "row_sums",
                             {buffer(in), buffer(std::vector<float>(rows)), value(width)},
                             {rows * 32},
                             expect<float>(1, sum, 1e-5)});
}

Workload halfIterate(bool quick) {
  const int n = quick ? 256 : 1 << 24;
  const std::vector<float> in = randomNumbers<float>(size_t(n) * 2, 1);
  const auto limit = [=](size_t i) { return in[i] / (2 - in[i]); };
  return beyondNvidiaOpenCl({"",
                             "",
                             "half_iterate",
                             {buffer(in), buffer(std::vector<float>(in.size()))},
                             {n},
                             expect<float>(1, limit, 3e-3, 1e-6)});
}

void run(Bench &bench) {
  measureAndReport(bench, "maths", [&] { return maths(bench.quick); });
  measureAndReport(bench, "__constant table filter", [&] { return tableFilter(bench.quick); });
  measureAndReport(bench, "bilinear resize", [&] { return resize(bench.quick); });
  measureAndReport(bench, "5 x 5 image filter", [&] { return imageFilter(bench.quick); });
  measureAndReport(bench, "sub-group reduction", [&] { return rowSums(bench.quick); });
  measureAndReport(bench, "half precision", [&] { return halfIterate(bench.quick); });
}

const Suite suite(50, "language", run);

} // namespace
} // namespace clptx::bench
