// RUN: %ptx %s | FileCheck %s --implicit-check-not=.local
// RUN: for level in 0 3; do clptx %s -O$level && for job in '0 20 3' '0 20 20' '5 6 1' '7 3 1' '4294967000 4294967200 25' '3 9 4294967295'; do \
// RUN:   set -- $job; clptx-run loops.manifest.json strided --global 1 in=[1,10,100,1000] out=zeros:1 first=$1 end=$2 step=$3 --print out; done > O$level; done
// RUN: FileCheck %s --check-prefix=SUM < O0 && cmp O0 O3

// A loop of unknown stride has four loads under way, and still wraps as written.
// CHECK-LABEL: .entry strided(
// CHECK-COUNT-4: ld.global
// SUM: out: 2212
// SUM-NEXT: out: 1
// SUM-NEXT: out: 10
// SUM-NEXT: out: 0
// SUM-NEXT: out: 2222
// SUM-NEXT: out: 1111
kernel void strided(global const uint *in, global uint *out, uint first, uint end, uint step) {
  uint sum = 0;
  for (uint i = first; i < end; i += step)
    sum += in[i % 4];
  *out = sum;
}

// The array goes into registers, although LLVM would leave loops of this length.
// CHECK-LABEL: .entry schedule(
kernel void schedule(global uint *words) {
  uint w[80], sum = 0;
  for (int i = 0; i < 16; ++i)
    w[i] = words[i];
  for (int i = 16; i < 80; ++i)
    w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1u) + (w[i - 2] >> 3) * (w[i - 5] | w[i - 7]);
  for (int i = 0; i < 80; ++i)
    sum = rotate(sum, 5u) + w[79 - i];
  *words = sum;
}
