; RUN: clptx-opt -passes=record-traits,check-flags -mllvm -clptx-merge-small %s | FileCheck %s

; CHECK-LABEL: @sets(
; CHECK: [[FLAG:%[0-9]+]] = load atomic i32, ptr addrspace(1) %flag
; CHECK: icmp ne i32 [[FLAG]], 1
; CHECK: store atomic i32 1
define ptx_kernel void @sets(ptr addrspace(1) %flag) "clptx-role"="fast" {
  store i32 1, ptr addrspace(1) %flag
  ret void
}

; What a multiprocessor sees of this one may be out of date.
; CHECK-LABEL: @toggles(
; CHECK-NOT: load
define ptx_kernel void @toggles(ptr addrspace(1) %flag, i32 %n) "clptx-role"="fast" {
  %isOdd = trunc i32 %n to i1
  br i1 %isOdd, label %set, label %clear
set:
  store i32 1, ptr addrspace(1) %flag
  ret void
clear:
  store i32 0, ptr addrspace(1) %flag
  ret void
}
