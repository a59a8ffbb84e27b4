// Finds the named address space behind a generic pointer.
#include "Builtin.h"

global void *__to_global(void *p) { return __nvvm_isspacep_global(p) ? (global void *)p : 0; }
private
void *__to_private(void *p) { return __nvvm_isspacep_local(p) ? (private void *)p : 0; }

local void *__to_local(void *p) {
  if (!__nvvm_isspacep_shared(p))
    return 0;
  // Before sm_80 the first local variable has address 0. This lets a test for null see the answer instead.
  __builtin_assume((local void *)p != 0);
  return (local void *)p;
}

BUILTIN cl_mem_fence_flags get_fence(const void *p) {
  return __nvvm_isspacep_shared(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags get_fence(void *p) { return get_fence((const void *)p); }
