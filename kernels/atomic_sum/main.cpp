// Sums floats and doubles in four ways, checks each sum, and prints a table of times.
#include "atomic_ref.clptx.hpp"
#include "fetch_add.clptx.hpp"
#include "swap_loop.clptx.hpp"
#include "two_stage.clptx.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace {

constexpr int count = 100'096;
constexpr int groupSize = 256;
constexpr int groups = 128;

/// The numbers of one type, and room for their sum.
template <class T> class Numbers {
public:
  explicit Numbers(const clptx::Device &device)
      : values(device.upload(wholeNumbers())), partial(device.allocate<T>(groups)),
        sum(device.allocate<T>(1)), queue_(device.queue()) {}

  /// The least of a few runs, each of which must give the right sum.
  template <class Launch> double microseconds(const Launch &launch) const {
    const std::vector<T> host = wholeNumbers();
    const T expected = std::accumulate(host.begin(), host.end(), T{0});
    double least = 1e30;
    for (int turn = 0; turn < 5; ++turn) {
      queue_.fill(sum, 0);
      const clptx::Event start = queue_.mark();
      launch();
      least = std::min(least, 1e6 * queue_.mark().secondsSince(start));
      if (const T got = sum.download()[0]; got != expected)
        throw std::runtime_error("the sum is " + std::to_string(got) + ", not " + std::to_string(expected));
    }
    return least;
  }

  const clptx::Buffer<T> values, partial, sum;

private:
  /// These sum exactly in any order.
  static std::vector<T> wholeNumbers() {
    std::vector<T> numbers(count);
    for (int i = 0; i < count; ++i)
      numbers[i] = T(1 + i % 13);
    return numbers;
  }

  clptx::Queue queue_;
};

} // namespace

int main() try {
  const auto device = clptx::Device::fromEnvironment("auto");
  const swap_loop_kernels::Module swapLoop(device);
  const fetch_add_kernels::Module fetchAdd(device);
  const atomic_ref_kernels::Module atomicRef(device);
  const two_stage_kernels::Module twoStage(device);
  const Numbers<float> f(device);
  const Numbers<double> d(device);
  const clptx::Range all{.global = {count}};
  const clptx::Range first{.global = {groups * groupSize}, .local = {groupSize}};
  const clptx::Range second{.global = {groupSize}, .local = {groupSize}};

  std::printf("Microseconds to sum %d numbers %s\n%-24s %10s %10s\n", count,
              (device.isSimulator() ? "simulated on the CPU" : "on " + device.name()).c_str(), "", "float",
              "double");
  const auto row = [&](const char *way, const auto &floats, const auto &doubles) {
    std::printf("%-24s %10.1f %10.1f\n", way, f.microseconds(floats), d.microseconds(doubles));
  };
  row(
      "compare-and-swap loop", [&] { swapLoop.swap_loop_float(all, f.values, f.sum); },
      [&] { swapLoop.swap_loop_double(all, d.values, d.sum); });
  row(
      "atomic_fetch_add", [&] { fetchAdd.fetch_add_float(all, f.values, f.sum); },
      [&] { fetchAdd.fetch_add_double(all, d.values, d.sum); });
  row(
      "atomic_ref", [&] { atomicRef.atomic_ref_float(all, f.values, f.sum); },
      [&] { atomicRef.atomic_ref_double(all, d.values, d.sum); });
  row(
      "two-stage reduction",
      [&] {
        twoStage.two_stage_float(first, f.values, count, f.partial);
        twoStage.two_stage_float(second, f.partial, groups, f.sum);
      },
      [&] {
        twoStage.two_stage_double(first, d.values, count, d.partial);
        twoStage.two_stage_double(second, d.partial, groups, d.sum);
      });
} catch (const std::exception &error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
