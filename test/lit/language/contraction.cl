// RUN: %ptx %s | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: %ptx %s -ffp-contract=on | FileCheck %s --check-prefixes=CHECK,ON
// RUN: %ptx %s -ffp-contract=off | not grep fma

// CHECK-LABEL: .entry statements(
// FAST: fma.rn.f32
// ON: mul.rn.f32
// ON: add.rn.f32
// CHECK: ret;
kernel void statements(global float *x) {
  float product = x[0] * x[1];
  x[0] = product + x[2];
}

// CHECK-LABEL: .entry expression(
// CHECK: fma.rn.f32
// CHECK: ret;
kernel void expression(global float *x) { x[0] = x[0] * x[1] + x[2]; }
