#include "runtime/core/queue/Waiting.h"

#include <algorithm>
#include <bitset>
#include <chrono>
#include <thread>

namespace clptx::core {

void waitUntil(const std::function<bool()> &isDone) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  if (isDone())
    return;
  // A nap ends up to 80 microseconds late, which is a hundredth of a long wait. A thread that keeps waiting
  // that long never notices it, so it naps sooner.
  constexpr Clock::duration longWait = 8ms;
  thread_local std::bitset<4> wasLong;
  const Clock::duration spin = wasLong[0] ? 200us : wasLong.any() ? 2ms : longWait;
  const Clock::time_point start = Clock::now();
  while (!isDone()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > spin)
      std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 256, 50us, 2ms));
    else if (waited > 50us)
      std::this_thread::yield();
  }
  wasLong <<= 1;
  wasLong[0] = Clock::now() - start > longWait;
}

} // namespace clptx::core
