#include "runtime/core/queue/EventPool.h"

#include "runtime/core/device/PrintfMonitor.h"
#include "runtime/core/queue/Waiting.h"

#include <cmath>

namespace clptx::core {

DriverEvent::DriverEvent(Device &device, bool timed)
    : device_(&device), pool_(&device.events()), handle_(pool_->take(timed)), timed_(timed) {}

DriverEvent &DriverEvent::operator=(DriverEvent &&other) noexcept {
  std::swap(device_, other.device_);
  std::swap(pool_, other.pool_);
  std::swap(handle_, other.handle_);
  std::swap(timed_, other.timed_);
  return *this;
}

DriverEvent::~DriverEvent() {
  if (handle_)
    pool_->giveBack(handle_, timed_);
}

void DriverEvent::record(cuda::Stream stream) const {
  device_->check(device_->driver().cuEventRecord(handle_, stream), "record an event");
}

bool DriverEvent::isComplete() const {
  const cuda::Result result = device_->driver().cuEventQuery(handle_);
  if (result == cuda::Result::NotReady)
    return false;
  device_->check(result, "query an event");
  // Only a synchronisation delivers printf's output.
  if (device_->prints()) {
    device_->check(device_->driver().cuEventSynchronize(handle_), "wait for an event");
    device_->printing().deliver();
  }
  return true;
}

void DriverEvent::wait() const {
  waitUntil([&] { return isComplete(); });
}

void DriverEvent::settle() const noexcept {
  try {
    wait();
  } catch (const std::exception &) {
    device_->driver().cuEventSynchronize(handle_);
  }
}

double DriverEvent::secondsSince(const DriverEvent &start) const {
  float milliseconds = 0;
  device_->check(device_->driver().cuEventElapsedTime(&milliseconds, start.handle_, handle_),
                 "time two events");
  return milliseconds / 1e3;
}

EventPool::~EventPool() {
  anchor_ = {};
  for (const std::vector<cuda::Event> &events : spare_)
    for (const cuda::Event event : events)
      device_.driver().cuEventDestroy(event);
  if (clockStream_)
    device_.driver().cuStreamDestroy(clockStream_);
}

cuda::Event EventPool::take(bool timed) {
  cuda::Event event = nullptr;
  if (const std::scoped_lock lock(poolMutex_); !spare_[timed].empty()) {
    event = spare_[timed].back();
    spare_[timed].pop_back();
    return event;
  }
  device_.check(device_.driver().cuEventCreate(&event, timed ? 0 : cuda::eventDisableTiming),
                "create an event");
  return event;
}

void EventPool::giveBack(cuda::Event event, bool timed) noexcept {
  ignoringErrors([&] {
    const std::scoped_lock lock(poolMutex_);
    spare_[timed].push_back(event);
  });
}

void EventPool::calibrate() {
  if (!clockStream_)
    device_.check(device_.driver().cuStreamCreate(&clockStream_, cuda::streamNonBlocking), "create a stream");
  // The event happens at some time within the round trip, so the shortest trip places it best.
  std::uint64_t shortestTrip = UINT64_MAX;
  for (int attempt = 0; attempt < 4; ++attempt) {
    DriverEvent event(device_, true);
    const std::uint64_t before = nowInNanoseconds();
    event.record(clockStream_);
    event.wait();
    if (const std::uint64_t trip = nowInNanoseconds() - before; trip < shortestTrip) {
      shortestTrip = trip;
      anchor_ = std::move(event);
      anchorTime_ = before + trip / 2;
    }
  }
}

std::uint64_t EventPool::hostTimeOf(const DriverEvent &event) {
  // The driver gives differences as floats, which lose their microseconds over longer times.
  constexpr std::uint64_t anchorLifetime = 250'000'000;
  const std::scoped_lock lock(clockMutex_);
  if (!anchor_ || nowInNanoseconds() - anchorTime_ > anchorLifetime)
    calibrate();
  return anchorTime_ + std::llround(event.secondsSince(anchor_) * 1e9);
}

} // namespace clptx::core
