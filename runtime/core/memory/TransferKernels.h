// Small copies and fills as kernels of the runtime's own. Unlike the driver's, they can join a batch of
// launches.
#pragma once

#include "runtime/core/queue/Stream.h"

namespace clptx::core {

/// Use it inside a Device::Scope.
class TransferKernels {
public:
  static constexpr std::size_t maxPatternBytes = 128, maxReadBytes = 32 << 10,
                               maxBytes = std::size_t{1} << 20;

  explicit TransferKernels(Device &device) : device_(device) {}
  ~TransferKernels();

  /// Loading stalls every thread's launches, so call it when a program is being loaded anyway.
  void load() noexcept;
  bool areLoaded() const { return isLoaded_; }
  /// Whether put() and copy() should be used for the stream's current command.
  bool suit(Stream &stream) const { return isLoaded_ && stream.wantsTransferKernels(); }

  /// Repeats `pattern`, which is copied at once. For a write it is all the data.
  void put(Stream &stream, cuda::DevicePtr to, std::span<const std::byte> pattern, std::size_t bytes) const;
  void copy(Stream &stream, cuda::DevicePtr to, cuda::DevicePtr from, std::size_t bytes,
            cuda::DevicePtr signal = 0) const;
  /// Waits for the bytes. Returns false, having done nothing, if the driver must do it after all.
  bool read(Stream &stream, std::byte *to, cuda::DevicePtr from, std::size_t bytes);

private:
  /// The first call makes it.
  bool hasMailbox();
  void launch(Stream &stream, cuda::Function function, std::uint32_t count,
              std::span<const void *const> parameters, std::span<const std::uint32_t> sizes,
              std::optional<std::span<const MemoryUse>> uses) const;

  Device &device_;
  std::once_flag loading_;
  std::atomic<bool> isLoaded_{false};
  GridOrigin origin_;
  cuda::Function put_ = nullptr, copy_ = nullptr;

  /// Pinned memory that the device writes straight into.
  std::once_flag pinning_;
  bool hasMailbox_ = false;
  std::mutex mailboxMutex_;
  void *mailbox_ = nullptr;
  cuda::DevicePtr mailboxAddress_ = 0;
};

} // namespace clptx::core
