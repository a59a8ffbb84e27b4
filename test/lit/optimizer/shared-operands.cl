// An expression whose parts are used twice is not walked once for each path through it.
// RUN: timeout 60 clptx %s -Rpass=merge 2>&1 | FileCheck %s

// CHECK: remark: each thread of 'hashedBound' does
kernel void hashedBound(global float *out, uint seed) {
#pragma unroll
  for (int round = 0; round < 16; ++round) {
    seed ^= seed << 13;
    seed ^= seed >> 17;
    seed ^= seed << 5;
  }
  const uint i = get_global_id(0);
  if (i < seed)
    out[i] += 1;
}
