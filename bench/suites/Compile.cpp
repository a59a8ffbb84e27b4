// Whole processes, from source to PTX.
#include "Bench.h"

namespace clptx::bench {
namespace {

ProcessCost typicalCost(const Bench &bench, const std::vector<std::string> &command) {
  std::vector<double> seconds;
  ProcessCost cost;
  for (int turn = 0; turn < (bench.quick ? 1 : 9); ++turn) {
    cost = runProcess(command);
    seconds.push_back(cost.seconds);
  }
  return {median(seconds), cost.peakMegabytes};
}

void run(Bench &bench) {
  const std::string source = prefixFile("share/clptx/examples/convolution/convolution");
  const std::string output = bench.scratch + "/timed.ptx";
  std::vector<Figure> peers;
  if (!bench.nvcc.empty())
    peers.push_back(
        {"nvcc -ptx", 1e3 * typicalCost(bench, {bench.nvcc, "-ptx", source + ".cu", "-o", output}).seconds});

  std::vector<std::string> command{prefixFile("bin/clptx"), source + ".cl", "-o", output};
  const ProcessCost all = typicalCost(bench, command);
  command.insert(command.end(), {"-fno-merge-work-items", "-fno-launch-variants"});
  bench.report.add({"convolution, all variants", "ms", {"clptx", 1e3 * all.seconds}, peers});
  bench.report.add(
      {"convolution, plain and fallback", "ms", {"clptx", 1e3 * typicalCost(bench, command).seconds}, peers});
  bench.report.add({"peak memory", "MB", {"clptx", all.peakMegabytes}});
}

// A child's peak memory starts from this process's, so this runs before any large data is made.
const Suite suite(0, "compile", run);

} // namespace
} // namespace clptx::bench
