// What every file of the built-in library shares.
//
// Each .cl file here is OpenCL C 3.0, and becomes a library of its own at build time. clptx loads a library
// only if a kernel calls one of its functions, and inlines what it takes. Division and __builtin_sqrtf are
// correctly rounded here, and nothing is contracted.
//
// The compiler itself provides the work-item functions, less the two linear ids, and printf. It treats LLVM's
// atomic instructions from this library as of device scope, and finds compare-and-swap loops by them. A
// function named __nv_* comes from libdevice.
//
// Once a file defines one overload of a name, Clang no longer declares the others. So define the overloads
// that others build on first: float before half, and scalars before vectors.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static __attribute__((overloadable, unused))

// Constants, once the library is linked.
int __clptx_arch(void);              // 90 for sm_90
int __clptx_flush_subnormals(void);  // -cl-denorms-are-zero
int __clptx_unsafe_math(void);       // -cl-unsafe-math-optimizations or -cl-fast-relaxed-math
int __clptx_finite_math(void);       // -cl-finite-math-only or -cl-fast-relaxed-math
int __clptx_correctly_rounded(void); // -cl-fp32-correctly-rounded-divide-sqrt

// The compiler lowers these, for every image type that they are declared with. `Image` must come from a
// kernel parameter, and `sampler` from a parameter or a constant:
//   BUILTIN ulong __clptx_image_texture(Image, sampler_t sampler);
//   BUILTIN ulong __clptx_image_surface(Image);      // the device address for a buffer image
//   BUILTIN int __clptx_image_width(Image);          // and _height, _depth, _array_size,
//   BUILTIN int __clptx_image_channel_order(Image);  // and _channel_type, as CL_* values
uint __clptx_sampler_bits(sampler_t sampler);

// 256 bytes of local memory that all of a library's functions share.
local void *__clptx_group_scratch(void);

HELPER uint groupSize(void) {
  return (uint)get_local_size(0) * (uint)get_local_size(1) * (uint)get_local_size(2);
}

// Lists of types. F gets a type, the signed and unsigned integers of its size, and that size in bits.
#define FOR_NARROW_INTEGERS(F, ...)                                                                          \
  F(char, char, uchar, 8, __VA_ARGS__);                                                                      \
  F(uchar, char, uchar, 8, __VA_ARGS__);                                                                     \
  F(short, short, ushort, 16, __VA_ARGS__);                                                                  \
  F(ushort, short, ushort, 16, __VA_ARGS__)
#define FOR_WIDE_INTEGERS(F, ...)                                                                            \
  F(int, int, uint, 32, __VA_ARGS__);                                                                        \
  F(uint, int, uint, 32, __VA_ARGS__);                                                                       \
  F(long, long, ulong, 64, __VA_ARGS__);                                                                     \
  F(ulong, long, ulong, 64, __VA_ARGS__)
#define FOR_INTEGERS(F, ...)                                                                                 \
  FOR_WIDE_INTEGERS(F, __VA_ARGS__);                                                                         \
  FOR_NARROW_INTEGERS(F, __VA_ARGS__)
#define FOR_FLOATS(F, ...)                                                                                   \
  F(float, int, uint, 32, __VA_ARGS__);                                                                      \
  F(double, long, ulong, 64, __VA_ARGS__);                                                                   \
  F(half, short, ushort, 16, __VA_ARGS__)
#define FOR_ALL_TYPES(F, ...)                                                                                \
  FOR_INTEGERS(F, __VA_ARGS__);                                                                              \
  FOR_FLOATS(F, __VA_ARGS__)

// Lists of widths. A scalar's is empty.
#define FOR_VECTOR_WIDTHS(F, ...)                                                                            \
  F(2, __VA_ARGS__);                                                                                         \
  F(3, __VA_ARGS__);                                                                                         \
  F(4, __VA_ARGS__);                                                                                         \
  F(8, __VA_ARGS__);                                                                                         \
  F(16, __VA_ARGS__)
#define FOR_ALL_WIDTHS(F, ...)                                                                               \
  F(, __VA_ARGS__);                                                                                          \
  FOR_VECTOR_WIDTHS(F, __VA_ARGS__)

// A function is widened by applying its narrower forms to the two parts of each vector. F gets a width, and
// the selector and width of each part.
#define FOR_SPLITS(F, ...)                                                                                   \
  F(2, s0, , s1, , __VA_ARGS__);                                                                             \
  F(3, s01, 2, s2, , __VA_ARGS__);                                                                           \
  F(4, lo, 2, hi, 2, __VA_ARGS__);                                                                           \
  F(8, lo, 4, hi, 4, __VA_ARGS__);                                                                           \
  F(16, lo, 8, hi, 8, __VA_ARGS__)

#define SPLIT1(N, lo, L, hi, H, R, name, A)                                                                  \
  BUILTIN R##N name(A##N a) { return (R##N)(name(a.lo), name(a.hi)); }
#define SPLIT2(N, lo, L, hi, H, R, name, A, B)                                                               \
  BUILTIN R##N name(A##N a, B##N b) { return (R##N)(name(a.lo, b.lo), name(a.hi, b.hi)); }
#define SPLIT3(N, lo, L, hi, H, R, name, A, B, C)                                                            \
  BUILTIN R##N name(A##N a, B##N b, C##N c) { return (R##N)(name(a.lo, b.lo, c.lo), name(a.hi, b.hi, c.hi)); }

// WIDEN2(float, ldexp, float, int) defines every floatN ldexp(floatN, intN).
#define WIDEN1(...) FOR_SPLITS(SPLIT1, __VA_ARGS__)
#define WIDEN2(...) FOR_SPLITS(SPLIT2, __VA_ARGS__)
#define WIDEN3(...) FOR_SPLITS(SPLIT3, __VA_ARGS__)

// The bits of `x` as another type of the same size.
#define AS(T, x) __builtin_astype(x, T)
