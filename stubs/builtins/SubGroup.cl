// cl_khr_subgroups with its extended types: the functions that every work-item of a sub-group calls.
#include "Fence.h"
#include "Warp.h"

BUILTIN uint get_sub_group_size(void) { return laneCount(); }
BUILTIN uint get_num_sub_groups(void) { return warpCount(); }
BUILTIN uint get_sub_group_id(void) { return warpId(); }
BUILTIN uint get_sub_group_local_id(void) { return laneId(); }

HELPER uint enqueuedGroupSize(void) {
  return (uint)get_enqueued_local_size(0) * (uint)get_enqueued_local_size(1) *
         (uint)get_enqueued_local_size(2);
}

BUILTIN uint get_max_sub_group_size(void) {
  return __builtin_elementwise_min(enqueuedGroupSize(), WARP_SIZE);
}
BUILTIN uint get_enqueued_num_sub_groups(void) { return (enqueuedGroupSize() + WARP_SIZE - 1) / WARP_SIZE; }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __nvvm_bar_warp_sync(existingLanes()); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  const bool isWide = scope != memory_scope_sub_group && scope != memory_scope_work_item;
  if (isWide)
    fence(memory_order_release, scope);
  sub_group_barrier(flags);
  if (isWide)
    fence(memory_order_acquire, scope);
}

BUILTIN int sub_group_all(int predicate) { return __nvvm_vote_all_sync(existingLanes(), predicate != 0); }
BUILTIN int sub_group_any(int predicate) { return __nvvm_vote_any_sync(existingLanes(), predicate != 0); }

#define COLLECTIVES(T, op)                                                                                   \
  WARP_OPERATIONS(T, op);                                                                                    \
  BUILTIN T sub_group_reduce_##op(T x) { return reduce_##op(existingLanes(), x); }                           \
  BUILTIN T sub_group_scan_inclusive_##op(T x) { return scanInclusive_##op(existingLanes(), x); }            \
  BUILTIN T sub_group_scan_exclusive_##op(T x) { return scanExclusive_##op(existingLanes(), x); }

#define SPLIT_BROADCAST(N, lo, L, hi, H, T)                                                                  \
  BUILTIN T##N sub_group_broadcast(T##N x, uint lane) {                                                      \
    return (T##N)(sub_group_broadcast(x.lo, lane), sub_group_broadcast(x.hi, lane));                         \
  }

#define DEFINE(T, ...)                                                                                       \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return fromLane(existingLanes(), x, lane); }               \
  FOR_SPLITS(SPLIT_BROADCAST, T);                                                                            \
  COLLECTIVES(T, add);                                                                                       \
  COLLECTIVES(T, min);                                                                                       \
  COLLECTIVES(T, max)
FOR_ALL_TYPES(DEFINE);
