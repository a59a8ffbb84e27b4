// The work-group collectives. Each warp leaves one value in local memory, between two barriers.
#include "Warp.h"

BUILTIN int work_group_all(int predicate) { return __nvvm_bar0_and(predicate != 0); }
BUILTIN int work_group_any(int predicate) { return __nvvm_bar0_or(predicate != 0); }

#define COLLECTIVES(T, op)                                                                                   \
  WARP_OPERATIONS(T, op);                                                                                    \
                                                                                                             \
  /* Combines the totals of the first `count` warps, which their last lanes hold. */                         \
  HELPER T acrossWarps_##op(uint count, T totalOfWarp) {                                                     \
    local T *const totals = __clptx_group_scratch();                                                         \
    if (laneId() == laneCount() - 1)                                                                         \
      totals[warpId()] = totalOfWarp;                                                                        \
    __syncthreads();                                                                                         \
    T total = IDENTITY_##op(T);                                                                              \
    for (uint warp = 0; warp < count; ++warp)                                                                \
      total = COMBINE_##op(T, total, totals[warp]);                                                          \
    __syncthreads();                                                                                         \
    return total;                                                                                            \
  }                                                                                                          \
                                                                                                             \
  BUILTIN T work_group_reduce_##op(T x) {                                                                    \
    return acrossWarps_##op(warpCount(), reduce_##op(existingLanes(), x));                                   \
  }                                                                                                          \
                                                                                                             \
  BUILTIN T work_group_scan_inclusive_##op(T x) {                                                            \
    const T inWarp = scanInclusive_##op(existingLanes(), x), before = acrossWarps_##op(warpId(), inWarp);    \
    return COMBINE_##op(T, before, inWarp);                                                                  \
  }                                                                                                          \
                                                                                                             \
  BUILTIN T work_group_scan_exclusive_##op(T x) {                                                            \
    const T inWarp = scanExclusive_##op(existingLanes(), x);                                                 \
    const T before = acrossWarps_##op(warpId(), COMBINE_##op(T, inWarp, x));                                 \
    return COMBINE_##op(T, before, inWarp);                                                                  \
  }

#define DEFINE(T, ...)                                                                                       \
  HELPER T broadcast(T x, bool isSource) {                                                                   \
    local T *const slot = __clptx_group_scratch();                                                           \
    if (isSource)                                                                                            \
      *slot = x;                                                                                             \
    __syncthreads();                                                                                         \
    x = *slot;                                                                                               \
    __syncthreads();                                                                                         \
    return x;                                                                                                \
  }                                                                                                          \
  BUILTIN T work_group_broadcast(T x, size_t i) { return broadcast(x, get_local_linear_id() == i); }         \
  BUILTIN T work_group_broadcast(T x, size_t i, size_t j) {                                                  \
    return work_group_broadcast(x, j * get_local_size(0) + i);                                               \
  }                                                                                                          \
  BUILTIN T work_group_broadcast(T x, size_t i, size_t j, size_t k) {                                        \
    return work_group_broadcast(x, i, k * get_local_size(1) + j);                                            \
  }                                                                                                          \
  COLLECTIVES(T, add);                                                                                       \
  COLLECTIVES(T, min);                                                                                       \
  COLLECTIVES(T, max)

FOR_WIDE_INTEGERS(DEFINE);
FOR_FLOATS(DEFINE);

// For <clptx/collectives.hpp>: some work-items fill one of 32 slots each, and then all read one.
ulong __clptx_group_exchange(ulong value, bool writes, uint writtenSlot, uint readSlot) {
  local ulong *const slots = __clptx_group_scratch();
  if (writes)
    slots[writtenSlot] = value;
  __syncthreads();
  value = slots[readSlot];
  __syncthreads();
  return value;
}
