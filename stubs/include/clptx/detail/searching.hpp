// The part of <algorithm> that only reads.
#pragma once

#include <functional>
#include <iterator>

namespace std {

// These take and return values, so their operands may lie in any address space. Vectors go lane by lane.
template <class _Tp, class _Less> constexpr _Tp min(_Tp __a, _Tp __b, _Less __less) {
  return __less(__b, __a) ? __b : __a;
}
template <class _Tp, class _Less> constexpr _Tp max(_Tp __a, _Tp __b, _Less __less) {
  return __less(__a, __b) ? __b : __a;
}
template <class _Tp> constexpr _Tp min(_Tp __a, _Tp __b) { return __b < __a ? __b : __a; }
template <class _Tp> constexpr _Tp max(_Tp __a, _Tp __b) { return __a < __b ? __b : __a; }
template <class _Tp, class _Less = less<>>
constexpr _Tp clamp(_Tp __x, _Tp __low, _Tp __high, _Less __less = {}) {
  return std::min(std::max(__x, __low, __less), __high, __less);
}
template <class _Tp, class _Less = less<>>
constexpr pair<_Tp, _Tp> minmax(_Tp __a, _Tp __b, _Less __less = {}) {
  return {std::min(__a, __b, __less), std::max(__b, __a, __less)};
}

template <class _It, class _Less = less<>>
constexpr _It min_element(_It __first, _It __last, _Less __less = {}) {
  _It __best = __first;
  for (; __first != __last; ++__first)
    if (__less(*__first, *__best))
      __best = __first;
  return __best;
}
template <class _It, class _Less = less<>>
constexpr _It max_element(_It __first, _It __last, _Less __less = {}) {
  return std::min_element(__first, __last, [&](auto &&__a, auto &&__b) { return __less(__b, __a); });
}
template <class _It, class _Less = less<>>
constexpr pair<_It, _It> minmax_element(_It __first, _It __last, _Less __less = {}) {
  return {std::min_element(__first, __last, __less), std::min_element(__first, __last, std::not_fn(__less))};
}
template <class _Tp, class _Less = less<>>
constexpr _Tp min(initializer_list<_Tp> __list, _Less __less = {}) {
  _Tp __best = *__list.begin();
  for (const _Tp &__x : __list)
    __best = std::min<_Tp>(__best, __x, __less);
  return __best;
}
template <class _Tp, class _Less = less<>>
constexpr _Tp max(initializer_list<_Tp> __list, _Less __less = {}) {
  return std::min(__list, [&](auto &&__a, auto &&__b) { return __less(__b, __a); });
}

template <class _Tp, class _Less = less<>>
constexpr pair<_Tp, _Tp> minmax(initializer_list<_Tp> __list, _Less __less = {}) {
  return {std::min(__list, __less), std::min(__list, std::not_fn(__less))};
}

template <class _Tp> constexpr auto __equals(_Tp __value) {
  return [__value](auto &&__x) { return __x == __value; };
}

template <class _It, class _Test> constexpr _It find_if(_It __first, _It __last, _Test __test) {
  while (__first != __last && !__test(*__first))
    ++__first;
  return __first;
}
template <class _It, class _Test> constexpr _It find_if_not(_It __first, _It __last, _Test __test) {
  return std::find_if(__first, __last, [&](auto &&__x) { return !__test(__x); });
}
template <class _It, class _Tp> constexpr _It find(_It __first, _It __last, _Tp __value) {
  return std::find_if(__first, __last, std::__equals(__value));
}
template <class _It, class _Test> constexpr bool all_of(_It __first, _It __last, _Test __test) {
  return std::find_if_not(__first, __last, __test) == __last;
}
template <class _It, class _Test> constexpr bool any_of(_It __first, _It __last, _Test __test) {
  return std::find_if(__first, __last, __test) != __last;
}
template <class _It, class _Test> constexpr bool none_of(_It __first, _It __last, _Test __test) {
  return !std::any_of(__first, __last, __test);
}
template <class _It, class _Test> constexpr ptrdiff_t count_if(_It __first, _It __last, _Test __test) {
  ptrdiff_t __count = 0;
  for (; __first != __last; ++__first)
    __count += bool(__test(*__first));
  return __count;
}
template <class _It, class _Tp> constexpr ptrdiff_t count(_It __first, _It __last, _Tp __value) {
  return std::count_if(__first, __last, std::__equals(__value));
}
template <class _It, class _Test = equal_to<>>
constexpr _It adjacent_find(_It __first, _It __last, _Test __test = {}) {
  if (__first != __last)
    for (_It __next = __first; ++__next != __last; __first = __next)
      if (__test(*__first, *__next))
        return __first;
  return __last;
}

template <class _It, class _Other, class _Test = equal_to<>, enable_if_t<!is_same_v<_Other, _Test>, int> = 0>
constexpr pair<_It, _Other> mismatch(_It __first, _It __last, _Other __other, _Test __test = {}) {
  while (__first != __last && __test(*__first, *__other))
    ++__first, ++__other;
  return {__first, __other};
}
template <class _It, class _Other, class _Test = equal_to<>>
constexpr pair<_It, _Other> mismatch(_It __first, _It __last, _Other __other, _Other __other_last,
                                     _Test __test = {}) {
  while (__first != __last && __other != __other_last && __test(*__first, *__other))
    ++__first, ++__other;
  return {__first, __other};
}
template <class _It, class _Other, class _Test = equal_to<>, enable_if_t<!is_same_v<_Other, _Test>, int> = 0>
constexpr bool equal(_It __first, _It __last, _Other __other, _Test __test = {}) {
  return std::mismatch(__first, __last, __other, __test).first == __last;
}
template <class _It, class _Other, class _Test = equal_to<>>
constexpr bool equal(_It __first, _It __last, _Other __other, _Other __other_last, _Test __test = {}) {
  const auto __ends = std::mismatch(__first, __last, __other, __other_last, __test);
  return __ends.first == __last && __ends.second == __other_last;
}
template <class _It, class _Other, class _Test = equal_to<>>
constexpr _It search(_It __first, _It __last, _Other __other, _Other __other_last, _Test __test = {}) {
  while (__first != __last &&
         std::mismatch(__first, __last, __other, __other_last, __test).second != __other_last)
    ++__first;
  return __first;
}
template <class _It, class _Other, class _Test = equal_to<>>
constexpr _It find_first_of(_It __first, _It __last, _Other __other, _Other __other_last, _Test __test = {}) {
  return std::find_if(__first, __last, [&](auto &&__x) {
    return std::any_of(__other, __other_last, [&](auto &&__y) { return __test(__x, __y); });
  });
}
template <class _It, class _Other, class _Test = equal_to<>, enable_if_t<!is_same_v<_Other, _Test>, int> = 0>
constexpr bool is_permutation(_It __first, _It __last, _Other __other, _Test __test = {}) {
  return std::all_of(__first, __last, [&](auto &&__x) {
    const auto __is_alike = [&](auto &&__y) { return __test(__x, __y); };
    return std::count_if(__first, __last, __is_alike) ==
           std::count_if(__other, std::next(__other, std::distance(__first, __last)), __is_alike);
  });
}
template <class _It, class _Other, class _Test = equal_to<>>
constexpr bool is_permutation(_It __first, _It __last, _Other __other, _Other __other_last,
                              _Test __test = {}) {
  return std::distance(__first, __last) == std::distance(__other, __other_last) &&
         std::is_permutation(__first, __last, __other, __test);
}
template <class _It, class _Other, class _Less = less<>>
constexpr bool lexicographical_compare(_It __first, _It __last, _Other __other, _Other __other_last,
                                       _Less __less = {}) {
  for (; __other != __other_last; ++__first, ++__other) {
    if (__first == __last || __less(*__first, *__other))
      return true;
    if (__less(*__other, *__first))
      break;
  }
  return false;
}

template <class _It, class _Test> constexpr bool is_partitioned(_It __first, _It __last, _Test __test) {
  return std::none_of(std::find_if_not(__first, __last, __test), __last, __test);
}
template <class _It, class _Test> constexpr _It partition_point(_It __first, _It __last, _Test __test) {
  while (__first != __last) {
    const _It __middle = std::next(__first, size_t(std::distance(__first, __last)) / 2);
    if (__test(*__middle))
      __first = std::next(__middle);
    else
      __last = __middle;
  }
  return __first;
}
template <class _It, class _Tp, class _Less = less<>>
constexpr _It lower_bound(_It __first, _It __last, _Tp __value, _Less __less = {}) {
  return std::partition_point(__first, __last, [&](auto &&__x) { return __less(__x, __value); });
}
template <class _It, class _Tp, class _Less = less<>>
constexpr _It upper_bound(_It __first, _It __last, _Tp __value, _Less __less = {}) {
  return std::partition_point(__first, __last, [&](auto &&__x) { return !__less(__value, __x); });
}
template <class _It, class _Tp, class _Less = less<>>
constexpr pair<_It, _It> equal_range(_It __first, _It __last, _Tp __value, _Less __less = {}) {
  return {std::lower_bound(__first, __last, __value, __less),
          std::upper_bound(__first, __last, __value, __less)};
}
template <class _It, class _Tp, class _Less = less<>>
constexpr bool binary_search(_It __first, _It __last, _Tp __value, _Less __less = {}) {
  __first = std::lower_bound(__first, __last, __value, __less);
  return __first != __last && !__less(__value, *__first);
}

} // namespace std
