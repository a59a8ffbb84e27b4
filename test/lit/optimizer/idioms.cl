// RUN: %ptx %s | FileCheck %s
// RUN: clptx %s && clptx-run idioms.manifest.json to_byte --global 6 in=[-3,0.9,254.9,255,1e9,nan] out=zeros:6 \
// RUN:   --print out | grep 'out: 0 0 254 255 255 0'
// RUN: %ptx %s -cl-fp32-correctly-rounded-divide-sqrt | not grep rsqrt
// RUN: %ptx %s -cl-denorms-are-zero | grep 'add.*f16' | not grep ftz

// CHECK-LABEL: .entry to_byte(
// CHECK-NOT: max.f32
// CHECK: cvt.rzi.u8.f32
kernel void to_byte(global const float *in, global uchar *out) {
  out[get_global_id(0)] = (uchar)clamp(in[get_global_id(0)], 0.0f, 255.0f);
}

// Only the first root's operand cannot be subnormal.
// CHECK-LABEL: .entry roots(
// CHECK-NOT: div.
// CHECK-DAG: rsqrt.approx.ftz.f32
// CHECK-DAG: rsqrt.approx.f32
kernel void roots(global float *x) {
  x[0] = 1 / sqrt(x[0] * x[0] + x[1] * x[1] + 0.01f);
  x[2] = x[3] / sqrt(x[2] * x[3] + 0.01f);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void halves(global half *x) { x[0] += x[1]; }

// CHECK-LABEL: .entry chained(
// CHECK: mad.lo
// CHECK-NEXT: mad.lo
// CHECK-NEXT: mad.lo
// CHECK-NEXT: mad.lo
// CHECK-NEXT: mad.lo
kernel void chained(global int *values) {
  int x = values[0], y = values[1];
  for (int turn = 0; turn < 4; ++turn) {
    x = y * x + y;
    y = x * y + x;
  }
  values[0] = y;
}
