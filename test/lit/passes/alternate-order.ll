; RUN: clptx-opt -passes=alternate-order %s | FileCheck %s

; CHECK-LABEL: @marked(
; CHECK: @clptx.hidden
; CHECK: nctaid.y
; CHECK: [[BLOCK:%[0-9a-z]+]] = add i32
; CHECK: getelementptr i32, ptr addrspace(1) %x, i32 [[BLOCK]]
define ptx_kernel void @marked(ptr addrspace(1) %x) "clptx-role"="fast" "clptx-order-blind" {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %at = getelementptr i32, ptr addrspace(1) %x, i32 %block
  store i32 1, ptr addrspace(1) %at
  ret void
}

; The plain entry has only the source's parameters.
; CHECK-LABEL: @plain(
; CHECK-NOT: call {{.*}}@clptx.hidden
define ptx_kernel void @plain(ptr addrspace(1) %x) "clptx-order-blind" {
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %at = getelementptr i32, ptr addrspace(1) %x, i32 %block
  store i32 1, ptr addrspace(1) %at
  ret void
}
