// The examples' programs and the benchmark check their own results, and fail if those are wrong.
#include "support/TestSupport.h"

#include <algorithm>

namespace clptx::test {
namespace {

TEST(Demo, FiltersTheTestCardAndThenAGivenPicture) {
  const std::string demo = sharedFile("clptx/examples/convolution/demo");
  const TemporaryFolder folder;
  const RunResult card = run({demo}, folder.path());
  ASSERT_EQ(card.status, 0) << card.err;
  EXPECT_TRUE(
      contains(card.out, device().isSimulator() ? "Simulated on the CPU" : "Ran on " + device().name()));
  const std::string first = readFile(folder / "demo.png");
  EXPECT_TRUE(first.starts_with("\x89PNG"));

  EXPECT_TRUE(contains(run({demo, "demo.png"}, folder.path()).err, "would be overwritten"));
  ASSERT_EQ(run({demo, "demo.png", "twice.png"}, folder.path()).status, 0);
  EXPECT_EQ(readFile(folder / "demo.png"), first);
  EXPECT_NE(readFile(folder / "twice.png"), first);
}

TEST(AtomicSum, SumsInFourWays) {
  const RunResult result = run({prefixFile("bin/clptx-example-atomic_sum")});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(std::ranges::count(result.out, '\n'), 6) << result.out;
}

TEST(Benchmark, EveryOutputIsRightAtSmallSizes) {
  const TemporaryFolder folder;
  const RunResult result = run({prefixFile("bin/clptx-bench"), "--quick", "--json", folder / "results.json"});
  ASSERT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_TRUE(contains(readFile(folder / "results.json"), "convolution 7x7, static_for"));
}

TEST(Benchmark, TheManualsChartIsDrawnFromItsResults) {
  const RunResult result =
      run({prefixFile("bin/clptx-bench"), "--chart", sharedFile("test/manual/results.json")});
  EXPECT_TRUE(result.out == readFile(sharedFile("test/manual/speed.svg"))) << result.err;
}

} // namespace
} // namespace clptx::test
