#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Sums each row of `width` numbers, a sub-group to a row.
kernel void row_sums(global const float *in, global float *sums, int width) {
  int row = get_global_id(0) / 32;
  float sum = 0;
  for (int x = get_sub_group_local_id(); x < width; x += 32)
    sum += in[row * width + x];
  sum = sub_group_reduce_add(sum);
  if (get_sub_group_local_id() == 0)
    sums[row] = sum;
}

kernel void half_iterate(global const float *in, global float *out) {
  size_t i = get_global_id(0);
  half2 rate = convert_half2(vload2(i, in)) * (half)0.5f, x = rate;
  for (int turn = 0; turn < 256; ++turn)
    x = fma(x, rate, rate);
  vstore2(convert_float2(x), i, out);
}
