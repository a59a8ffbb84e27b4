// The part of <algorithm> for sorted ranges and heaps.
#pragma once

#include <clptx/detail/changing.hpp>

namespace std {

template <class _It, class _Less = less<>>
constexpr _It is_sorted_until(_It __first, _It __last, _Less __less = {}) {
  __first = std::adjacent_find(__first, __last, [&](auto &&__a, auto &&__b) { return __less(__b, __a); });
  return __first == __last ? __last : ++__first;
}
template <class _It, class _Less = less<>>
constexpr bool is_sorted(_It __first, _It __last, _Less __less = {}) {
  return std::is_sorted_until(__first, __last, __less) == __last;
}

template <class _It, class _Less = less<>>
constexpr bool next_permutation(_It __first, _It __last, _Less __less = {}) {
  const auto __back = std::make_reverse_iterator(__last), __front = std::make_reverse_iterator(__first);
  const auto __pivot = std::is_sorted_until(__back, __front, __less);
  if (__pivot != __front)
    std::iter_swap(__pivot, std::upper_bound(__back, __pivot, *__pivot, __less));
  std::reverse(__back, __pivot);
  return __pivot != __front;
}
template <class _It, class _Less = less<>>
constexpr bool prev_permutation(_It __first, _It __last, _Less __less = {}) {
  return std::next_permutation(__first, __last, [&](auto &&__a, auto &&__b) { return __less(__b, __a); });
}

/// Walks two sorted ranges, and copies what is only in the first, only in the second, or in both, as asked.
template <bool __only_first, bool __only_other, bool __in_both, class _It, class _Other, class _Out,
          class _Less>
constexpr _Out __combine_sets(_It __first, _It __last, _Other __other, _Other __other_last, _Out __out,
                              _Less &__less) {
  while (__first != __last && __other != __other_last) {
    const bool __is_before = __less(*__first, *__other), __is_after = __less(*__other, *__first);
    if (__is_after ? __only_other : __is_before ? __only_first : __in_both) {
      if (__is_after)
        *__out = *__other;
      else
        *__out = *__first;
      ++__out;
    }
    if (!__is_after)
      ++__first;
    if (!__is_before)
      ++__other;
  }
  if (__only_first)
    __out = std::copy(__first, __last, __out);
  return __only_other ? std::copy(__other, __other_last, __out) : __out;
}
#define _CLPTX_SET_OPERATION(__name, ...)                                                                    \
  template <class _It, class _Other, class _Out, class _Less = less<>>                                       \
  constexpr _Out __name(_It __first, _It __last, _Other __other, _Other __other_last, _Out __out,            \
                        _Less __less = {}) {                                                                 \
    return std::__combine_sets<__VA_ARGS__>(__first, __last, __other, __other_last, __out, __less);          \
  }
_CLPTX_SET_OPERATION(set_union, true, true, true)
_CLPTX_SET_OPERATION(set_intersection, false, false, true)
_CLPTX_SET_OPERATION(set_difference, true, false, false)
_CLPTX_SET_OPERATION(set_symmetric_difference, true, true, false)
#undef _CLPTX_SET_OPERATION

template <class _It, class _Other, class _Less = less<>>
constexpr bool includes(_It __first, _It __last, _Other __other, _Other __other_last, _Less __less = {}) {
  for (; __first != __last && __other != __other_last && !__less(*__other, *__first); ++__first)
    if (!__less(*__first, *__other))
      ++__other;
  return __other == __other_last;
}

template <class _It, class _Other, class _Out, class _Less = less<>>
constexpr _Out merge(_It __first, _It __last, _Other __other, _Other __other_last, _Out __out,
                     _Less __less = {}) {
  for (; __first != __last && __other != __other_last; ++__out)
    if (__less(*__other, *__first))
      *__out = *__other++;
    else
      *__out = *__first++;
  return std::copy(__other, __other_last, std::copy(__first, __last, __out));
}

template <class _It, class _Less>
constexpr void __sift_down(_It __heap, ptrdiff_t __at, ptrdiff_t __size, _Less &__less) {
  for (ptrdiff_t __child = 0; (__child = 2 * __at + 1) < __size; __at = __child) {
    __child += __child + 1 < __size && __less(__heap[__child], __heap[__child + 1]);
    if (!__less(__heap[__at], __heap[__child]))
      return;
    std::iter_swap(__heap + __at, __heap + __child);
  }
}
template <class _It, class _Less = less<>>
constexpr bool is_heap(_It __first, _It __last, _Less __less = {}) {
  for (ptrdiff_t __at = 1; __at < __last - __first; ++__at)
    if (__less(__first[(__at - 1) / 2], __first[__at]))
      return false;
  return true;
}
template <class _It, class _Less = less<>>
constexpr void make_heap(_It __first, _It __last, _Less __less = {}) {
  for (ptrdiff_t __at = (__last - __first) / 2; __at-- > 0;)
    std::__sift_down(__first, __at, __last - __first, __less);
}
template <class _It, class _Less = less<>>
constexpr void push_heap(_It __first, _It __last, _Less __less = {}) {
  for (ptrdiff_t __at = __last - __first - 1; __at > 0 && __less(__first[(__at - 1) / 2], __first[__at]);
       __at = (__at - 1) / 2)
    std::iter_swap(__first + (__at - 1) / 2, __first + __at);
}
template <class _It, class _Less = less<>>
constexpr void pop_heap(_It __first, _It __last, _Less __less = {}) {
  std::iter_swap(__first, --__last);
  std::__sift_down(__first, 0, __last - __first, __less);
}
template <class _It, class _Less = less<>>
constexpr void sort_heap(_It __first, _It __last, _Less __less = {}) {
  for (; __last - __first > 1; --__last)
    std::pop_heap(__first, __last, __less);
}

/// Takes quadratic time. A short range of known length unrolls into a network that stays in registers.
template <class _It, class _Less = less<>>
constexpr void stable_sort(_It __first, _It __last, _Less __less = {}) {
  for (ptrdiff_t __end = 1; __end < __last - __first; ++__end)
    for (ptrdiff_t __at = __end; __at > 0; --__at)
      if (__less(__first[__at], __first[__at - 1]))
        std::iter_swap(__first + __at, __first + (__at - 1));
}

template <class _It, class _Less = less<>>
constexpr void partial_sort(_It __first, _It __middle, _It __last, _Less __less = {}) {
  if (__last - __first <= 16)
    return std::stable_sort(__first, __last, __less);
  std::make_heap(__first, __middle, __less);
  for (_It __it = __middle; __it != __last && __first != __middle; ++__it)
    if (__less(*__it, *__first)) {
      std::iter_swap(__it, __first);
      std::__sift_down(__first, 0, __middle - __first, __less);
    }
  std::sort_heap(__first, __middle, __less);
}
template <class _It, class _Less = less<>> constexpr void sort(_It __first, _It __last, _Less __less = {}) {
  std::partial_sort(__first, __last, __last, __less);
}
template <class _It, class _Less = less<>>
constexpr void nth_element(_It __first, _It __nth, _It __last, _Less __less = {}) {
  if (__nth != __last)
    std::partial_sort(__first, __nth + 1, __last, __less);
}

} // namespace std
