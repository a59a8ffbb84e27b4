// RUN: %ptx %s -fno-merge-work-items -fno-launch-variants | FileCheck %s --implicit-check-not=call

// CHECK-LABEL: .entry twice(
// CHECK: ld.global.nc
// CHECK: st.global
kernel void twice(global const float *restrict in, global float *restrict out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
}

// CHECK-LABEL: .entry aliased(
// CHECK-NOT: ld.global.nc
// CHECK: ret;
kernel void aliased(global const float *in, global float *out) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }
