// Sums as OpenCL 1.2 programs do, which have no atomic addition of floats. clptx makes each loop one instruction.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void swap_loop_float(global const float *values, volatile global float *sum) {
  float value = values[get_global_id(0)];
  union {
    float number;
    uint bits;
  } old, next;
  do {
    old.number = *sum;
    next.number = old.number + value;
  } while (atomic_cmpxchg((volatile global uint *)sum, old.bits, next.bits) != old.bits);
}

kernel void swap_loop_double(global const double *values, volatile global double *sum) {
  double value = values[get_global_id(0)];
  ulong seen = as_ulong(*sum), expected;
  do {
    expected = seen;
    seen = atom_cmpxchg((volatile global ulong *)sum, expected, as_ulong(as_double(expected) + value));
  } while (seen != expected);
}
