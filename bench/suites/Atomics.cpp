// Additions to one address by a compare-and-swap loop. The CUDA twin calls atomicAdd.
#include "Workload.h"

#include <numeric>

namespace clptx::bench {
namespace {

template <class T> Workload swapLoop(int count, const std::string &type) {
  // Small whole numbers sum exactly in any order.
  const std::vector<int> whole = randomNumbers<int>(count, 16);
  std::vector<T> values(whole.begin(), whole.end());
  for (T &number : values)
    number += 1;
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return {.source = "examples/atomic_sum/swap_loop.cl",
          .kernel = "swap_loop_" + type,
          .operands = {buffer(values), buffer(std::vector<T>(1))},
          .global = {count},
          .expectation = expect<T>(1, [=](std::size_t) { return sum; }),
          .twin = "examples/atomic_sum/atomic_sum.cu"};
}

template <class T> void measureBoth(Bench &bench, const std::string &type) {
  // The first multiple of 256 over 100,000.
  const int count = bench.quick ? 512 : 100'096;
  measureAndReport(bench, "swap loop, " + type, [&] { return swapLoop<T>(count, type); });
  measureAndReport(bench, "swap loop, " + type + ", relaxed maths", [&] {
    Workload workload = swapLoop<T>(count, type);
    workload.openClOptions = {"-cl-fast-relaxed-math"};
    return workload;
  });
}

void run(Bench &bench) {
  measureBoth<float>(bench, "float");
  measureBoth<double>(bench, "double");
}

const Suite suite(40, "atomics", run);

} // namespace
} // namespace clptx::bench
