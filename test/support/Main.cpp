#include "support/TestSupport.h"

#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv) {
  constexpr int skipped = 77;
  testing::InitGoogleTest(&argc, argv);
  // A forked child would lack the device's threads.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv("CLPTX_DEVICE", "sim", /*replace=*/0);
  setenv("CLPTX_CACHE_MIB", "0", /*replace=*/0);
  try {
    std::fprintf(stderr, "Running on %s\n", clptx::test::device().name().c_str());
  } catch (const clptx::Error &error) {
    const bool lacksGpu = error.code() == clptx::Error::Code::NoDevice &&
                          std::string_view(std::getenv("CLPTX_DEVICE")).starts_with("gpu");
    std::fprintf(stderr, "%s: %s\n", lacksGpu ? "SKIPPED" : "FAILED", error.what());
    return lacksGpu ? skipped : EXIT_FAILURE;
  }
  return RUN_ALL_TESTS();
}
