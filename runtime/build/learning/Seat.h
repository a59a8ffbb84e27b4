// Limits how many background compiles run at once, which leaves the program some processors.
#pragma once

#include "runtime/core/Threads.h"

#include <algorithm>
#include <condition_variable>

namespace clptx::core {

class Seat {
public:
  /// Waits for a free one.
  Seat() {
    std::unique_lock lock(shared().mutex);
    shared().freed.wait(lock,
                        [] { return shared().busy < std::max<std::size_t>(usableProcessors() / 2, 1); });
    ++shared().busy;
  }
  Seat(const Seat &) = delete;
  ~Seat() {
    const std::scoped_lock lock(shared().mutex);
    --shared().busy;
    shared().freed.notify_one();
  }

private:
  struct Shared {
    std::mutex mutex;
    std::condition_variable freed;
    std::size_t busy = 0;
  };
  static Shared &shared() {
    static Shared &state = *new Shared;
    return state;
  }
};

} // namespace clptx::core
