// A CUDA stream, with a short memory of its launches so that a fault can be traced to one of them.
#pragma once

#include "core/Device.h"

#include <array>

namespace clptx::core {

class Stream {
public:
  struct Launch {
    /// Lasts as long as the device.
    const std::string *kernel;
    Size3 global;
    unsigned dimensions;
  };

  explicit Stream(Device &device);
  /// `handle` stays its owner's.
  Stream(Device &device, cuda::Stream handle) : device_(device), handle_(handle), isOwned_(false) {}
  Stream(const Stream &) = delete;
  ~Stream();

  cuda::Stream handle() const { return handle_; }

  // These need a Device::Scope.
  bool isIdle() const;
  /// Polls for a while, then sleeps.
  void wait();
  /// Like wait(), for a destructor: it does not throw, and does not poll for work that comes after the call.
  void settle() noexcept;

  void noteLaunch(const Launch &launch) {
    const std::scoped_lock lock(logMutex_);
    log_[launchCount_++ % log_.size()] = launch;
  }
  /// Appends the latest launches that are not known to have finished, and returns how many there are in all.
  std::uint64_t listUnfinished(std::vector<Launch> &launches);

private:
  Device &device_;
  cuda::Stream handle_ = nullptr;
  bool isOwned_ = true;

  std::mutex logMutex_;
  std::array<Launch, 8> log_{};
  std::uint64_t launchCount_ = 0, finishedCount_ = 0;
};

} // namespace clptx::core
