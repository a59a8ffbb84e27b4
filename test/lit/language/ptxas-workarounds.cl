// The PTX that ptxas assembles wrongly is avoided.
// RUN: %ptx %s -fno-launch-variants --arch=sm_80 | FileCheck %s
// RUN: clptx-run out.manifest.json lowBits --global 1 in=[0.1] out=zeros:2 --print out | grep 'out: 52 51'

// CHECK-LABEL: .entry lowBits(
// CHECK: mul{{.*}}.f64 [[PRODUCT:%rd[0-9]+]]
// CHECK-DAG: mov.b64 [[COPY:%bits[0-9]+]], [[PRODUCT]]; st.global.b8 {{.*}}, [[COPY]]; }
// CHECK-DAG: {{^[[:space:]]*}}st.global.b8 {{.*}}, %rd
kernel void lowBits(global double *in, global uchar *out) {
  const ulong bits = as_ulong(*in * 3);
  out[0] = bits;
  out[1 + get_global_id(0)] = bits >> 8;
}

// CHECK-LABEL: .entry inlinePtx(
// CHECK: sust.b.1d.v2.b8.zero {{.*}}, {%bits{{[0-9]+}}, %bits{{[0-9]+}}}; }
kernel void inlinePtx(ulong surface, float x) {
  asm volatile("{ sust.b.1d.v2.b8.zero [%0, {0}], {%1, %2}; }" ::"l"(surface), "r"(as_uint(x * 3)), "r"(as_uint(x * 5)));
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK-LABEL: .entry clampedHalf(
// CHECK: max.f16
// CHECK-NEXT: mov.b16
// CHECK-NEXT: min.f16x2
kernel void clampedHalf(global half *in, global uint *out) { *out = as_ushort(clamp(*in, 0.0h, 6.0h)); }
