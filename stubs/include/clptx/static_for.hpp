// A loop that is unrolled at compile time, and whose index is a constant expression.
#pragma once

#include <clptx/detail/constants.hpp>

namespace clptx {

template <int __begin, class _Body, int... __steps>
__attribute__((always_inline)) constexpr void __for_each_step(_Body &__body,
                                                              std::integer_sequence<int, __steps...>) {
  // A fold expression would limit the count to Clang's nesting depth.
  [[maybe_unused]] const bool __in_order[] = {
      true, (static_cast<void>(__body(std::integral_constant<int, __begin + __steps>{})), true)...};
}

/// Calls `body(std::integral_constant<int, i>{})` for each i from Begin up to, but not including, End.
template <int __begin, int __end, class _Body>
__attribute__((always_inline)) constexpr void static_for(_Body &&__body) {
  clptx::__for_each_step<__begin>(__body,
                                  std::make_integer_sequence<int, (__end > __begin ? __end - __begin : 0)>{});
}

template <int __count, class _Body> __attribute__((always_inline)) constexpr void static_for(_Body &&__body) {
  clptx::static_for<0, __count>(__body);
}

} // namespace clptx
