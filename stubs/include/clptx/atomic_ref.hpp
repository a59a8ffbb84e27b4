// Atomic operations on a plain integer, float or double in global or local memory.
#pragma once

#include <type_traits>

namespace clptx {

template <class _Tp> struct __atomic_of;
#define _CLPTX_ATOMIC_OF(_Tp)                                                                                \
  template <> struct __atomic_of<_Tp> : std::type_identity<atomic_##_Tp> {}
_CLPTX_ATOMIC_OF(int);
_CLPTX_ATOMIC_OF(uint);
_CLPTX_ATOMIC_OF(long);
_CLPTX_ATOMIC_OF(ulong);
_CLPTX_ATOMIC_OF(float);
_CLPTX_ATOMIC_OF(double);
#undef _CLPTX_ATOMIC_OF

/// As std::atomic_ref. The order and scope given here are those of the operators, and of every call that
/// names none.
template <class _Tp, memory_order __default_order = memory_order_seq_cst,
          memory_scope __default_scope = memory_scope_device>
class atomic_ref {
public:
  using value_type = std::remove_cvref_t<_Tp>;

private:
  static_assert((std::is_integral_v<_Tp> || std::is_floating_point_v<_Tp>) &&
                    (sizeof(_Tp) == 4 || sizeof(_Tp) == 8),
                "atomic_ref needs int, uint, long, ulong, float or double");
  using _Value = value_type;
  using _Cell = volatile __generic typename __atomic_of<_Value>::type;

  static constexpr memory_order __for_load(memory_order __order) {
    return __order == memory_order_acq_rel   ? memory_order_acquire
           : __order == memory_order_release ? memory_order_relaxed
                                             : __order;
  }
  static constexpr memory_order __for_store(memory_order __order) {
    return __order == memory_order_acq_rel   ? memory_order_release
           : __order == memory_order_acquire ? memory_order_relaxed
                                             : __order;
  }
  // Signed results wrap, as the atomic's own does.
  static _Value __sum(_Value __a, _Value __b, bool __subtracts) {
    using _Wrapping = std::conditional_t<std::is_integral_v<_Value>, ulong, _Value>;
    return _Value(__subtracts ? _Wrapping(__a) - _Wrapping(__b) : _Wrapping(__a) + _Wrapping(__b));
  }

  _Cell *__cell_;

public:
  static constexpr bool is_always_lock_free = true;
  static constexpr size_t required_alignment = sizeof(_Value);

  explicit atomic_ref(volatile __generic _Value &__object) : __cell_(reinterpret_cast<_Cell *>(&__object)) {}
  atomic_ref(const atomic_ref &) = default;
  atomic_ref &operator=(const atomic_ref &) = delete;

  _Value load(memory_order __order = __for_load(__default_order),
              memory_scope __scope = __default_scope) const {
    return atomic_load_explicit(__cell_, __order, __scope);
  }
  void store(_Value __value, memory_order __order = __for_store(__default_order),
             memory_scope __scope = __default_scope) const {
    atomic_store_explicit(__cell_, __value, __order, __scope);
  }
  operator _Value() const { return load(); }
  _Value operator=(_Value __value) const { return store(__value), __value; }

#define _CLPTX_UPDATE(__name)                                                                                \
  _Value __name(_Value __value, memory_order __order = __default_order,                                      \
                memory_scope __scope = __default_scope) const {                                              \
    return atomic_##__name##_explicit(__cell_, __value, __order, __scope);                                   \
  }
  _CLPTX_UPDATE(exchange)
  _CLPTX_UPDATE(fetch_add)
  _CLPTX_UPDATE(fetch_sub)
  _CLPTX_UPDATE(fetch_min)
  _CLPTX_UPDATE(fetch_max)
  _CLPTX_UPDATE(fetch_and)
  _CLPTX_UPDATE(fetch_or)
  _CLPTX_UPDATE(fetch_xor)
#undef _CLPTX_UPDATE

#define _CLPTX_COMPARE_EXCHANGE(__name)                                                                      \
  bool __name(__generic _Value &__expected, _Value __value, memory_order __success, memory_order __failure,  \
              memory_scope __scope = __default_scope) const {                                                \
    return atomic_##__name##_explicit(__cell_, &__expected, __value, __success, __failure, __scope);         \
  }                                                                                                          \
  bool __name(__generic _Value &__expected, _Value __value, memory_order __order = __default_order,          \
              memory_scope __scope = __default_scope) const {                                                \
    return __name(__expected, __value, __order, __for_load(__order), __scope);                               \
  }
  _CLPTX_COMPARE_EXCHANGE(compare_exchange_strong)
  _CLPTX_COMPARE_EXCHANGE(compare_exchange_weak)
#undef _CLPTX_COMPARE_EXCHANGE

  _Value operator+=(_Value __value) const { return __sum(fetch_add(__value), __value, false); }
  _Value operator-=(_Value __value) const { return __sum(fetch_sub(__value), __value, true); }
  _Value operator&=(_Value __value) const { return fetch_and(__value) & __value; }
  _Value operator|=(_Value __value) const { return fetch_or(__value) | __value; }
  _Value operator^=(_Value __value) const { return fetch_xor(__value) ^ __value; }
  _Value operator++() const { return *this += 1; }
  _Value operator--() const { return *this -= 1; }
  _Value operator++(int) const { return fetch_add(1); }
  _Value operator--(int) const { return fetch_sub(1); }
};

template <class _Tp> atomic_ref(_Tp &) -> atomic_ref<std::remove_cvref_t<_Tp>>;

/// For counters and sums, which order nothing else: it needs no fences.
template <class _Tp, memory_scope __scope = memory_scope_device>
using relaxed_atomic_ref = atomic_ref<_Tp, memory_order_relaxed, __scope>;

} // namespace clptx
