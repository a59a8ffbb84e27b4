#pragma once

#include <span>
#include <type_traits>
#include <vector>

namespace clptx::core {

/// Uninitialised room for `count` elements, on the stack unless there are unusually many.
template <class T, std::size_t InlineCount> class ScratchArray {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  explicit ScratchArray(std::size_t count) : count_(count) {
    if (count > InlineCount)
      overflow_.resize(count);
  }

  T *data() { return overflow_.empty() ? inline_ : overflow_.data(); }
  T &operator[](std::size_t index) { return data()[index]; }
  std::span<T> span() { return {data(), count_}; }

private:
  std::size_t count_;
  std::vector<T> overflow_;
  T inline_[InlineCount];
};

} // namespace clptx::core
