// Filters a one-channel 8-bit picture with a square filter of odd size, whose weights are in row-major order.
// The border that the filter does not fit in is left as it is.
kernel void convolution_general(global const uchar *restrict im, int width, int height,
                                global const float *restrict kern, int kernel_size,
                                global uchar *restrict output) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int radius = kernel_size / 2;
  if (x < radius || y < radius || x >= width - radius || y >= height - radius)
    return;

  float sum = 0.0f;
  for (int row = 0; row < kernel_size; ++row)
    for (int column = 0; column < kernel_size; ++column)
      sum += kern[row * kernel_size + column] * im[(y + row - radius) * width + (x + column - radius)];
  output[y * width + x] = (uchar)clamp(sum, 0.0f, 255.0f);
}
