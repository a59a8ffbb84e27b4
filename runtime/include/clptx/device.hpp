#pragma once

#include <clptx/program.hpp>
#include <clptx/queue.hpp>

namespace clptx {

/// Which kinds of shared virtual memory a device has.
struct Capabilities {
  bool coarseSvm = false;
  bool fineSvm = false;
  bool svmAtomics = false;
  bool systemSvm = false;
};

/// A reference to a GPU, through its primary context, or to the simulator. Copying it is cheap.
class CLPTX_API Device {
public:
  /// The device that CLPTX_DEVICE names, else the first GPU.
  Device() : Device(fromEnvironment("gpu")) {}
  explicit Device(int gpuIndex);
  /// "gpu", "gpu:N", "sim", or "auto" for a GPU if there is one and else the simulator.
  explicit Device(std::string_view selector);
  /// The device that CLPTX_DEVICE names, else the one that `fallback` does.
  static Device fromEnvironment(std::string_view fallback);
  /// Zero without a driver.
  static int gpuCount();

  const std::string &name() const;
  bool isSimulator() const;
  /// Such as 90 for sm_90.
  int computeCapability() const;
  std::size_t totalMemory() const;
  std::size_t freeMemory() const;
  const Capabilities &capabilities() const;

  Program load(const std::string &manifestPath) const;
  /// `modules` holds the bytes of each module that the manifest lists, in its order.
  Program loadFromMemory(std::string_view manifest, std::span<const std::string_view> modules) const;
  /// These run the clptx that was installed with this library, or take its result from the cache.
  Program build(std::string_view source, const BuildOptions &options = {}) const;
  Program buildFile(const std::string &sourcePath, const BuildOptions &options = {}) const;

  /// Its contents are undefined.
  template <class T> Buffer<T> allocate(std::size_t count, BufferOptions options = {}) const {
    return Buffer<T>(allocateBytes(count, sizeof(T), options));
  }
  /// A new buffer with a copy of a contiguous container.
  template <class Host> auto upload(const Host &host, BufferOptions options = {}) const {
    auto buffer = allocate<std::remove_cv_t<detail::ElementOf<const Host>>>(host.size(), options);
    buffer.upload({host.data(), host.size()});
    return buffer;
  }
  /// A buffer that starts with the contents of `host`, and is mapped there. `host` must outlast the mappings.
  template <class T, std::size_t Length>
  Buffer<T> useHost(std::span<T, Length> host, Access access = Access::ReadWrite) const {
    return Buffer<T>(useHostBytes(std::as_writable_bytes(host), access));
  }
  /// A buffer over memory from CUDA, which stays the caller's.
  template <class T> Buffer<T> wrap(std::uint64_t deviceAddress, std::size_t count) const {
    return Buffer<T>(wrapBytes(deviceAddress, count, sizeof(T)));
  }

  Image createImage(const ImageDescription &description) const;
  /// An Image1dBuffer whose pixels are the buffer's memory.
  Image createImage(const ImageDescription &description, const detail::BufferBase &pixels) const;

  /// The default queue, which Kernel::launch() and the functions of buffers and images use.
  Queue queue() const;
  Queue createQueue() const;
  /// A queue over a CUstream or cudaStream_t, which stays the caller's and must outlast the queue.
  Queue wrapStream(CUstream_st *stream) const;

private:
  friend struct detail::Internals;

  explicit Device(std::shared_ptr<core::Queue> queue) : queue_(std::move(queue)) {}

  detail::BufferBase allocateBytes(std::size_t count, std::size_t elementSize, BufferOptions options) const;
  detail::BufferBase useHostBytes(std::span<std::byte> host, Access access) const;
  detail::BufferBase wrapBytes(std::uint64_t deviceAddress, std::size_t count, std::size_t elementSize) const;

  std::shared_ptr<core::Queue> queue_;
};

} // namespace clptx
