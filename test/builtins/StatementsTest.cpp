// The built-ins that are called for their effects: loads and stores, copies, atomics and printf.
#include "support/CheckedKernels.h"
#include "support/TestSupport.h"

#include <algorithm>
#include <sstream>

namespace clptx::test {
namespace {

TEST(Memory, IsMovedRightly) { runCheckedKernels("builtins/memory.clcpp"); }
TEST(Memory, IsMovedRightlyBeforeSm80) {
  runCheckedKernels("builtins/memory.clcpp", {"--arch=sm_75", "-DBRIEF"});
}
TEST(Memory, IsMovedRightlyUnoptimised) { runCheckedKernels("builtins/memory.clcpp", {"-O0", "-DBRIEF"}); }
TEST(Atomics, GiveTheirValues) { runCheckedKernels("builtins/atomics.clcpp"); }
TEST(Atomics, GiveTheirValuesUnoptimised) { runCheckedKernels("builtins/atomics.clcpp", {"-O0"}); }

TEST(Programs, GiveTheirValues) {
  for (const char *const option : {"-O3", "-O0", "-g", "--arch=sm_75"})
    runCheckedKernels("builtins/programs.cl", {"-cl-std=CL3.0", option});
}

std::string printedBy(const std::string &body, const Range &range = {{1}}) {
  const Program program = compile(
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(int zero) {" + body + "}", {"-w"});
  testing::internal::CaptureStdout();
  program.kernel("k").launch(range, 0);
  device().queue().finish();
  return testing::internal::GetCapturedStdout();
}

TEST(Printf, FormatsAsTheSpecificationSays) {
  const std::pair<const char *, const char *> lines[] = {
      {R"("%d %i %u|%5d|%-5d|%05d|%+d|% d|%.3d", zero - 1, 2, -1, 3, 4, 5, 6, 7, 8)",
       "-1 2 4294967295|    3|4    |00005|+6| 7|008"},
      {R"("%x %#X %o %#o %c%%", 255, 255, 8, 8, 'A' + zero)", "ff 0XFF 10 010 A%"},
      {R"("%hhd %hhu %hd %hx", 255 + zero, -1, 65535, -1)", "-1 255 -1 ffff"},
      {R"("%ld %lu %lx", LONG_MIN + zero, ULONG_MAX, 1L << 40)",
       "-9223372036854775808 18446744073709551615 10000000000"},
      {R"("%f %.2f %8.1f %e %G %g", 1.5f + zero, 2.0, -3.25f, 1234.5f, 1e-10, 100000.0f)",
       "1.500000 2.00     -3.2 1.234500e+03 1E-10 100000"},
      {R"("%a %f %F %.1f", 1.5 + zero, INFINITY, -INFINITY, (half)0.5f)", "0x1.8p+0 inf -INF 0.5"},
      {R"("%s|%6s|%-4s|%.2s|%s", "one", "two", "3", "four", zero ? "a" : "b")", "one|   two|3   |fo|b"},
      {R"("%v4hhd %#v2hhx", (char4)(-1, 2, 3, zero), (uchar2)(250, 251))", "-1,2,3,0 0xfa,0xfb"},
      {R"("%v3hd %3v2hlu %v2ld", (short3)(-7), (uint2)(1, 22), (long2)(LONG_MAX, zero))",
       "-7,-7,-7   1, 22 9223372036854775807,0"},
      {R"("%2.2v4hlf %v2lg %.1v2hf", (float4)(1, 2, 3, 4), (double2)(0.5, zero), (half2)(1, 2))",
       "1.00,2.00,3.00,4.00 0.5,0 1.0,2.0"},
      {R"("%v16hhu %v16hhu %v8hhu", (uchar16)1, (uchar16)2, (uchar8)3)",
       "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1 2,2,2,2,2,2,2,2,2,2,2,2,2,2,2,2 3,3,3,3,3,3,3,3"},
      {R"(zero ? "%d" : "<%d>", 4)", "<4>"},
      {R"("%d", printf("%d and %d give ", 1, 2))", "1 and 2 give 0"},
  };
  std::string body, expected;
  for (const auto &[arguments, text] : lines) {
    body += std::string("printf(") + arguments + "); printf(\"\\n\");\n";
    expected += std::string(text) + "\n";
  }
  EXPECT_EQ(printedBy(body), expected);
}

TEST(Printf, KeepsLinesWhole) {
  std::istringstream printed(printedBy(
      R"(int i = get_global_id(0); printf("%03d %v2hld %s\n", i, (int2)i, "end");)", {{200}, {50}}));
  std::vector<std::string> lines;
  for (std::string line; std::getline(printed, line);)
    lines.push_back(line);
  std::ranges::sort(lines);
  ASSERT_EQ(lines.size(), 200U);
  for (int i = 0; i < 200; ++i)
    EXPECT_EQ(lines[i], std::to_string(1000 + i).substr(1) + " " + std::to_string(i) + "," +
                            std::to_string(i) + " end");
}

} // namespace
} // namespace clptx::test
