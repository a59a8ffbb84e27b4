// min, max and clamp.
#include "Builtin.h"

#define WIDEN(N, T)                                                                                          \
  LANEWISE(N, T, min, (T##N x, T##N y), min(x[i], y[i]))                                                     \
  LANEWISE(N, T, min, (T##N x, T y), min(x[i], y))                                                           \
  LANEWISE(N, T, max, (T##N x, T##N y), max(x[i], y[i]))                                                     \
  LANEWISE(N, T, max, (T##N x, T y), max(x[i], y))                                                           \
  LANEWISE(N, T, clamp, (T##N x, T##N low, T##N high), clamp(x[i], low[i], high[i]))                         \
  LANEWISE(N, T, clamp, (T##N x, T low, T high), clamp(x[i], low, high))

#define DEFINE(T, ...)                                                                                       \
  BUILTIN T min(T x, T y) { return __builtin_elementwise_min(x, y); }                                        \
  BUILTIN T max(T x, T y) { return __builtin_elementwise_max(x, y); }                                        \
  BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }                                     \
  FOR_VECTOR_WIDTHS(WIDEN, T)

FOR_INTEGER_TYPES(DEFINE)
FOR_FLOAT_TYPES(DEFINE)
