// Kernels that only move memory, against the rate of a copy on the device.
#include "Workload.h"

namespace clptx::bench {
namespace {

using std::size_t;

constexpr int groupSize = 256;

double copyRate(const Bench &bench, size_t count) {
  const Buffer<float> from = bench.device.upload(randomNumbers<float>(count, 1));
  const Buffer<float> to = bench.device.allocate<float>(count);
  const Queue queue = bench.device.queue();
  return 2e-9 * from.sizeInBytes() / bench.time([&] { queue.copy(to, from); }, [&] { queue.finish(); });
}

Workload saxpy(int count, int local) {
  const std::vector<float> x = randomNumbers<float>(count, 1);
  const std::vector<float> y = randomNumbers<float>(count, 1, 2);
  return {"y += a*x, groups of " + std::to_string(local),
          "bench/streaming.cl",
          "saxpy",
          {value(0.5F), buffer(x), buffer(y)},
          {count},
          expect<float>(
              2, [=](size_t i) { return y[i] + 0.5 * x[i]; }, 1e-6),
          {local}};
}

Workload firstStage(int count, int groups) {
  const std::vector<float> values = randomNumbers<float>(count, 1);
  std::vector<double> sums(groups);
  for (int i = 0; i < count; ++i)
    sums[i / groupSize % groups] += values[i];
  return {"two-stage reduction",
          "examples/atomic_sum/two_stage.cl",
          "two_stage_float",
          {buffer(values), value(count), buffer(std::vector<float>(groups))},
          {groups * groupSize},
          expect<float>(
              2, [=](size_t group) { return sums[group]; }, 1e-5),
          {groupSize}};
}

Row reduction(Bench &bench, int count) {
  const int groups = bench.quick ? 4 : 2048;
  Row row = measure(bench, firstStage(count, groups));
  const Row second = measure(bench, firstStage(groups, 1));
  row.ours.value += second.ours.value;
  for (size_t peer = 0; peer < row.peers.size(); ++peer)
    row.peers[peer].value += second.peers[peer].value;
  return row;
}

void run(Bench &bench) {
  const int count = bench.quick ? 4096 : 1 << 26;
  const double copy = copyRate(bench, count);
  const auto report = [&](Row row, double bytes) {
    row.unit = "GB/s";
    row.higherIsBetter = true;
    row.ours.value = 1e-3 * bytes / row.ours.value;
    for (Figure &peer : row.peers)
      peer.value = 1e-3 * bytes / peer.value;
    row.peers.push_back({"copy", copy});
    bench.report.add(row);
  };
  if (bench.wants("y += a*x"))
    for (const int local : {64, 256})
      report(measure(bench, saxpy(count, local)), 12.0 * count);
  if (bench.wants("two-stage reduction"))
    report(reduction(bench, count), 4.0 * count);
}

const Suite suite(30, "bandwidth", run);

} // namespace
} // namespace clptx::bench
