// Reductions, scans and broadcasts of any trivially copyable type, with any associative operation. Operands
// are combined in the order of their work-items, so the operation need not commute. Every work-item of the
// sub-group or work-group must make the call.
#pragma once

#include <type_traits>

extern "C" ulong __clptx_group_exchange(ulong __value, bool __writes, uint __written_slot, uint __read_slot);

namespace clptx {

template <class _Word, class _Tp, class _Move> _Tp __move_by_words(_Tp __value, _Move __move) {
  static_assert(std::is_trivially_copyable_v<_Tp>, "a collective's values must be trivially copyable");
  _Word __words[(sizeof(_Tp) + sizeof(_Word) - 1) / sizeof(_Word)] = {};
  __builtin_memcpy(__words, static_cast<__private void *>(__builtin_addressof(__value)), sizeof(_Tp));
#pragma unroll
  for (size_t __i = 0; __i < sizeof __words / sizeof(_Word); ++__i)
    __words[__i] = __move(__words[__i]);
  __builtin_memcpy(static_cast<__private void *>(__builtin_addressof(__value)), __words, sizeof(_Tp));
  return __value;
}

/// The value of the work-item `lane` of the sub-group. Each work-item may name another.
template <class _Tp> _Tp sub_group_shuffle(_Tp __value, uint __lane) {
  return clptx::__move_by_words<uint>(__value,
                                      [=](uint __word) { return ::sub_group_broadcast(__word, __lane); });
}

/// Lanes from `count` on hold no operand, and never call the operation.
template <class _Tp, class _Op> _Tp __scan_lanes(_Tp __value, _Op &__op, uint __count) {
  const uint __lane = get_sub_group_local_id();
#pragma unroll
  for (uint __distance = 1; __distance < 32; __distance *= 2) {
    const _Tp __before = clptx::sub_group_shuffle(__value, __lane - (__lane >= __distance ? __distance : 0));
    if (__lane >= __distance && __lane < __count)
      __value = __op(__before, __value);
  }
  return __value;
}

template <class _Tp, class _Op> _Tp sub_group_scan_inclusive(_Tp __value, _Op __op) {
  return clptx::__scan_lanes(__value, __op, 32);
}

/// The first work-item gets `initial`, and each other one that combined with the values before its own.
template <class _Tp, class _Op>
_Tp sub_group_scan_exclusive(_Tp __value, std::type_identity_t<_Tp> __initial, _Op __op) {
  const uint __lane = get_sub_group_local_id();
  const _Tp __before =
      clptx::sub_group_shuffle(clptx::__scan_lanes(__value, __op, 32), __lane - (__lane != 0));
  if (__lane == 0)
    return __initial;
  return __op(__initial, __before);
}

template <class _Tp, class _Op> _Tp sub_group_reduce(_Tp __value, _Op __op) {
  return clptx::sub_group_shuffle(clptx::__scan_lanes(__value, __op, 32), get_sub_group_size() - 1);
}

template <class _Tp> _Tp __exchange(_Tp __value, bool __writes, uint __written_slot, uint __read_slot) {
  return clptx::__move_by_words<ulong>(__value, [=](ulong __word) {
    return __clptx_group_exchange(__word, __writes, __written_slot, __read_slot);
  });
}

/// The value of the work-item with that linear local id, which all must agree on.
template <class _Tp> _Tp work_group_broadcast(_Tp __value, size_t __linear_id) {
  return clptx::__exchange(__value, get_local_linear_id() == __linear_id, 0, 0);
}

/// The total of the sub-groups up to and including `last`, given each one's inclusive scan. The first
/// sub-group combines the totals: only it is sure to have a lane for each.
template <class _Tp, class _Op> _Tp __total_through(uint __last, _Tp __scanned, _Op &__op) {
  const uint __lane = get_sub_group_local_id(), __own = get_sub_group_id(), __count = get_num_sub_groups();
  _Tp __total =
      clptx::__exchange(__scanned, __lane == get_sub_group_size() - 1, __own, __lane < __count ? __lane : 0);
  if (__own == 0)
    __total = clptx::__scan_lanes(__total, __op, __count);
  return clptx::__exchange(__total, __own == 0, __lane, __last);
}

template <class _Tp, class _Op> _Tp work_group_reduce(_Tp __value, _Op __op) {
  return clptx::__total_through(get_num_sub_groups() - 1, clptx::__scan_lanes(__value, __op, 32), __op);
}

template <class _Tp, class _Op> _Tp work_group_scan_inclusive(_Tp __value, _Op __op) {
  const uint __own = get_sub_group_id();
  const _Tp __scanned = clptx::__scan_lanes(__value, __op, 32);
  const _Tp __before = clptx::__total_through(__own - (__own != 0), __scanned, __op);
  if (__own == 0)
    return __scanned;
  return __op(__before, __scanned);
}

template <class _Tp, class _Op>
_Tp work_group_scan_exclusive(_Tp __value, std::type_identity_t<_Tp> __initial, _Op __op) {
  const uint __lane = get_sub_group_local_id(), __own = get_sub_group_id();
  const _Tp __scanned = clptx::__scan_lanes(__value, __op, 32);
  const _Tp __earlier_groups = clptx::__total_through(__own - (__own != 0), __scanned, __op);
  const _Tp __earlier_lanes = clptx::sub_group_shuffle(__scanned, __lane - (__lane != 0));
  if (__own != 0)
    __initial = __op(__initial, __earlier_groups);
  if (__lane != 0)
    __initial = __op(__initial, __earlier_lanes);
  return __initial;
}

} // namespace clptx
