#include "Convolution.h"

#include "convolution/Reference.h"

namespace clptx::bench {

Workload convolutionWorkload(int side, int size) {
  const auto picture = std::make_shared<const std::vector<std::uint8_t>>(
      randomNumbers<std::uint8_t>(std::size_t(side) * side, 256));
  const std::vector<float> weights = randomNumbers<float>(size * size, 2.0 / (size * size));
  const auto pixel = [=](std::size_t index) {
    return convolution::referencePixel(*picture, side, side, weights, size, index % side, index / side)
        .value_or(0);
  };
  return {.source = "examples/convolution/convolution.cl",
          .kernel = "convolution_general",
          .operands = {buffer(*picture), value(side), value(side), buffer(weights), value(size),
                       buffer(std::vector<std::uint8_t>(picture->size()))},
          .global = {side, side},
          .expectation = expect<std::uint8_t>(5, pixel, 0, 1),
          .twin = "examples/convolution/convolution.cu"};
}

namespace {

void run(Bench &bench) {
  const int side = bench.quick ? 128 : 8192;
  const std::string specialize = "--specialize=convolution_general:kernel_size=3,5,7";
  for (const int size : {3, 5, 7}) {
    const std::string name = "convolution " + std::to_string(size) + "x" + std::to_string(size);
    if (!bench.wants(name))
      continue;
    Workload workload = convolutionWorkload(side, size);
    workload.name = name;
    const Row general = measure(bench, workload);
    bench.report.add(general);

    // The peers have none of these options, so their figures stand.
    workload.runsAsCuda = false;
    workload.runsOnNvidiaOpenCl = false;
    const auto again = [&](const std::string &how) {
      workload.name = name + ", " + how;
      Row row = measure(bench, workload);
      row.peers = general.peers;
      bench.report.add(row);
    };
    workload.clptxOptions = {"-fno-merge-work-items", "-fno-launch-variants"};
    again("plain entry");
    workload.clptxOptions = {specialize};
    again("specialised");

    workload.clptxOptions = {};
    workload.operands.erase(workload.operands.begin() + 4);
    workload.expectation.operand = 4;
    workload.source = "examples/convolution/convolution.clcpp";
    workload.kernel = "convolution_" + std::to_string(size) + "x" + std::to_string(size);
    again("template recursion");
    workload.source = "examples/convolution/static_for.clcpp";
    workload.clptxOptions = {"--instantiate=" + workload.kernel + "=convolve<" + std::to_string(size) + ">"};
    again("static_for");
  }
}

const Suite suite(10, "convolution", run);

} // namespace
} // namespace clptx::bench
