#include <cuda_fp16.h>

extern "C" __global__ void row_sums(const float *in, float *sums, int width) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  float sum = 0;
  for (int x = lane; x < width; x += 32)
    sum += in[row * width + x];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_xor_sync(~0U, sum, distance);
  if (lane == 0)
    sums[row] = sum;
}

extern "C" __global__ void half_iterate(const float2 *in, float2 *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __half2 rate = __float22half2_rn(in[i]) * __float2half2_rn(0.5F), x = rate;
  for (int turn = 0; turn < 256; ++turn)
    x = __hfma2(x, rate, rate);
  out[i] = __half22float2(x);
}
