// Sums with cl_ext_float_atomics, which needs OpenCL C 2.0 or later.

kernel void fetch_add_float(global const float *values, volatile global atomic_float *sum) {
  atomic_fetch_add_explicit(sum, values[get_global_id(0)], memory_order_relaxed);
}

kernel void fetch_add_double(global const double *values, volatile global atomic_double *sum) {
  atomic_fetch_add_explicit(sum, values[get_global_id(0)], memory_order_relaxed);
}
