// What every file of the built-in library shares.
//
// Each .cl file here is OpenCL C 3.0, and becomes a library of its own at build time. clptx loads a library
// only if a kernel calls one of its functions, and inlines what it takes. Division and __builtin_sqrtf are
// correctly rounded here, and nothing is contracted.
//
// The compiler itself provides the work-item functions, less the two linear ids, and printf. It treats LLVM's
// atomic instructions from this library as of device scope, and finds compare-and-swap loops by them. A
// function named __nv_* comes from libdevice.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))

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

#define FOR_INTEGER_TYPES(F, ...)                                                                            \
  F(char, __VA_ARGS__)                                                                                       \
  F(uchar, __VA_ARGS__) F(short, __VA_ARGS__) F(ushort, __VA_ARGS__) F(int, __VA_ARGS__)                     \
      F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__)
#define FOR_FLOAT_TYPES(F, ...) F(half, __VA_ARGS__) F(float, __VA_ARGS__) F(double, __VA_ARGS__)
#define FOR_VECTOR_WIDTHS(F, ...)                                                                            \
  F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)

// Defines a vector function by its value in lane `i`.
#define LANEWISE(N, Result, name, parameters, lane)                                                          \
  BUILTIN Result##N name parameters {                                                                        \
    Result##N result;                                                                                        \
    _Pragma("unroll") for (int i = 0; i < N; ++i) result[i] = lane;                                          \
    return result;                                                                                           \
  }
