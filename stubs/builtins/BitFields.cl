// cl_khr_extended_bit_ops.
#include "Builtin.h"

#define INSTRUCTIONS(S, U, bits, constraint)                                                                 \
  HELPER S extract(S base, uint offset, uint count) {                                                        \
    __asm("bfe.s" #bits " %0, %0, %1, %2;" : "+" constraint(base) : "r"(offset), "r"(count));                \
    return base;                                                                                             \
  }                                                                                                          \
  HELPER U extract(U base, uint offset, uint count) {                                                        \
    __asm("bfe.u" #bits " %0, %0, %1, %2;" : "+" constraint(base) : "r"(offset), "r"(count));                \
    return base;                                                                                             \
  }                                                                                                          \
  HELPER U insert(U base, U field, uint offset, uint count) {                                                \
    __asm("bfi.b" #bits " %0, %1, %0, %2, %3;"                                                               \
          : "+" constraint(base)                                                                             \
          : constraint(field), "r"(offset), "r"(count));                                                     \
    return base;                                                                                             \
  }
INSTRUCTIONS(int, uint, 32, "r");
INSTRUCTIONS(long, ulong, 64, "l");

#define SPLIT(N, lo, L, hi, H, T, S, U)                                                                      \
  BUILTIN T##N bitfield_insert(T##N base, T##N field, uint offset, uint count) {                             \
    return (T##N)(bitfield_insert(base.lo, field.lo, offset, count),                                         \
                  bitfield_insert(base.hi, field.hi, offset, count));                                        \
  }                                                                                                          \
  SPLIT_EXTRACT(N, lo, hi, S, bitfield_extract_signed, T);                                                   \
  SPLIT_EXTRACT(N, lo, hi, U, bitfield_extract_unsigned, T)
#define SPLIT_EXTRACT(N, lo, hi, R, name, T)                                                                 \
  BUILTIN R##N name(T##N base, uint offset, uint count) {                                                    \
    return (R##N)(name(base.lo, offset, count), name(base.hi, offset, count));                               \
  }

// Adding a zero of the register's type promotes the narrow types, and picks the signedness.
#define DEFINE(T, S, U, ...)                                                                                 \
  BUILTIN T bitfield_insert(T base, T field, uint offset, uint count) {                                      \
    return insert((U)base + 0u, (U)field + 0u, offset, count);                                               \
  }                                                                                                          \
  BUILTIN S bitfield_extract_signed(T base, uint offset, uint count) {                                       \
    return extract((S)base + 0, offset, count);                                                              \
  }                                                                                                          \
  BUILTIN U bitfield_extract_unsigned(T base, uint offset, uint count) {                                     \
    return extract((U)base + 0u, offset, count);                                                             \
  }                                                                                                          \
  BUILTIN T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }                                 \
  FOR_SPLITS(SPLIT, T, S, U);                                                                                \
  WIDEN1(T, bit_reverse, T)
FOR_INTEGERS(DEFINE);
