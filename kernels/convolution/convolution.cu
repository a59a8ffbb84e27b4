// The CUDA twin of convolution.cl. Its PTX is launched through convolution_cuda.manifest.json.
#if defined(__clang__) && !defined(__global__)
// Under clang -nocudainc, which needs no CUDA toolkit.
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define fminf __builtin_fminf
#define fmaxf __builtin_fmaxf
#endif

extern "C" __global__ void convolution_general(const unsigned char *__restrict__ im, int width, int height,
                                               const float *__restrict__ kern, int kernel_size,
                                               unsigned char *__restrict__ output) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int radius = kernel_size / 2;
  if (x < radius || y < radius || x >= width - radius || y >= height - radius)
    return;

  float sum = 0.0F;
  for (int row = 0; row < kernel_size; ++row)
    for (int column = 0; column < kernel_size; ++column)
      sum += kern[row * kernel_size + column] * im[(y + row - radius) * width + (x + column - radius)];
  output[y * width + x] = static_cast<unsigned char>(fminf(fmaxf(sum, 0.0F), 255.0F));
}
