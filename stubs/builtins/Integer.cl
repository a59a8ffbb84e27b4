// The integer functions, less min, max and clamp.
#include "Builtin.h"

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

// Where a type twice as wide exists.
#define BY_WIDENING(T, Wide, bits, lowest, highest)                                                          \
  BUILTIN T mul_hi(T x, T y) { return (Wide)x * y >> bits; }                                                 \
  BUILTIN T mad_sat(T x, T y, T z) { return MIN(MAX((Wide)((Wide)x * y + z), (Wide)lowest), (Wide)highest); }
BY_WIDENING(char, int, 8, CHAR_MIN, CHAR_MAX);
BY_WIDENING(uchar, uint, 8, 0, UCHAR_MAX);
BY_WIDENING(short, int, 16, SHRT_MIN, SHRT_MAX);
BY_WIDENING(ushort, uint, 16, 0, USHRT_MAX);
BY_WIDENING(int, long, 32, INT_MIN, INT_MAX);
BY_WIDENING(uint, ulong, 32, 0, UINT_MAX);

// Clang's own built-ins for these take long long, which has 128 bits in OpenCL.
long signedHighProduct(long, long) __asm("llvm.nvvm.mulhi.ll");
ulong unsignedHighProduct(ulong, ulong) __asm("llvm.nvvm.mulhi.ull");
BUILTIN long mul_hi(long x, long y) { return signedHighProduct(x, y); }
BUILTIN ulong mul_hi(ulong x, ulong y) { return unsignedHighProduct(x, y); }

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  return mul_hi(x, y) != 0 ? ULONG_MAX : __builtin_elementwise_add_sat(x * y, z);
}

BUILTIN long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * y + z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

// PTX has instructions for these in 32 bits.
BUILTIN int add_sat(int x, int y) {
  __asm("add.sat.s32 %0, %0, %1;" : "+r"(x) : "r"(y));
  return x;
}

BUILTIN int sub_sat(int x, int y) {
  __asm("sub.sat.s32 %0, %0, %1;" : "+r"(x) : "r"(y));
  return x;
}

BUILTIN uint abs_diff(int x, int y) { return __nvvm_sad_i(x, y, 0); }
BUILTIN uint abs_diff(uint x, uint y) { return __nvvm_sad_ui(x, y, 0); }

#define SATURATING(T, ...)                                                                                   \
  BUILTIN T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }                                \
  BUILTIN T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }
#define OTHER_THAN_32_BITS(T, S, U, ...)                                                                     \
  SATURATING(T);                                                                                             \
  BUILTIN U abs_diff(T x, T y) { return (U)MAX(x, y) - (U)MIN(x, y); }
SATURATING(uint);
FOR_NARROW_INTEGERS(OTHER_THAN_32_BITS);
OTHER_THAN_32_BITS(long, long, ulong);
OTHER_THAN_32_BITS(ulong, long, ulong);

#define DEFINE(T, S, U, bits, ...)                                                                           \
  BUILTIN U abs(T x) { return x < 0 ? -(U)x : (U)x; }                                                        \
  BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                                              \
  BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }                                             \
  BUILTIN T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }                                         \
  BUILTIN T clz(T x) { return __builtin_clzg((U)x, bits); }                                                  \
  BUILTIN T ctz(T x) { return __builtin_ctzg((U)x, bits); }                                                  \
  BUILTIN T popcount(T x) { return __builtin_popcountg((U)x); }                                              \
  BUILTIN T rotate(T x, T count) { return __builtin_rotateleft##bits(x, count); }                            \
  WIDEN1(U, abs, T);                                                                                         \
  WIDEN1(T, clz, T);                                                                                         \
  WIDEN1(T, ctz, T);                                                                                         \
  WIDEN1(T, popcount, T);                                                                                    \
  WIDEN2(U, abs_diff, T, T);                                                                                 \
  WIDEN2(T, add_sat, T, T);                                                                                  \
  WIDEN2(T, sub_sat, T, T);                                                                                  \
  WIDEN2(T, hadd, T, T);                                                                                     \
  WIDEN2(T, rhadd, T, T);                                                                                    \
  WIDEN2(T, mul_hi, T, T);                                                                                   \
  WIDEN2(T, rotate, T, T);                                                                                   \
  WIDEN3(T, mad_hi, T, T, T);                                                                                \
  WIDEN3(T, mad_sat, T, T, T)
FOR_INTEGERS(DEFINE);

#define UPSAMPLE(R, High, Low, bits)                                                                         \
  BUILTIN R upsample(High high, Low low) { return (R)(Low)high << bits | low; }                              \
  WIDEN2(R, upsample, High, Low)
UPSAMPLE(short, char, uchar, 8);
UPSAMPLE(ushort, uchar, uchar, 8);
UPSAMPLE(int, short, ushort, 16);
UPSAMPLE(uint, ushort, ushort, 16);
UPSAMPLE(long, int, uint, 32);
UPSAMPLE(ulong, uint, uint, 32);

// The full multiplication is allowed, and is the faster one: the hardware emulates PTX's mul24.
#define ON_24_BITS(T)                                                                                        \
  BUILTIN T mul24(T x, T y) { return (uint)x * (uint)y; }                                                    \
  BUILTIN T mad24(T x, T y, T z) { return (uint)x * (uint)y + (uint)z; }                                     \
  WIDEN2(T, mul24, T, T);                                                                                    \
  WIDEN3(T, mad24, T, T, T)
ON_24_BITS(int);
ON_24_BITS(uint);
