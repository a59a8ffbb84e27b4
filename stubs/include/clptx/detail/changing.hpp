// The part of <algorithm> that copies and rearranges, without an order.
#pragma once

#include <clptx/detail/searching.hpp>

namespace std {

template <class _It, class _Fn> constexpr _Fn for_each(_It __first, _It __last, _Fn __f) {
  for (; __first != __last; ++__first)
    __f(*__first);
  return __f;
}
template <class _It, class _Size, class _Fn> constexpr _It for_each_n(_It __first, _Size __n, _Fn __f) {
  for (; __n > 0; --__n, ++__first)
    __f(*__first);
  return __first;
}
template <class _It, class _Out, class _Test>
constexpr _Out copy_if(_It __first, _It __last, _Out __out, _Test __test) {
  for (; __first != __last; ++__first)
    if (__test(*__first))
      *__out = *__first, ++__out;
  return __out;
}
template <class _It, class _Out> constexpr _Out copy(_It __first, _It __last, _Out __out) {
  return std::copy_if(__first, __last, __out, [](auto &&) { return true; });
}
template <class _It, class _Size, class _Out> constexpr _Out copy_n(_It __first, _Size __n, _Out __out) {
  return __n > 0 ? std::copy(__first, std::next(__first, __n), __out) : __out;
}
template <class _It, class _Out> constexpr _Out copy_backward(_It __first, _It __last, _Out __out) {
  while (__first != __last)
    *--__out = *--__last;
  return __out;
}
template <class _It, class _Out> constexpr _Out move(_It __first, _It __last, _Out __out) {
  for (; __first != __last; ++__first, ++__out)
    *__out = std::move(*__first);
  return __out;
}
template <class _It, class _Out> constexpr _Out move_backward(_It __first, _It __last, _Out __out) {
  while (__first != __last)
    *--__out = std::move(*--__last);
  return __out;
}
template <class _It, class _Size, class _Fn> constexpr _It generate_n(_It __first, _Size __n, _Fn __f) {
  return std::for_each_n(__first, __n, [&](auto &&__x) { __x = __f(); });
}
template <class _It, class _Fn> constexpr void generate(_It __first, _It __last, _Fn __f) {
  for (; __first != __last; ++__first)
    *__first = __f();
}
template <class _It, class _Tp> constexpr void fill(_It __first, _It __last, _Tp __value) {
  for (; __first != __last; ++__first)
    *__first = __value;
}
template <class _It, class _Size, class _Tp> constexpr _It fill_n(_It __first, _Size __n, _Tp __value) {
  return std::for_each_n(__first, __n, [&](auto &&__x) { __x = __value; });
}
template <class _It, class _Out, class _Fn>
constexpr _Out transform(_It __first, _It __last, _Out __out, _Fn __f) {
  for (; __first != __last; ++__first, ++__out)
    *__out = __f(*__first);
  return __out;
}
template <class _It, class _Other, class _Out, class _Fn>
constexpr _Out transform(_It __first, _It __last, _Other __other, _Out __out, _Fn __f) {
  for (; __first != __last; ++__first, ++__other, ++__out)
    *__out = __f(*__first, *__other);
  return __out;
}
template <class _It, class _Test, class _Tp>
constexpr void replace_if(_It __first, _It __last, _Test __test, _Tp __value) {
  for (; __first != __last; ++__first)
    if (__test(*__first))
      *__first = __value;
}
template <class _It, class _Tp> constexpr void replace(_It __first, _It __last, _Tp __old, _Tp __value) {
  std::replace_if(__first, __last, std::__equals(__old), __value);
}
template <class _It, class _Out, class _Test>
constexpr _Out remove_copy_if(_It __first, _It __last, _Out __out, _Test __test) {
  return std::copy_if(__first, __last, __out, [&](auto &&__x) { return !__test(__x); });
}
template <class _It, class _Out, class _Tp>
constexpr _Out remove_copy(_It __first, _It __last, _Out __out, _Tp __value) {
  return std::remove_copy_if(__first, __last, __out, std::__equals(__value));
}
template <class _It, class _Test> constexpr _It remove_if(_It __first, _It __last, _Test __test) {
  return std::remove_copy_if(__first, __last, __first, __test);
}
template <class _It, class _Tp> constexpr _It remove(_It __first, _It __last, _Tp __value) {
  return std::remove_if(__first, __last, std::__equals(__value));
}
template <class _It, class _Test = equal_to<>>
constexpr _It unique(_It __first, _It __last, _Test __test = {}) {
  if (__first == __last)
    return __last;
  _It __kept = __first;
  while (++__first != __last)
    if (!__test(*__kept, *__first) && ++__kept != __first)
      *__kept = std::move(*__first);
  return ++__kept;
}
template <class _It, class _Out, class _Test = equal_to<>>
constexpr _Out unique_copy(_It __first, _It __last, _Out __out, _Test __test = {}) {
  for (_It __kept = __first; __first != __last; ++__first)
    if (__kept == __first || !__test(*__kept, *__first))
      *__out = *(__kept = __first), ++__out;
  return __out;
}

template <class _It, class _Other> constexpr void iter_swap(_It __a, _Other __b) { swap(*__a, *__b); }
template <class _It, class _Other> constexpr _Other swap_ranges(_It __first, _It __last, _Other __other) {
  for (; __first != __last; ++__first, ++__other)
    std::iter_swap(__first, __other);
  return __other;
}
template <class _It> constexpr void reverse(_It __first, _It __last) {
  for (; __first != __last && __first != --__last; ++__first)
    std::iter_swap(__first, __last);
}
template <class _It> constexpr _It rotate(_It __first, _It __middle, _It __last) {
  std::reverse(__first, __middle);
  std::reverse(__middle, __last);
  std::reverse(__first, __last);
  return std::next(__first, std::distance(__middle, __last));
}
template <class _It, class _Out> constexpr _Out reverse_copy(_It __first, _It __last, _Out __out) {
  return std::copy(std::make_reverse_iterator(__last), std::make_reverse_iterator(__first), __out);
}
template <class _It, class _Out>
constexpr _Out rotate_copy(_It __first, _It __middle, _It __last, _Out __out) {
  return std::copy(__first, __middle, std::copy(__middle, __last, __out));
}
template <class _It, class _Test> constexpr _It partition(_It __first, _It __last, _Test __test) {
  for (_It __it = __first; __it != __last; ++__it)
    if (__test(*__it))
      std::iter_swap(__it, __first++);
  return __first;
}

/// Takes quadratic time.
template <class _It, class _Test> constexpr _It stable_partition(_It __first, _It __last, _Test __test) {
  for (_It __it = __first; __it != __last; ++__it)
    if (__test(*__it))
      __first = std::rotate(__first, __it, std::next(__it));
  return __first;
}

} // namespace std
