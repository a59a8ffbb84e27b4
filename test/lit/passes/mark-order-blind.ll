; RUN: clptx-opt -passes=record-traits,mark-order-blind -mllvm -clptx-merge-small %s | FileCheck %s

; CHECK: @doubles({{.*}}) #[[BLIND:[0-9]+]] {
define ptx_kernel void @doubles(ptr addrspace(1) %x) {
  %id = call i64 @clptx.query.get_global_id(i32 0)
  %at = getelementptr float, ptr addrspace(1) %x, i64 %id
  %old = load float, ptr addrspace(1) %at
  %new = fadd float %old, %old
  store float %new, ptr addrspace(1) %at
  ret void
}

; The rest have races that the usual order hides.
; CHECK-NOT: #[[BLIND]] {
define ptx_kernel void @shifts(ptr addrspace(1) %x) {
  %id = call i64 @clptx.query.get_global_id(i32 0)
  %at = getelementptr float, ptr addrspace(1) %x, i64 %id
  %far = getelementptr float, ptr addrspace(1) %at, i64 1000000
  %old = load float, ptr addrspace(1) %far
  store float %old, ptr addrspace(1) %at
  ret void
}

define ptx_kernel void @clears(ptr addrspace(1) %sum) {
  %id = call i64 @clptx.query.get_global_id(i32 0)
  %isFirst = icmp eq i64 %id, 0
  br i1 %isFirst, label %clear, label %add
clear:
  %at = getelementptr i32, ptr addrspace(1) %sum, i64 %id
  store i32 0, ptr addrspace(1) %at
  br label %add
add:
  atomicrmw add ptr addrspace(1) %sum, i32 1 monotonic
  ret void
}

define ptx_kernel void @scatters(ptr addrspace(1) %keys, ptr addrspace(1) %last) {
  %id = call i64 @clptx.query.get_global_id(i32 0)
  %at = getelementptr i64, ptr addrspace(1) %keys, i64 %id
  %key = load i64, ptr addrspace(1) %at
  %to = getelementptr i64, ptr addrspace(1) %last, i64 %key
  store i64 %id, ptr addrspace(1) %to
  ret void
}

; CHECK: #[[BLIND]] = {{.*}}clptx-order-blind
declare i64 @clptx.query.get_global_id(i32) memory(none)
