// A fault ruins the context, so each runs in a process of its own.
#include "support/TestSupport.h"

#include <cstdlib>
#include <iostream>

namespace clptx::test {
namespace {

/// Prints the error that `action` leads to, if the next call repeats it, and then releases everything.
template <class Action> [[noreturn]] void report(Action action) {
  {
    const Program program = compile(R"(kernel void poke(global int *unused, global int *data, long at) {
      if (get_global_id(0) == 1005 && get_global_id(1) == 3) data[at] = 1;
    }
    kernel void race(local int *unused, local int *tile, global int *out) {
      tile[1] = get_local_id(0);
      barrier(CLK_LOCAL_MEM_FENCE);
      *out = tile[1];
    })",
                                    {"-g"});
    const auto data = device().allocate<int>(100);
    const std::string error = errorOf([&] {
      action(program, data);
      device().queue().finish();
    });
    if (errorOf([&] { data.download(); }) == error)
      std::cerr << error;
  }
  std::exit(0);
}

TEST(FaultDeathTest, TheErrorNamesTheLaunchAndSaysToRestart) {
  const char *expected =
      device().isSimulator()
          ? ":2:[0-9]+: poke: out of bounds: work-item \\(1005, 3\\) writes 4 bytes at offset 400 of "
            "argument 1 "
            "\\('data'\\), which has 400 bytes.*process restarts"
          : "poke \\(global size 7 x 4\\) faulted: an illegal memory access.*process restarts";
  EXPECT_EXIT(report([](const Program &program, const Buffer<int> &data) {
                program.kernel("poke").launch({{7, 4}, {4, 2}, {1000, 0}}, nullptr, data,
                                              device().isSimulator() ? 100L : 1L << 38);
              }),
              testing::ExitedWithCode(0), expected);
}

TEST(FaultDeathTest, ARaceNamesTheLocalArgumentAndBothWorkItems) {
  if (!device().isSimulator())
    GTEST_SKIP() << "only the simulator finds races";
  EXPECT_EXIT(report([](const Program &program, const Buffer<int> &data) {
                program.kernel("race").launch({{2}, {2}}, LocalMemory{20}, LocalMemory{8}, data);
              }),
              testing::ExitedWithCode(0),
              "race: data race in local memory: work-item [01] writes 4 bytes at offset 4 of argument 1 "
              "\\('tile'\\), and "
              "work-item [01] writes");
}

} // namespace
} // namespace clptx::test
