// What older compilers let through still compiles.
// RUN: %ptx %s 2> warnings > /dev/null
// RUN: FileCheck %s < warnings
// RUN: clptx-run out.manifest.json k --global 1 out=zeros:5 --print out | grep 'out: 1065353216 42 6 7 8'
// RUN: not clptx %s -Werror
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_nv_pragma_unroll : enable

typedef struct __attribute__((packed)) {
  char first;
  int second;
} Packed;

inline int bitsOf(int *pointer) { return *pointer; }
inline __attribute__((noinline)) int eight(void) { return 8; }

kernel void k(global int *out) {
  float one = 1;
  // CHECK: leniency.cl:[[#@LINE+1]]:{{.*}} warning: incompatible pointer types
  out[0] = bitsOf(&one);
  asm("add.s32 %0, %1, 2;" : "=r"(out[1]) : "r"(40));
#pragma unroll 2
  for (int i = 1; i <= 3; ++i)
    out[2] += i;
  out[3] = sizeof(Packed) + 2;
  out[4] = eight();
}
