#include "runtime/core/queue/Stream.h"

#include "runtime/core/device/PrintfMonitor.h"
#include "runtime/core/queue/Event.h"
#include "runtime/core/queue/Waiting.h"

#include <thread>

namespace clptx::core {
namespace {

/// A larger grid runs for so long that its start costs nothing.
constexpr std::uint64_t maxGatheredBlocks = 16384;
/// Markers fill no batch, but must not keep it waiting for ever.
constexpr std::size_t maxCommandsInBatch = 4 * Batch::capacity;

cuda::Stream createStream(Device &device) {
  const Device::Scope scope(device);
  cuda::Stream handle = nullptr;
  device.check(device.driver().cuStreamCreate(&handle, cuda::streamNonBlocking), "create a stream");
  return handle;
}

} // namespace

Stream::Stream(Device &device, Batching batching)
    : device_(device), handle_(createStream(device)), isOwned_(true), batching_(batching),
      batcher_(device, handle_, batching), isShared_(false) {}

Stream::Stream(Device &device, cuda::Stream handle)
    : device_(device), handle_(handle), isOwned_(false), batching_(Batching::Off),
      batcher_(device, handle_, Batching::Off), isShared_(true) {}

Stream::~Stream() {
  device_.observers().busyStreams -= hasKernels_;
  device_.observers().streamsWithEarlyWrites -= hasEarlyWrites_;
  if (isOwned_)
    ignoringErrors([&] {
      const Device::Scope scope(device_);
      batcher_.forgetGraphs();
      device_.driver().cuStreamDestroy(handle_);
    });
}

bool Stream::isGathering() const {
  return !device_.hasFaulted() &&
         (batching_ == Batching::Eager || (batching_ == Batching::On && pace_.isBrisk()));
}

void Stream::beginCommand(const std::shared_ptr<Event> &event) {
  if (device_.observers().streamsWithEarlyWrites != 0) {
    std::unique_lock lock(mutex_);
    const bool isAlone = device_.observers().streamsWithEarlyWrites == hasEarlyWrites_;
    lock.unlock();
    if (!isAlone)
      device_.endEarlyWrites();
  }
  const std::scoped_lock lock(mutex_);
  if (failure_) [[unlikely]]
    std::rethrow_exception(std::exchange(failure_, nullptr));
  if (batching_ != Batching::Off)
    pace_.beginCommand(noteTime());
  if (event && event->timesItsStart())
    batcher_.markStart(event);
}

void Stream::endCommand(const std::shared_ptr<Event> &event) {
  const std::scoped_lock lock(mutex_);
  if (event) {
    ++workCount_;
    batcher_.markEnd(event);
  }
  // An event may complete with the rest of its batch, unless a kernel there could be waiting for the host.
  const bool mayStay = !batcher_.isEmpty() && isGathering() && ++commandsSinceFlush_ < maxCommandsInBatch &&
                       !(event && device_.observers().hostReachesKernels);
  if (!mayStay)
    flushLocked();
  if (std::exchange(usesOwnMemory_, false) && isShared_)
    recordLastUse();
  if (batching_ != Batching::Off)
    pace_.endCommand(noteTime());
}

void Stream::abandonCommand() noexcept {
  ignoringErrors([&] { endCommand(nullptr); });
  const std::scoped_lock lock(mutex_);
  pace_.endCommand(0);
}

void Stream::expectBurst() {
  const std::scoped_lock lock(mutex_);
  pace_.expectBurst();
}

std::uint64_t Stream::noteTime() {
  const std::uint64_t now = nowInNanoseconds();
  lastCommandTime_.store(now, std::memory_order_relaxed);
  return now;
}

void Stream::launch(const GridLaunch &launch) {
  const std::scoped_lock lock(mutex_);
  ++workCount_;
  device_.observers().busyStreams += !std::exchange(hasKernels_, true);
  usesOwnMemory_ |= !launch.usesOnlyBorrowedMemory;
  hasUnmarkedLaunches_ = true;
  if (!launch.isTransfer)
    pace_.noteKernel();
  if (!launch.mayBeGathered || !isGathering() || launch.shape.blockCount() > maxGatheredBlocks) {
    flushLocked();
    batcher_.launchNow(launch);
    return;
  }
  if (batcher_.isFull())
    flushLocked();
  if (!isWatched_)
    runInBackground([this] { watch(); });
  isWatched_ = true;
  batcher_.gather(launch);
  pace_.noteGathered();
}

Interval Stream::time(const std::function<void()> &submit) {
  const auto event = std::make_shared<Event>(device_, Event::Timing::StartAndEnd);
  std::unique_lock lock(mutex_);
  flushLocked();
  batcher_.markStart(event);
  lock.unlock();
  submit();
  lock.lock();
  batcher_.markEnd(event);
  flushLocked();
  return event->records();
}

Stream::Handle Stream::handle() {
  const std::scoped_lock lock(mutex_);
  flushLocked();
  batcher_.prepareForOtherWork();
  usesOwnMemory_ = true;
  return Handle(*this);
}

Stream::Handle::~Handle() {
  const std::scoped_lock lock(stream_.mutex_);
  ++stream_.workCount_;
}

void Stream::noteOtherKernels() {
  const std::scoped_lock lock(mutex_);
  device_.observers().busyStreams += !std::exchange(hasKernels_, true);
}

cuda::Stream Stream::share() {
  stopGathering();
  settleEarlyWrites();
  const std::scoped_lock lock(mutex_);
  batcher_.share();
  if (!isShared_.exchange(true))
    recordLastUse();
  return handle_;
}

bool Stream::isCapturing() const {
  int status = 0;
  device_.check(device_.driver().cuStreamIsCapturing(handle_, &status), "query a stream");
  return status != 0;
}

void Stream::recordLastUse() {
  if (isCapturing())
    return;
  // Whoever holds the last one waits only for the work before it.
  if (lastUse_.use_count() != 1)
    lastUse_ = std::make_shared<DriverEvent>(device_, false);
  lastUse_->record(handle_);
  hasUnmarkedLaunches_ = false;
}

void Stream::markAllLaunches() noexcept {
  const std::scoped_lock lock(mutex_);
  if (isShared_ && hasUnmarkedLaunches_)
    ignoringErrors([&] { recordLastUse(); });
}

// A kernel needs room on the device, which another stream's kernels may be taking for good. The driver's
// copies need none.
bool Stream::wantsTransferKernels() {
  const std::scoped_lock lock(mutex_);
  return isGathering() && !device_.observers().hostReachesKernels &&
         (batching_ == Batching::Eager ||
          (pace_.launchesKernels() && device_.observers().busyStreams == hasKernels_));
}

bool Stream::allowsEarlyWrite() {
  const std::scoped_lock lock(mutex_);
  return quietCount_ == workCount_ && !device_.observers().forbidsEarlyWrites &&
         (batching_ == Batching::Eager || pace_.isInRoundTrips());
}

void Stream::noteEarlyWrite() {
  std::unique_lock lock(mutex_);
  quietCount_ = workCount_;
  device_.observers().streamsWithEarlyWrites += !std::exchange(hasEarlyWrites_, true);
  lock.unlock();
  // Another thread may have ended them meanwhile.
  if (device_.observers().forbidsEarlyWrites)
    wait();
}

void Stream::settleEarlyWrites() {
  if (const std::scoped_lock lock(mutex_); !hasEarlyWrites_)
    return;
  wait();
  const std::scoped_lock lock(mutex_);
  device_.observers().streamsWithEarlyWrites -= std::exchange(hasEarlyWrites_, false);
}

// The commands that a failure takes with it have long returned, so the next command or wait reports it too.
void Stream::flushLocked() {
  const bool hadSteps = !batcher_.isEmpty();
  commandsSinceFlush_ = 0;
  try {
    if (batcher_.flush())
      pace_.pause();
  } catch (...) {
    if (hadSteps && !failure_)
      failure_ = std::current_exception();
    throw;
  }
}

void Stream::flushKeepingFailure() noexcept {
  ignoringErrors([&] { flushLocked(); });
}

void Stream::flush() noexcept {
  const std::scoped_lock lock(mutex_);
  flushKeepingFailure();
}

void Stream::watch() {
  using namespace std::chrono_literals;
  constexpr std::uint64_t stall = 20'000, lull = 2'000'000;
  const auto quietFor = [&] {
    const std::uint64_t last = lastCommandTime_.load(std::memory_order_relaxed);
    return nowInNanoseconds() - last;
  };
  for (;;) {
    std::this_thread::sleep_for(20us);
    std::unique_lock lock(mutex_, std::defer_lock);
    if (quietFor() < stall || !lock.try_lock())
      continue;
    if (!batcher_.isEmpty() && !pace_.isInCommand() && quietFor() >= stall)
      ignoringErrors([&] {
        const Device::Scope scope(device_);
        pace_.noteStall();
        flushLocked();
      });
    if (batching_ == Batching::Off || (batcher_.isEmpty() && quietFor() > lull)) {
      isWatched_ = false;
      watchChanged_.notify_all();
      return;
    }
  }
}

void Stream::stopGathering() noexcept {
  std::unique_lock lock(mutex_);
  batching_ = Batching::Off;
  if (!batcher_.isEmpty())
    ignoringErrors([&] {
      const Device::Scope scope(device_);
      flushLocked();
    });
  watchChanged_.wait(lock, [&] { return !isWatched_; });
}

bool Stream::queryIdle() const {
  const cuda::Result result = device_.driver().cuStreamQuery(handle_);
  if (result == cuda::Result::NotReady)
    return false;
  device_.check(result, "wait for the device");
  return true;
}

bool Stream::isIdle() {
  if (const std::scoped_lock lock(mutex_); !batcher_.isEmpty())
    return false;
  return queryIdle();
}

void Stream::noteEventWait(std::uint64_t start, std::uint64_t flushed) {
  const std::scoped_lock lock(mutex_);
  pace_.noteWait(start, nowInNanoseconds() - flushed);
}

void Stream::wait(const std::atomic<std::uint32_t> *signal) {
  const std::uint64_t start = nowInNanoseconds(), launchesBefore = log_.count();
  std::unique_lock lock(mutex_);
  const std::uint64_t recordsBefore = batcher_.recordCount();
  flushKeepingFailure();
  // The batch's events may come after the signal, and must be complete when this returns.
  if (batcher_.recordCount() != recordsBefore)
    signal = nullptr;
  if (failure_)
    std::rethrow_exception(std::exchange(failure_, nullptr));
  const std::uint64_t awaitedCount = workCount_, flushed = nowInNanoseconds();
  if (awaitedCount == finishedCount_ && !isShared_ && !device_.hasFaulted())
    return;
  lock.unlock();

  // A query takes over a microsecond, but only a query tells of a fault.
  constexpr std::uint64_t signalTime = 30'000;
  waitUntil([&] {
    return signal && (*signal != 0 || nowInNanoseconds() < flushed + signalTime) ? *signal != 0 : queryIdle();
  });
  log_.noteFinished(launchesBefore);

  lock.lock();
  pace_.noteWait(start, nowInNanoseconds() - flushed);
  finishedCount_ = std::max(finishedCount_, awaitedCount);
  quietCount_ = std::max(quietCount_, awaitedCount);
  if (awaitedCount == workCount_) {
    device_.observers().busyStreams -= std::exchange(hasKernels_, false);
    device_.observers().streamsWithEarlyWrites -= std::exchange(hasEarlyWrites_, false);
  }
  lock.unlock();
  // Only a synchronisation delivers printf's output.
  if (device_.prints()) {
    device_.check(device_.driver().cuStreamSynchronize(handle_), "wait for the device");
    device_.printing().deliver();
  }
}

void Stream::settle() noexcept {
  if (const std::shared_ptr<const DriverEvent> end = markUnfinishedWork())
    end->settle();
}

std::shared_ptr<const DriverEvent> Stream::markUnfinishedWork() noexcept {
  std::unique_lock lock(mutex_);
  if (isShared_)
    return lastUse_;
  flushKeepingFailure();
  if (workCount_ == finishedCount_)
    return nullptr;
  try {
    // Only a wait for an event delivers printf's output.
    if (!device_.prints() && queryIdle())
      return nullptr;
    auto end = std::make_shared<DriverEvent>(device_, false);
    end->record(handle_);
    return end;
  } catch (const std::exception &) {
    device_.driver().cuStreamSynchronize(handle_);
    return nullptr;
  }
}

void Stream::forget(cuda::Module module) {
  const std::scoped_lock lock(mutex_);
  flushKeepingFailure();
  batcher_.forget(module);
}

} // namespace clptx::core
