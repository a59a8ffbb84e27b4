// Copies by a whole work-group. Each work-item moves its share at once, and waiting is a barrier.
#include "Builtin.h"

#define COPIES(N, T)                                                                                         \
  COPY(T##N, local, global, i, i *stride);                                                                   \
  COPY(T##N, global, local, i *stride, i);                                                                   \
  BUILTIN void prefetch(const global T##N *p, size_t count) {                                                \
    prefetchBytes((const global char *)p, count * sizeof *p);                                                \
  }

#define COPY(T, toSpace, fromSpace, toIndex, fromIndex)                                                      \
  BUILTIN event_t async_work_group_strided_copy(toSpace T *to, const fromSpace T *from, size_t count,        \
                                                size_t stride, event_t event) {                              \
    /* One end is in local memory, so the count is small. */                                                 \
    for (uint i = get_local_linear_id(); i < (uint)count; i += groupSize())                                  \
      to[toIndex] = from[fromIndex];                                                                         \
    return event;                                                                                            \
  }                                                                                                          \
  BUILTIN event_t async_work_group_copy(toSpace T *to, const fromSpace T *from, size_t count,                \
                                        event_t event) {                                                     \
    return async_work_group_strided_copy(to, from, count, 1, event);                                         \
  }

HELPER void prefetchBytes(const global char *p, size_t bytes) {
  const size_t lineBytes = 128, maxBytes = 8 * lineBytes;
  for (size_t offset = 0; offset < bytes && offset < maxBytes; offset += lineBytes)
    __asm volatile("prefetch.global.L2 [%0];" ::"l"(p + offset));
}

#define DEFINE(T, ...) FOR_ALL_WIDTHS(COPIES, T)
FOR_ALL_TYPES(DEFINE);

BUILTIN void wait_group_events(int count, private event_t *events) { __syncthreads(); }
BUILTIN void wait_group_events(int count, generic event_t *events) { __syncthreads(); }
