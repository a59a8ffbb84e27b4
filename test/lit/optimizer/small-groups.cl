// RUN: clptx %s -fno-merge-groups -o - | FileCheck %s

#define MIRROR(name, size)                                                                                   \
  __attribute__((reqd_work_group_size(size, 1, 1))) kernel void name(global int *x) {                        \
    local int tile[size];                                                                                    \
    tile[get_local_id(0)] = x[get_global_id(0)];                                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    x[get_global_id(0)] = tile[size - 1 - get_local_id(0)];                                                  \
  }

// The mask names only the threads that exist.
// CHECK-LABEL: .entry half_warp$fast(
// CHECK-NOT: bar.sync
// CHECK: bar.warp.sync 65535;
MIRROR(half_warp, 16)

// CHECK-LABEL: .entry past_a_warp(
// CHECK-NOT: bar.warp.sync
// CHECK: bar.sync 0;
MIRROR(past_a_warp, 33)
