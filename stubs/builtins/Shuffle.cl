// shuffle and shuffle2.
#include "Builtin.h"

#define SPLIT(N, M, T, U, part)                                                                              \
  BUILTIN T##N shuffle(T##M x, U##N mask) { return (T##N)(part(x, mask.lo), part(x, mask.hi)); }             \
  BUILTIN T##N shuffle2(T##M x, T##M y, U##N mask) {                                                         \
    return (T##N)(part##2(x, y, mask.lo), part##2(x, y, mask.hi));                                           \
  }

// Choosing a half at each bit of the index keeps the vector in registers, which indexing it would not.
#define FROM_WIDTH(M, T, U)                                                                                  \
  HELPER T pick(T##M x, uint index) { return pick((index & M / 2) != 0 ? x.hi : x.lo, index); }              \
  HELPER T pick2(T##M x, T##M y, uint index) { return pick((index & M) != 0 ? y : x, index); }               \
  SPLIT(2, M, T, U, pick);                                                                                   \
  SPLIT(4, M, T, U, shuffle);                                                                                \
  SPLIT(8, M, T, U, shuffle);                                                                                \
  SPLIT(16, M, T, U, shuffle)

#define DEFINE(T, S, U, ...)                                                                                 \
  HELPER T pick(T x, uint index) { return x; }                                                               \
  FROM_WIDTH(2, T, U);                                                                                       \
  FROM_WIDTH(4, T, U);                                                                                       \
  FROM_WIDTH(8, T, U);                                                                                       \
  FROM_WIDTH(16, T, U)
FOR_ALL_TYPES(DEFINE);
