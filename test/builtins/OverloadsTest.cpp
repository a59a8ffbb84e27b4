// Calls every overload that Clang declares for our features.
#include "support/TestSupport.h"

#include <filesystem>

namespace clptx::test {
namespace {

class Overloads : public testing::TestWithParam<std::string> {
protected:
  /// Returns the command that compiles the calls.
  std::vector<std::string> writeCalls(int maxWidth, int leastCount) const {
    const RunResult written = run(
        {WRITE_OVERLOAD_CALLS, CLANG_HEADERS, GetParam(), std::to_string(maxWidth), folder_ / "calls.cl"});
    EXPECT_EQ(written.status, 0) << written.err;
    EXPECT_GE(std::stoi(written.out), leastCount);
    return {prefixFile("bin/clptx"), "-cl-std=" + GetParam(), folder_ / "calls.cl", "-o",
            folder_ / "calls.ptx"};
  }

  static void expectSuccess(std::vector<std::string> command, const std::vector<std::string> &more = {}) {
    command.insert(command.end(), more.begin(), more.end());
    const RunResult result = run(command);
    EXPECT_EQ(result.status, 0) << result.err.substr(0, 4000);
  }

  TemporaryFolder folder_;
};

// The compiler refuses a call to an undefined function, so it need not go on to make PTX.
TEST_P(Overloads, AreAllDefined) { expectSuccess(writeCalls(16, 11000), {"-O0", "--emit=llvm"}); }

INSTANTIATE_TEST_SUITE_P(Standards, Overloads, testing::Values("CL1.2", "CL2.0", "CL3.0", "CLC++2021"));

using CompiledOverloads = Overloads;

// The wider vectors are made of these, and take minutes. CLPTX_TEST_SAMPLES asks for them too.
TEST_P(CompiledOverloads, LoadInTheSimulatorAndPassPtxas) {
  const bool isThorough = std::getenv("CLPTX_TEST_SAMPLES") != nullptr;
  const std::vector<std::string> command = writeCalls(isThorough ? 16 : 2, 4000);
  for (const std::string arch : {"sm_75", "sm_90"}) {
    expectSuccess(command, {"--arch=" + arch, "-fno-launch-variants"});
    const Program program = device().load(folder_ / "calls.manifest.json");
    for (const std::string &name : program.kernelNames())
      EXPECT_GT(program.kernel(name).maxWorkGroupSize(), 0U);
    if (!std::filesystem::exists(PTXAS))
      GTEST_SKIP() << "SKIPPED: the built-ins' PTX was not assembled, since ptxas was not found";
    expectSuccess({PTXAS, "-O0", "-arch", arch, folder_ / "calls.ptx", "-o", folder_ / "calls.cubin"});
    if (!isThorough)
      break;
  }
}

INSTANTIATE_TEST_SUITE_P(Standards, CompiledOverloads, testing::Values("CL3.0"));

} // namespace
} // namespace clptx::test
