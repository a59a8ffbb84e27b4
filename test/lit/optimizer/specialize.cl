// RUN: %ptx %s --specialize=sum:count=2,3 --specialize=sum:scale=0.5 -fno-merge-work-items -fno-launch-variants | FileCheck %s
// A value that is not listed runs the general entry.
// RUN: for case in 2:1.5 3:3 4:5; do clptx-run out.manifest.json sum --global 1 in=[1,2,3,4] out=[0] count=${case%%:*} \
// RUN:   scale=0.5 --print out | grep -x "out: ${case#*:}" || exit; done

// CHECK-LABEL: .entry sum$count_3{{[^(]*}}(
// CHECK-NOT: bra
// CHECK: ret;
kernel void sum(global const float *in, global float *out, int count, float scale) {
  float total = 0;
  for (int i = 0; i < count; ++i)
    total += scale * in[i];
  *out = total;
}
