#pragma once

#include <clptx/event.hpp>
#include <clptx/kernel.hpp>

struct CUstream_st;

namespace clptx {

/// A box of elements to copy between two pieces of memory, each laid out in rows and slices.
struct Rect {
  struct Layout {
    Extent origin{};
    /// In elements. Zero means no gaps.
    std::size_t rowPitch = 0;
    std::size_t slicePitch = 0;
  };

  Extent size{};
  Layout to{};
  Layout from{};
};

namespace detail {

/// One end of a copy: a buffer, or else host memory.
struct Operand {
  const BufferBase *buffer;
  const void *host;
  std::size_t bytes;
};

template <class T> inline constexpr bool isSpan = false;
template <class T, std::size_t Length> inline constexpr bool isSpan<std::span<T, Length>> = true;

template <class End> Operand operandOf(End &&end) {
  using Plain = std::remove_cvref_t<End>;
  if constexpr (std::is_base_of_v<BufferBase, Plain>) {
    return {&end, nullptr, end.sizeInBytes()};
  } else {
    static_assert(std::is_lvalue_reference_v<End> || isSpan<Plain>,
                  "a temporary would be gone before the copy");
    return {nullptr, end.data(), end.size() * sizeof(*end.data())};
  }
}

} // namespace detail

/// Launches that were recorded once, for Queue::replay(). It keeps their kernels and arguments alive.
class Recording {
public:
  Recording(Recording &&) noexcept = default;
  Recording &operator=(Recording &&) noexcept = default;

private:
  friend class Queue;
  Recording() = default;

  std::shared_ptr<core::Graph> graph_;
};

/// Runs commands in order, while the host goes on. Made by a Device.
class CLPTX_API Queue {
public:
  Queue(Queue &&) noexcept = default;
  Queue &operator=(Queue &&) noexcept = default;

  void launch(const Kernel &kernel, const Range &range, std::span<const Argument> arguments) const;
  template <class... Args>
    requires detail::SeparateArguments<Args...>
  void launch(const Kernel &kernel, const Range &range, const Args &...arguments) const {
    launch(kernel, range, std::array<Argument, sizeof...(Args)>{arguments...});
  }

  /// Each end is a Buffer or a contiguous host container, which must be left alone until the copy is
  /// complete. Without a Rect their sizes must be equal.
  template <class To, class From> void copy(To &&to, From &&from, const Rect &rect = {}) const {
    using Element = typename std::remove_cvref_t<To>::value_type;
    static_assert(std::is_same_v<Element, typename std::remove_cvref_t<From>::value_type>,
                  "both ends of a copy must have one element type");
    if constexpr (!std::is_base_of_v<detail::BufferBase, std::remove_cvref_t<To>>)
      static_assert(!std::is_const_v<detail::ElementOf<To>>, "the first argument is the destination");
    copyBytes(detail::operandOf(std::forward<To>(to)), detail::operandOf(std::forward<From>(from)), rect,
              sizeof(Element));
  }
  template <class T> void fill(const Buffer<T> &buffer, const std::type_identity_t<T> &value) const {
    fillBytes(buffer, std::as_bytes(std::span(std::addressof(value), 1)));
  }

  /// Calls `launches` with a queue that takes only launches, and records them instead of running them.
  template <class Launches> Recording record(Launches &&launches) const {
    Queue recorder = beginRecording();
    std::forward<Launches>(launches)(recorder);
    return recorder.endRecording();
  }
  void replay(const Recording &recording) const;

  /// An event that completes after the commands so far.
  [[nodiscard]] Event mark() const;
  /// Holds later commands back until `event` completes.
  void waitFor(const Event &event) const;
  /// Waits for the commands so far.
  void finish() const;

  /// The CUstream, once the commands so far are in it.
  CUstream_st *cudaStream() const;

private:
  friend struct detail::Internals;
  Queue() = default;

  void copyBytes(const detail::Operand &to, const detail::Operand &from, const Rect &rect,
                 std::size_t elementSize) const;
  void fillBytes(const detail::BufferBase &buffer, std::span<const std::byte> pattern) const;
  Queue beginRecording() const;
  Recording endRecording() const;

  std::shared_ptr<core::Queue> queue_;
};

} // namespace clptx
