// The atomic_ and atom_ functions of OpenCL C 1.x, which are relaxed and of device scope.
#include "Builtin.h"

#define FETCH(prefix, name, T, space)                                                                        \
  BUILTIN T prefix##name(volatile space T *p, T value) {                                                     \
    return __atomic_fetch_##name((space T *)p, value, __ATOMIC_RELAXED);                                     \
  }

#define DEFINE(prefix, T, space)                                                                             \
  FETCH(prefix, add, T, space);                                                                              \
  FETCH(prefix, sub, T, space);                                                                              \
  FETCH(prefix, min, T, space);                                                                              \
  FETCH(prefix, max, T, space);                                                                              \
  FETCH(prefix, and, T, space);                                                                              \
  FETCH(prefix, or, T, space);                                                                               \
  FETCH(prefix, xor, T, space);                                                                              \
  BUILTIN T prefix##inc(volatile space T *p) { return prefix##add(p, (T)1); }                                \
  BUILTIN T prefix##dec(volatile space T *p) { return prefix##add(p, (T) - 1); }                             \
  BUILTIN T prefix##xchg(volatile space T *p, T value) {                                                     \
    return __atomic_exchange_n((space T *)p, value, __ATOMIC_RELAXED);                                       \
  }                                                                                                          \
  BUILTIN T prefix##cmpxchg(volatile space T *p, T expected, T value) {                                      \
    __atomic_compare_exchange_n((space T *)p, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);  \
    return expected;                                                                                         \
  }

#define IN_SPACE(space)                                                                                      \
  DEFINE(atomic_, int, space);                                                                               \
  DEFINE(atomic_, uint, space);                                                                              \
  DEFINE(atom_, int, space);                                                                                 \
  DEFINE(atom_, uint, space);                                                                                \
  DEFINE(atom_, long, space);                                                                                \
  DEFINE(atom_, ulong, space);                                                                               \
  BUILTIN float atomic_xchg(volatile space float *p, float value) {                                          \
    return as_float(atomic_xchg((volatile space uint *)p, as_uint(value)));                                  \
  }

IN_SPACE(global);
IN_SPACE(local);
IN_SPACE(generic);
