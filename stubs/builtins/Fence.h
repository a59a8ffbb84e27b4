#pragma once

#include "Builtin.h"

#define FENCE_AT(ptxScope, membarScope, sequential)                                                          \
  do {                                                                                                       \
    if (__clptx_arch() < 70)                                                                                 \
      __nvvm_membar_##membarScope();                                                                         \
    else if (sequential)                                                                                     \
      __asm volatile("fence.sc." #ptxScope ";" ::: "memory");                                                \
    else                                                                                                     \
      __asm volatile("fence.acq_rel." #ptxScope ";" ::: "memory");                                           \
  } while (0)

// The hardware's narrowest scope is the work-group.
HELPER void fence(memory_order order, memory_scope scope) {
  if (scope == memory_scope_all_svm_devices)
    FENCE_AT(sys, sys, order == memory_order_seq_cst);
  else if (scope == memory_scope_device)
    FENCE_AT(gpu, gl, order == memory_order_seq_cst);
  else
    FENCE_AT(cta, cta, order == memory_order_seq_cst);
}
