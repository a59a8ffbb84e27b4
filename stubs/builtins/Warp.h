// What the sub-group and work-group functions are built from. A sub-group is a warp.
#pragma once

#include "Builtin.h"

#define WARP_SIZE 32u
#define WHOLE_WARP 0xffffffffu

HELPER uint laneId(void) { return __nvvm_read_ptx_sreg_laneid(); }
HELPER uint warpId(void) { return (uint)get_local_linear_id() / WARP_SIZE; }
HELPER uint warpCount(void) { return (groupSize() + WARP_SIZE - 1) / WARP_SIZE; }
// Only the last warp of a group can be short.
HELPER bool isWholeWarp(void) { return groupSize() % WARP_SIZE == 0 || warpId() < groupSize() / WARP_SIZE; }
HELPER uint laneCount(void) { return isWholeWarp() ? WARP_SIZE : groupSize() % WARP_SIZE; }
HELPER uint existingLanes(void) { return isWholeWarp() ? WHOLE_WARP : (1u << groupSize() % WARP_SIZE) - 1; }

// Defines fromLane(members, value, lane) and its relatives for every scalar type.
#define EXCHANGE(name, mode, bound)                                                                          \
  HELPER uint name(uint members, uint value, uint operand) {                                                 \
    return __nvvm_shfl_sync_##mode##_i32(members, value, operand, bound);                                    \
  }                                                                                                          \
  HELPER ulong name(uint members, ulong value, uint operand) {                                               \
    return as_ulong(                                                                                         \
        (uint2)(name(members, as_uint2(value).x, operand), name(members, as_uint2(value).y, operand)));      \
  }                                                                                                          \
  EXCHANGE_AS(name, char, uchar, uint);                                                                      \
  EXCHANGE_AS(name, uchar, uchar, uint);                                                                     \
  EXCHANGE_AS(name, short, ushort, uint);                                                                    \
  EXCHANGE_AS(name, ushort, ushort, uint);                                                                   \
  EXCHANGE_AS(name, half, ushort, uint);                                                                     \
  EXCHANGE_AS(name, int, uint, uint);                                                                        \
  EXCHANGE_AS(name, float, uint, uint);                                                                      \
  EXCHANGE_AS(name, long, ulong, ulong);                                                                     \
  EXCHANGE_AS(name, double, ulong, ulong)
#define EXCHANGE_AS(name, T, U, Register)                                                                    \
  HELPER T name(uint members, T value, uint operand) {                                                       \
    return AS(T, (U)name(members, (Register)AS(U, value), operand));                                         \
  }

EXCHANGE(fromLane, idx, 31);
EXCHANGE(fromPartner, bfly, 31);
EXCHANGE(fromBelow, up, 0);
EXCHANGE(fromAbove, down, 31);

// The operations of reductions and scans, each with its identity.
#define COMBINE_add(T, a, b) (T)(WRAPPING(T, a) + b)
#define COMBINE_mul(T, a, b) (T)(WRAPPING(T, a) * b)
#define COMBINE_min(T, a, b) __builtin_elementwise_min(a, b)
#define COMBINE_max(T, a, b) __builtin_elementwise_max(a, b)
#define COMBINE_and(T, a, b) (T)(a & b)
#define COMBINE_or(T, a, b) (T)(a | b)
#define COMBINE_xor(T, a, b) (T)(a ^ b)
#define IDENTITY_add(T) (T)0
#define IDENTITY_mul(T) (T)1
#define IDENTITY_min(T) (T) HIGHEST_##T
#define IDENTITY_max(T) (T) LOWEST(T)
#define IDENTITY_and(T) (T) - 1
#define IDENTITY_or(T) (T)0
#define IDENTITY_xor(T) (T)0

#define HIGHEST_char CHAR_MAX
#define HIGHEST_uchar UCHAR_MAX
#define HIGHEST_short SHRT_MAX
#define HIGHEST_ushort USHRT_MAX
#define HIGHEST_int INT_MAX
#define HIGHEST_uint UINT_MAX
#define HIGHEST_long LONG_MAX
#define HIGHEST_ulong ULONG_MAX
#define HIGHEST_half INFINITY
#define HIGHEST_float INFINITY
#define HIGHEST_double INFINITY
#define LOWEST(T) (-HIGHEST_##T - 1)
// Signed overflow must wrap, like the hardware's reduction.
#define WRAPPING(T, a)                                                                                       \
  _Generic((T)0, half: a, float: a, double: a, long: (ulong)a, ulong: a, default: (uint)a)

// The reduction and scans over `members`, which all make the call. A whole warp takes five steps, and any
// other set of lanes one step for each.
#define WARP_OPERATIONS(T, op)                                                                               \
  HELPER T fold_##op(uint members, uint chosen, T value) {                                                   \
    T total = IDENTITY_##op(T);                                                                              \
    _Pragma("nounroll") for (uint rest = members; rest != 0; rest &= rest - 1) {                             \
      const T other = fromLane(members, value, __builtin_ctz(rest));                                         \
      if (rest & -rest & chosen)                                                                             \
        total = COMBINE_##op(T, total, other);                                                               \
    }                                                                                                        \
    return total;                                                                                            \
  }                                                                                                          \
                                                                                                             \
  HELPER T reduceClusters_##op(uint members, uint size, T value) {                                           \
    if (__builtin_expect(members != WHOLE_WARP, 0))                                                          \
      return fold_##op(members, WHOLE_WARP >> (WARP_SIZE - size) << (laneId() & -size), value);              \
    _Pragma("unroll") for (uint distance = WARP_SIZE / 2; distance != 0;                                     \
                           distance /= 2) if (distance < size) {                                             \
      const T other = fromPartner(WHOLE_WARP, value, distance);                                              \
      value = COMBINE_##op(T, value, other);                                                                 \
    }                                                                                                        \
    return value;                                                                                            \
  }                                                                                                          \
                                                                                                             \
  HELPER T reduce_##op(uint members, T value) {                                                              \
    if (HAS_REDUX(T, op) && __clptx_arch() >= 80)                                                            \
      return REDUX_##op(T, value, members);                                                                  \
    return reduceClusters_##op(members, WARP_SIZE, value);                                                   \
  }                                                                                                          \
                                                                                                             \
  HELPER T scanInclusive_##op(uint members, T value) {                                                       \
    if (__builtin_expect(members != WHOLE_WARP, 0))                                                          \
      return fold_##op(members, __nvvm_read_ptx_sreg_lanemask_le(), value);                                  \
    _Pragma("unroll") for (uint distance = 1; distance < WARP_SIZE; distance *= 2) {                         \
      const T other = fromBelow(WHOLE_WARP, value, distance);                                                \
      if (laneId() >= distance)                                                                              \
        value = COMBINE_##op(T, other, value);                                                               \
    }                                                                                                        \
    return value;                                                                                            \
  }                                                                                                          \
                                                                                                             \
  HELPER T scanExclusive_##op(uint members, T value) {                                                       \
    if (__builtin_expect(members != WHOLE_WARP, 0))                                                          \
      return fold_##op(members, __nvvm_read_ptx_sreg_lanemask_lt(), value);                                  \
    const T before = fromBelow(WHOLE_WARP, scanInclusive_##op(WHOLE_WARP, value), 1);                        \
    return laneId() == 0 ? IDENTITY_##op(T) : before;                                                        \
  }

// From sm_80, one instruction reduces integers of up to 32 bits. It cannot multiply.
#define HAS_REDUX(T, op) (sizeof(T) <= 4 && (T)0.5f == 0 && IDENTITY_##op(T) != 1)
#define REDUX_add(T, value, members) __nvvm_redux_sync_add(value, members)
#define REDUX_mul(T, value, members) value
#define REDUX_min(T, value, members)                                                                         \
  ((T) - 1 < 0 ? __nvvm_redux_sync_min(value, members) : __nvvm_redux_sync_umin(value, members))
#define REDUX_max(T, value, members)                                                                         \
  ((T) - 1 < 0 ? __nvvm_redux_sync_max(value, members) : __nvvm_redux_sync_umax(value, members))
#define REDUX_and(T, value, members) __nvvm_redux_sync_and(value, members)
#define REDUX_or(T, value, members) __nvvm_redux_sync_or(value, members)
#define REDUX_xor(T, value, members) __nvvm_redux_sync_xor(value, members)
