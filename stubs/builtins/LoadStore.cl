// vloadN and vstoreN, whose addresses are aligned only for one element.
#include "Builtin.h"

#define LOAD(N, T, space)                                                                                    \
  BUILTIN T##N vload##N(size_t offset, const space T *p) {                                                   \
    return *(const space Unaligned_##T##N *)(p + offset * N);                                                \
  }
#define STORE(N, T, space)                                                                                   \
  BUILTIN void vstore##N(T##N value, size_t offset, space T *p) {                                            \
    *(space Unaligned_##T##N *)(p + offset * N) = value;                                                     \
  }

// A vector of three takes the room of four, so it is moved in parts.
#define LOADS(T, space)                                                                                      \
  LOAD(2, T, space);                                                                                         \
  LOAD(4, T, space);                                                                                         \
  LOAD(8, T, space);                                                                                         \
  LOAD(16, T, space);                                                                                        \
  BUILTIN T##3 vload3(size_t offset, const space T *p) {                                                     \
    return (T##3)(vload2(0, p + offset * 3), p[offset * 3 + 2]);                                             \
  }
#define STORES(T, space)                                                                                     \
  STORE(2, T, space);                                                                                        \
  STORE(4, T, space);                                                                                        \
  STORE(8, T, space);                                                                                        \
  STORE(16, T, space);                                                                                       \
  BUILTIN void vstore3(T##3 value, size_t offset, space T *p) {                                              \
    vstore2(value.s01, 0, p + offset * 3);                                                                   \
    p[offset * 3 + 2] = value.s2;                                                                            \
  }

#define UNALIGNED(N, T) typedef T##N __attribute__((aligned(sizeof(T)), unused)) Unaligned_##T##N
#define DEFINE(T, ...)                                                                                       \
  FOR_VECTOR_WIDTHS(UNALIGNED, T);                                                                           \
  LOADS(T, global);                                                                                          \
  LOADS(T, local);                                                                                           \
  LOADS(T, private);                                                                                         \
  LOADS(T, generic);                                                                                         \
  LOADS(T, constant);                                                                                        \
  STORES(T, global);                                                                                         \
  STORES(T, local);                                                                                          \
  STORES(T, private);                                                                                        \
  STORES(T, generic)
FOR_ALL_TYPES(DEFINE);
