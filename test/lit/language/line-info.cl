// RUN: %ptx %s -g | FileCheck %s
// RUN: not clptx-run out.manifest.json k --global 8 out=zeros:4 2>&1 | grep 'line-info.cl:6'
// RUN: %ptx %s | not grep '\.loc\b'
kernel void k(global int *out) {
  // CHECK: .loc {{[0-9]+}} [[#@LINE+1]]
  out[get_global_id(0)] = 1;
}
// CHECK: .file {{.*}}line-info.cl
