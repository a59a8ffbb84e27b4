kernel void saxpy(float a, global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
}

kernel void vector_add(global const float *a, global const float *b, global float *sum, int count) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  if (i < count)
    sum[i] = a[i] + b[i];
}

kernel void hash(global const uint *keys, global uint *hashes, uint seed) {
  size_t i = get_global_id(0);
  uint state = seed, key = keys[i];
  for (int round = 0; round < 32; ++round) {
    key = rotate(key * 0xcc9e2d51u, 15u) * 0x1b873593u;
    state = rotate(state ^ key, 13u) * 5 + 0xe6546b64u;
  }
  hashes[i] = state ^ (state >> 16);
}
