// RUN: for bad in none:n=1 k:m=1 k:out=1 k:n=300 k:n=1.5 k:n; do not clptx %s --specialize=$bad 2>&1 || exit; done | FileCheck %s
// CHECK: error: {{.*}}'none'
// CHECK: error: {{.*}}'m'
// CHECK: error: {{.*}}'out'
// CHECK: error: {{.*}}300
// CHECK: error: {{.*}}1.5
// CHECK: error: --specialize expects KERNEL:ARG=V1,V2
kernel void k(global int *out, uchar n) { *out = n; }
