#include "core/Stream.h"

#include "core/EventPool.h"

#include <cstdio>

namespace clptx::core {

Stream::Stream(Device &device) : device_(device) {
  const Device::Scope scope(device);
  device.check(device.driver().cuStreamCreate(&handle_, cuda::streamNonBlocking), "create a stream");
}

Stream::~Stream() {
  if (isOwned_)
    ignoringErrors([&] {
      const Device::Scope scope(device_);
      device_.driver().cuStreamDestroy(handle_);
    });
}

bool Stream::isIdle() const {
  const cuda::Result result = device_.driver().cuStreamQuery(handle_);
  if (result == cuda::Result::NotReady)
    return false;
  device_.check(result, "wait for the device");
  return true;
}

void Stream::wait() {
  std::unique_lock lock(logMutex_);
  const std::uint64_t launchesBefore = launchCount_;
  lock.unlock();

  // Only a synchronisation delivers printf's output.
  const bool finished = !device_.driver().isSimulator() && pollBriefly([&] { return isIdle(); });
  if (!finished || device_.prints()) {
    const DriverEvent end(device_, false);
    end.record(handle_);
    end.sleepUntilComplete();
  }

  lock.lock();
  finishedCount_ = std::max(finishedCount_, launchesBefore);
}

void Stream::settle() noexcept {
  try {
    if (isIdle() && !device_.prints())
      return;
    const DriverEvent end(device_, false);
    end.record(handle_);
    end.wait();
  } catch (const std::exception &) {
    device_.driver().cuStreamSynchronize(handle_);
  }
}

std::uint64_t Stream::listUnfinished(std::vector<Launch> &launches) {
  const std::scoped_lock lock(logMutex_);
  const std::uint64_t unfinished = launchCount_ - finishedCount_;
  for (std::uint64_t age = std::min<std::uint64_t>(unfinished, log_.size()); age > 0; --age)
    launches.push_back(log_[(launchCount_ - age) % log_.size()]);
  return unfinished;
}

} // namespace clptx::core
