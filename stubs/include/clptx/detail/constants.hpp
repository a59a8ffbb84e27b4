// Compile-time integers, apart from <type_traits> so that static_for costs next to nothing to include.
#pragma once

namespace std {

template <class _Tp, _Tp __v> struct integral_constant {
  static constexpr _Tp value = __v;
  using value_type = _Tp;
  using type = integral_constant;
  constexpr operator _Tp() const noexcept { return __v; }
  constexpr _Tp operator()() const noexcept { return __v; }
};

template <bool __v> using bool_constant = integral_constant<bool, __v>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class _Tp, _Tp... __values> struct integer_sequence {
  using value_type = _Tp;
  static constexpr size_t size() noexcept { return sizeof...(__values); }
};

template <class _Tp, _Tp __n> using make_integer_sequence = __make_integer_seq<integer_sequence, _Tp, __n>;
template <size_t... __values> using index_sequence = integer_sequence<size_t, __values...>;
template <size_t __n> using make_index_sequence = make_integer_sequence<size_t, __n>;
template <class... _Ts> using index_sequence_for = make_index_sequence<sizeof...(_Ts)>;

} // namespace std
