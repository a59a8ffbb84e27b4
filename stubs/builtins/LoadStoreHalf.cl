// vload_half, vstore_half and their aligned forms.
#include "Builtin.h"

#define FOR_POWERS_OF_TWO(F, ...)                                                                            \
  F(2, __VA_ARGS__);                                                                                         \
  F(4, __VA_ARGS__);                                                                                         \
  F(8, __VA_ARGS__);                                                                                         \
  F(16, __VA_ARGS__)

#define LOAD(N, space)                                                                                       \
  BUILTIN float##N vload_half##N(size_t offset, const space half *p) {                                       \
    return convert_float##N(vload##N(offset, p));                                                            \
  }
#define ALIGNED_LOAD(N, space)                                                                               \
  BUILTIN float##N vloada_half##N(size_t offset, const space half *p) {                                      \
    return convert_float##N(((const space half##N *)p)[offset]);                                             \
  }
#define STORE(N, T, space, rounding)                                                                         \
  BUILTIN void vstore_half##N##rounding(T##N value, size_t offset, space half *p) {                          \
    vstore##N(convert_half##N##rounding(value), offset, p);                                                  \
  }
#define ALIGNED_STORE(N, T, space, rounding)                                                                 \
  BUILTIN void vstorea_half##N##rounding(T##N value, size_t offset, space half *p) {                         \
    ((space half##N *)p)[offset] = convert_half##N##rounding(value);                                         \
  }

// An aligned vector of three is spaced like one of four, but the fourth element is not its own.
#define LOADS(space)                                                                                         \
  BUILTIN float vload_half(size_t offset, const space half *p) { return p[offset]; }                         \
  BUILTIN float3 vloada_half3(size_t offset, const space half *p) {                                          \
    return convert_float3(vload3(0, p + offset * 4));                                                        \
  }                                                                                                          \
  FOR_VECTOR_WIDTHS(LOAD, space);                                                                            \
  FOR_POWERS_OF_TWO(ALIGNED_LOAD, space)
#define STORES_AS(T, space, rounding)                                                                        \
  BUILTIN void vstore_half##rounding(T value, size_t offset, space half *p) {                                \
    p[offset] = convert_half##rounding(value);                                                               \
  }                                                                                                          \
  BUILTIN void vstorea_half3##rounding(T##3 value, size_t offset, space half *p) {                           \
    vstore3(convert_half3##rounding(value), 0, p + offset * 4);                                              \
  }                                                                                                          \
  FOR_VECTOR_WIDTHS(STORE, T, space, rounding);                                                              \
  FOR_POWERS_OF_TWO(ALIGNED_STORE, T, space, rounding)
#define STORES(T, space)                                                                                     \
  STORES_AS(T, space, );                                                                                     \
  STORES_AS(T, space, _rte);                                                                                 \
  STORES_AS(T, space, _rtz);                                                                                 \
  STORES_AS(T, space, _rtp);                                                                                 \
  STORES_AS(T, space, _rtn)
#define DEFINE(space)                                                                                        \
  LOADS(space);                                                                                              \
  STORES(float, space);                                                                                      \
  STORES(double, space)

DEFINE(global);
DEFINE(local);
DEFINE(private);
DEFINE(generic);
LOADS(constant);
