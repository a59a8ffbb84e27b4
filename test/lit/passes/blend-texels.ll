; RUN: clptx-opt -passes=lower-images,copy-variants,blend-texels %s | FileCheck %s

; CHECK-LABEL: @linear({{.*}} !clptx.when
; CHECK-COUNT-1: "tex.level.2d
; CHECK-NOT: "tex.level.2d
; CHECK-LABEL: @"linear$any"(
; CHECK-COUNT-4: "tex.level.2d
; CHECK: @llvm.fma
; CHECK: "tex.level.2d
; CHECK: phi { i32, i32, i32, i32 }
define ptx_kernel void @linear(ptr addrspace(1) %out, ptr addrspace(1) "clptx-kind"="image" %image, i32 %x) {
  %texture = call i64 @_Z21__clptx_image_texture14ocl_image2d_ro11ocl_sampler(ptr addrspace(1) %image, ptr addrspace(4) inttoptr (i64 32 to ptr addrspace(4)))
  %texel = call { i32, i32, i32, i32 } asm "tex.level.2d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}], 0f00000000;", "=r,=r,=r,=r,l,r,r,r"(i64 %texture, i32 %x, i32 %x, i32 0)
  store { i32, i32, i32, i32 } %texel, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @"nearest$any"(
; CHECK-NOT: @llvm.fma
; CHECK: ret void
define ptx_kernel void @nearest(ptr addrspace(1) %out, ptr addrspace(1) "clptx-kind"="image" %image, i32 %x) {
  %texture = call i64 @_Z21__clptx_image_texture14ocl_image2d_ro11ocl_sampler(ptr addrspace(1) %image, ptr addrspace(4) inttoptr (i64 16 to ptr addrspace(4)))
  %texel = call { i32, i32, i32, i32 } asm "tex.level.2d.v4.u32.f32 {$0, $1, $2, $3}, [$4, {$5, $6}], 0f00000000;", "=r,=r,=r,=r,l,r,r,r"(i64 %texture, i32 %x, i32 %x, i32 0)
  store { i32, i32, i32, i32 } %texel, ptr addrspace(1) %out
  ret void
}

; CHECK: !"preciseFilters"
declare i64 @_Z21__clptx_image_texture14ocl_image2d_ro11ocl_sampler(ptr addrspace(1), ptr addrspace(4))
