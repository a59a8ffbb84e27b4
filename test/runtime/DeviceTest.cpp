#include "support/TestSupport.h"

namespace clptx::test {
namespace {

TEST(Device, AWrongSelectorIsRefused) {
  EXPECT_EQ(errorOf([] { Device("cpu"); }), "unknown device 'cpu': expected gpu, gpu:N, sim or auto");
  EXPECT_TRUE(contains(errorOf([] { Device("gpu:99"); }),
                       Device::gpuCount() ? "there is no GPU 99" : "CLPTX_DEVICE=sim"));
  EXPECT_EQ(Device("auto").isSimulator(), Device::gpuCount() == 0);
}

} // namespace
} // namespace clptx::test
