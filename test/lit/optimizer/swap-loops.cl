// RUN: %ptx %s -Rpass=native-atomics 2> remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < remarks
// RUN: %ptx %s -fno-native-atomics | not grep -E '(atom|red).*add.f'
// RUN: %ptx %s -O0 | not grep -E '(atom|red).*add.f'
// RUN: %ptx %s -cl-fast-relaxed-math | FileCheck %s --check-prefix=RELAXED

// CHECK-LABEL: .entry plain(
// CHECK-NOT: {{cas|shfl}}
// CHECK: add.f64
// CHECK-NOT: cas
// CHECK: ret;
// RELAXED-LABEL: .entry plain(
// RELAXED: shfl
// REMARK: is now one atomic fadd
kernel void plain(volatile global ulong *sum, double value) {
  ulong old;
  do
    old = *sum;
  while (atom_cmpxchg(sum, old, as_ulong(as_double(old) + value)) != old);
}

// CHECK-LABEL: .entry compensated(
// CHECK: cas.b64
// REMARK: stays: the hardware has no atomic operation
kernel void compensated(volatile global ulong *sum, float value) {
  ulong old;
  float2 next;
  do {
    float2 pair = as_float2(old = *sum);
    float corrected = value - pair.y;
    next.x = pair.x + corrected;
    next.y = (next.x - pair.x) - corrected;
  } while (atom_cmpxchg(sum, old, as_ulong(next)) != old);
}

// CHECK-LABEL: .entry counting(
// CHECK: cas.b64
// REMARK: stays: it carries more than the value
kernel void counting(volatile global ulong *sum, double value, global int *tries) {
  ulong old;
  int count = 0;
  do {
    old = *sum;
    ++count;
  } while (atom_cmpxchg(sum, old, as_ulong(as_double(old) + value)) != old);
  *tries = count;
}

// CHECK-LABEL: .entry lock(
// CHECK: cas.b32
// REMARK: stays
kernel void lock(volatile global int *flag) {
  while (atomic_cmpxchg(flag, 0, 1) != 0) {
  }
}

// CHECK-LABEL: .entry bounded(
// CHECK: cas.b64
// REMARK: stays
kernel void bounded(volatile global ulong *sum, double value) {
  ulong old;
  do {
    old = *sum;
    if (as_double(old) > 100)
      return;
  } while (atom_cmpxchg(sum, old, as_ulong(as_double(old) + value)) != old);
}
