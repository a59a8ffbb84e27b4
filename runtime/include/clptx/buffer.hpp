#pragma once

#include <clptx/detail.hpp>
#include <clptx/error.hpp>

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace clptx {

/// What kernels may do with a buffer, or what the host will do with a mapping.
enum class Access { ReadWrite, ReadOnly, WriteOnly };

enum class Memory {
  Device,
  Pinned,        ///< On the device, with a pinned host mirror that makes mapping fast.
  PinnedInPlace, ///< In pinned host memory alone, which kernels reach over the bus. Mapping copies nothing.
};

struct BufferOptions {
  Memory memory = Memory::Device;
  Access access = Access::ReadWrite;
};

template <class T> class Mapping;

namespace detail {

/// A Buffer of any element type.
class CLPTX_API BufferBase {
public:
  BufferBase() = default;
  BufferBase(BufferBase &&other) noexcept { *this = std::move(other); }
  BufferBase &operator=(BufferBase &&other) noexcept;
  ~BufferBase();

  std::size_t sizeInBytes() const { return bytes_; }
  /// The CUdeviceptr.
  std::uint64_t deviceAddress() const;

protected:
  BufferBase view(std::size_t first, std::size_t count, std::size_t elementSize) const;
  BufferBase reinterpreted(std::size_t elementSize, std::size_t elementAlign) const;
  void uploadBytes(std::span<const std::byte> host) const;
  void downloadBytes(std::span<std::byte> host) const;
  void *mapBytes(Access access) const;
  void unmapBytes(Access access) const;

private:
  friend struct Internals;
  template <class T> friend class clptx::Mapping;

  std::shared_ptr<core::Allocation> allocation_;
  std::shared_ptr<core::Queue> queue_;
  std::size_t offset_ = 0, bytes_ = 0;
  Access access_ = Access::ReadWrite;
};

} // namespace detail

/// Memory for kernels, made by a Device. Its own functions follow the work in the device's default queue, and
/// return when they are done.
template <class T> class Buffer : public detail::BufferBase {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "a buffer holds plain, mutable data");

public:
  using value_type = T;

  Buffer() = default;

  std::size_t size() const { return sizeInBytes() / sizeof(T); }

  /// `host` must have size() elements.
  void upload(std::span<const T> host) const { uploadBytes(std::as_bytes(host)); }
  void download(std::span<T> host) const { downloadBytes(std::as_writable_bytes(host)); }
  std::vector<T> download() const {
    std::vector<T> host(size());
    download(host);
    return host;
  }

  /// A WriteOnly mapping copies nothing to the host, so all of it must be written.
  [[nodiscard]] Mapping<T> map(Access access = Access::ReadWrite) const {
    return Mapping<T>(view(0, size(), sizeof(T)), access);
  }

  /// A sub-buffer. It shares this buffer's memory, and keeps it alive.
  Buffer slice(std::size_t first, std::size_t count) const { return Buffer(view(first, count, sizeof(T))); }
  /// The same memory with another element type. Buffer<std::byte> fits any pointer parameter.
  template <class U> Buffer<U> as() const { return Buffer<U>(reinterpreted(sizeof(U), alignof(U))); }

private:
  friend class Device;
  template <class U> friend class Buffer;

  explicit Buffer(BufferBase &&base) : BufferBase(std::move(base)) {}
};

/// A buffer's contents as the host sees them, until unmap() or destruction hands them back.
template <class T> class Mapping {
public:
  Mapping(Mapping &&other) noexcept
      : buffer_(std::move(other.buffer_)), access_(other.access_),
        elements_(std::exchange(other.elements_, {})) {}
  ~Mapping() {
    try {
      unmap();
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): call unmap() to see its errors.
    }
  }

  T *data() const { return elements_.data(); }
  std::size_t size() const { return elements_.size(); }
  T &operator[](std::size_t index) const { return elements_[index]; }
  T *begin() const { return data(); }
  T *end() const { return data() + size(); }

  void unmap() {
    if (!std::exchange(elements_, {}).empty())
      buffer_.unmapBytes(access_);
  }

private:
  friend class Buffer<T>;

  Mapping(detail::BufferBase buffer, Access access)
      : buffer_(std::move(buffer)), access_(access),
        elements_(static_cast<T *>(buffer_.mapBytes(access)), buffer_.sizeInBytes() / sizeof(T)) {}

  detail::BufferBase buffer_;
  Access access_;
  std::span<T> elements_;
};

} // namespace clptx
