// A kernel with its data, described once so that clptx and its peers run the very same job.
#pragma once

#include "Bench.h"

#include <cstring>
#include <random>

namespace clptx::bench {

using Bytes = std::vector<std::byte>;

struct Operand {
  enum class Kind { Value, Buffer, Picture };

  Kind kind = Kind::Value;
  Bytes bytes{};
  /// A picture is RGBA with 8 bits a channel.
  std::size_t width = 0;

  std::size_t height() const { return bytes.size() / 4 / width; }
};

template <class T> Operand buffer(const std::vector<T> &elements) {
  const std::span bytes = std::as_bytes(std::span(elements));
  return {Operand::Kind::Buffer, {bytes.begin(), bytes.end()}};
}

template <class T> Operand value(T number) {
  return {Operand::Kind::Value, buffer(std::vector{number}).bytes};
}

/// Seeded, and spread evenly from zero up to but not including `limit`.
template <class T> std::vector<T> randomNumbers(std::size_t count, double limit, unsigned seed = 1) {
  std::minstd_rand random(seed);
  std::vector<T> numbers(count);
  for (T &number : numbers)
    number = static_cast<T>(static_cast<double>(random() >> 7) * 0x1p-24 * limit);
  return numbers;
}

/// Says what the output must be after one launch.
struct Expectation {
  std::size_t operand = 0;
  std::size_t elementSize = 0;
  double (*read)(const std::byte *) = nullptr;
  /// Computed on the CPU.
  std::function<double(std::size_t index)> element{};
  double relativeError = 0;
  double absoluteError = 0;
};

template <class T>
Expectation expect(std::size_t operand, std::function<double(std::size_t)> element, double relativeError = 0,
                   double absoluteError = 0) {
  const auto read = [](const std::byte *bytes) {
    T number;
    std::memcpy(&number, bytes, sizeof number);
    return static_cast<double>(number);
  };
  return {operand, sizeof(T), read, std::move(element), relativeError, absoluteError};
}

struct Workload {
  std::string name;
  /// Under share/clptx/.
  std::string source;
  std::string kernel;
  std::vector<Operand> operands;
  Extent global;
  Expectation expectation;
  /// For clptx and its peers alike. Without one, clptx picks its own and each peer gets its best.
  Extent local{};
  /// For every OpenCL compiler, and for clptx alone.
  std::vector<std::string> openClOptions{};
  std::vector<std::string> clptxOptions{};
  /// A CUDA source. Without one, nvcc compiles `source` itself through CudaPort.cuh.
  std::string twin{};
  bool runsAsCuda = true;
  bool runsOnNvidiaOpenCl = true;
};

/// Checks and times clptx and its peers. The row is in microseconds.
Row measure(Bench &bench, const Workload &workload);

/// Makes the workload, which may take long, only if its row is wanted.
void measureAndReport(Bench &bench, const std::string &name, const std::function<Workload()> &make);

} // namespace clptx::bench
