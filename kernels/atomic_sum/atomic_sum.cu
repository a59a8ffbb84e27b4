// The CUDA twins of swap_loop.cl.

extern "C" __global__ void swap_loop_float(const float *values, float *sum) {
  atomicAdd(sum, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

extern "C" __global__ void swap_loop_double(const double *values, double *sum) {
  atomicAdd(sum, values[blockIdx.x * blockDim.x + threadIdx.x]);
}
