// Copies between ordinary host memory and the device through pinned buffers, on several threads. The driver
// does the same on one thread, whose memcpy is several times slower than the bus.
#pragma once

#include "runtime/core/device/Device.h"

namespace clptx::core {

class Staging {
public:
  /// Below this, waking the threads costs more than they gain.
  static constexpr std::size_t worthwhileBytes = std::size_t{2} << 20;
  /// The driver's own uploads keep up for longer.
  static constexpr std::size_t worthwhileUploadBytes = std::size_t{4} << 20;

  explicit Staging(Device &device);
  ~Staging();

  /// Does in the background what the first copy would otherwise begin with, which takes longer than most
  /// copies. Only for a device that lasts as long as the process.
  void prepareInBackground();
  /// Waits for that, if it has begun.
  void awaitPreparation();
  /// Waits for that, or calls it off.
  void close();

  /// These follow no stream, and return when the copy is complete.
  void upload(cuda::DevicePtr to, const std::byte *from, std::size_t bytes);
  void download(std::byte *to, cuda::DevicePtr from, std::size_t bytes);

private:
  class Lane;
  class Chunks;

  void prepare();
  void run(std::size_t bytes, const std::function<void(Lane &, Chunks &)> &work);

  Device &device_;
  std::mutex mutex_;
  bool isClosed_ = false;
  /// One for all lanes, so that their chunks finish one after another instead of all at once.
  std::unique_ptr<Stream> stream_;
  /// Pinned at once, since each call of the driver for that takes most of a millisecond.
  std::shared_ptr<Allocation> pinned_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

} // namespace clptx::core
