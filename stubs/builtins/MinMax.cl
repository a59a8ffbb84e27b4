// min, max and clamp.
#include "Builtin.h"

#define ELEMENTWISE(N, T)                                                                                    \
  BUILTIN T##N min(T##N x, T##N y) { return __builtin_elementwise_min(x, y); }                               \
  BUILTIN T##N max(T##N x, T##N y) { return __builtin_elementwise_max(x, y); }                               \
  BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return min(max(x, low), high); }

#define WITH_SCALARS(N, T)                                                                                   \
  BUILTIN T##N min(T##N x, T y) { return min(x, (T##N)y); }                                                  \
  BUILTIN T##N max(T##N x, T y) { return max(x, (T##N)y); }                                                  \
  BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }

#define DEFINE(T, ...)                                                                                       \
  FOR_ALL_WIDTHS(ELEMENTWISE, T);                                                                            \
  FOR_VECTOR_WIDTHS(WITH_SCALARS, T)
FOR_ALL_TYPES(DEFINE);
