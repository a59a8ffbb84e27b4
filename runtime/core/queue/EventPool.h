// CUDA events, reused because making one costs more than a launch. Use them inside a Device::Scope.
#pragma once

#include "runtime/core/device/Device.h"

namespace clptx::core {

class DriverEvent {
public:
  DriverEvent() = default;
  DriverEvent(Device &device, bool timed);
  DriverEvent(DriverEvent &&other) noexcept { *this = std::move(other); }
  DriverEvent &operator=(DriverEvent &&other) noexcept;
  ~DriverEvent();

  explicit operator bool() const { return handle_ != nullptr; }
  cuda::Event handle() const { return handle_; }
  bool isTimed() const { return timed_; }

  void record(cuda::Stream stream) const;
  bool isComplete() const;
  void wait() const;
  /// Like wait(), for a destructor.
  void settle() const noexcept;
  /// Both must be timed and complete.
  double secondsSince(const DriverEvent &start) const;

private:
  Device *device_ = nullptr;
  EventPool *pool_ = nullptr;
  cuda::Event handle_ = nullptr;
  bool timed_ = false;
};

/// The timed events around some work.
struct Interval {
  std::shared_ptr<const DriverEvent> start, end;
};

class EventPool {
public:
  explicit EventPool(Device &device) : device_(device) {}
  ~EventPool();

  cuda::Event take(bool timed);
  void giveBack(cuda::Event event, bool timed) noexcept;

  /// When a complete, timed event happened, on the clock of nowInNanoseconds().
  std::uint64_t hostTimeOf(const DriverEvent &event);

private:
  void calibrate();

  Device &device_;
  std::mutex poolMutex_;
  std::vector<cuda::Event> spare_[2];

  std::mutex clockMutex_;
  cuda::Stream clockStream_ = nullptr;
  /// An event whose host time is known.
  DriverEvent anchor_;
  std::uint64_t anchorTime_ = 0;
};

} // namespace clptx::core
