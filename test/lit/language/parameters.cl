// The plain entry takes exactly the source's parameters, and the manifest describes them.
// RUN: %ptx %s | FileCheck %s --implicit-check-not=.ptr.shared --implicit-check-not='.ptr .shared' --implicit-check-not='.ptr .const'
// RUN: tr -d ' \n' < out.manifest.json | FileCheck %s --check-prefix=MANIFEST
// RUN: clptx-run out.manifest.json k --global 2 --local 2 out=zeros:2 table=[10,20] tile=local:8 c=-1 v=[1,2,3] \
// RUN:   s=zeros:1 --print out | grep 'out: 22 12'
typedef struct {
  char tag;
  double2 point;
  float weights[16];
} Shape;

// CHECK-LABEL: .entry k(
// CHECK-NEXT: .param .u64 {{.*}}k_param_0,
// CHECK-NEXT: .param .u64 {{.*}}k_param_1,
// CHECK-NEXT: .param .u32 k_param_2,
// CHECK-NEXT: .param .u8 k_param_3,
// CHECK-NEXT: .param .align 16 .b8 k_param_4[16],
// CHECK-NEXT: .param .align 16 .b8 k_param_5[96]
// CHECK-NEXT: )
// CHECK: .reqntid 2, 1, 1
// CHECK-NOT: .local
// CHECK: ret;
__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k(global float *out, constant int *table, local int *tile,
                                                             char c, float3 v, Shape s) {
  size_t i = get_local_id(0);
  tile[i] = table[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[1 - i] + c + v.z + s.weights[i];
}

// MANIFEST: "name":"Shape","size":96,"align":16
// MANIFEST-SAME: "name":"point","type":"double2","offset":16
// MANIFEST-SAME: "name":"out","kind":"global","type":"float","size":8,"align":8
// MANIFEST-SAME: "name":"table","kind":"constant","type":"int"
// MANIFEST-SAME: "name":"tile","kind":"local","type":"int","size":4
// MANIFEST-SAME: "name":"c","kind":"value","type":"char","size":1
// MANIFEST-SAME: "name":"v","kind":"value","type":"float3","size":16,"align":16
// MANIFEST-SAME: "name":"s","kind":"value","type":"Shape","size":96,"align":16
