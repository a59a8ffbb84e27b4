// The hardware's approximate instructions, which flush subnormals only when the options say so.
#pragma once

#include "Builtin.h"

#define APPROXIMATE(name, instruction)                                                                       \
  HELPER float name(float x) {                                                                               \
    return __clptx_flush_subnormals() ? __nvvm_##instruction##_approx_ftz_f(x)                               \
                                      : __nvvm_##instruction##_approx_f(x);                                  \
  }

APPROXIMATE(approximateSin, sin);
APPROXIMATE(approximateCos, cos);
APPROXIMATE(approximateExp2, ex2);
APPROXIMATE(approximateLog2, lg2);
APPROXIMATE(approximateSqrt, sqrt);
APPROXIMATE(approximateRsqrt, rsqrt);

HELPER float approximateQuotient(float x, float y) {
  return __clptx_flush_subnormals() ? __nvvm_div_approx_ftz_f(x, y) : __nvvm_div_approx_f(x, y);
}

// Within 2 ulp over the whole range, like the user's own division.
HELPER float quotient(float x, float y) {
  float divFull(float, float) __asm("llvm.nvvm.div.full");
  float divFullFlushing(float, float) __asm("llvm.nvvm.div.full.ftz");
  if (__clptx_correctly_rounded())
    return x / y;
  return __clptx_flush_subnormals() ? divFullFlushing(x, y) : divFull(x, y);
}

HELPER double quotient(double x, double y) { return x / y; }
HELPER half quotient(half x, half y) { return x / y; }
