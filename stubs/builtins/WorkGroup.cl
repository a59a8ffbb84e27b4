// Linear ids, barriers and fences.
#include "Builtin.h"

BUILTIN size_t get_global_linear_id(void) {
  size_t id = 0;
#pragma unroll
  for (int dimension = 2; dimension >= 0; --dimension)
    id = id * get_global_size(dimension) + (get_global_id(dimension) - get_global_offset(dimension));
  return id;
}

BUILTIN size_t get_local_linear_id(void) {
  return ((uint)get_local_id(2) * (uint)get_local_size(1) + (uint)get_local_id(1)) * (uint)get_local_size(0) +
         (uint)get_local_id(0);
}

// The hardware's barrier orders all memory within the group, whatever the flags.
BUILTIN void barrier(cl_mem_fence_flags flags) { __syncthreads(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __syncthreads(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope == memory_scope_all_svm_devices)
    __nvvm_membar_sys();
  else if (scope == memory_scope_device)
    __nvvm_membar_gl();
  __syncthreads();
}

// OpenCL 1.2 promises no order between groups, but programs lean on it.
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  if (flags & ~CLK_LOCAL_MEM_FENCE)
    __nvvm_membar_gl();
  else
    __nvvm_membar_cta();
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
