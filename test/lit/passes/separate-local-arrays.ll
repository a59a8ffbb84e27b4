; RUN: clptx-opt -passes=separate-local-arrays %s | FileCheck %s

; The sum stays in a register, but nothing is kept across the barrier.
; CHECK-LABEL: @sums(
; CHECK-COUNT-3: load float
; CHECK-NOT: load
; CHECK: store float
; CHECK-NOT: store
; CHECK: barrier
; CHECK: load float
define ptx_kernel void @sums(ptr addrspace(3) %sums, ptr addrspace(3) %terms, ptr addrspace(1) %out) {
  %me = call i64 @clptx.query.get_local_id(i32 0)
  %mine = getelementptr float, ptr addrspace(3) %sums, i64 %me
  %second = getelementptr float, ptr addrspace(3) %terms, i64 1
  %start = load float, ptr addrspace(3) %mine
  %a = load float, ptr addrspace(3) %terms
  %one = fadd float %start, %a
  store float %one, ptr addrspace(3) %mine
  %b = load float, ptr addrspace(3) %second
  %two = fadd float %one, %b
  store float %two, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %after = load float, ptr addrspace(3) %mine
  store float %after, ptr addrspace(1) %out
  ret void
}

; Its neighbour in the warp reads the first store.
; CHECK-LABEL: @trusts(
; CHECK-COUNT-2: store float
define ptx_kernel void @trusts(ptr addrspace(3) %sums, ptr addrspace(3) %terms) {
  %me = call i64 @clptx.query.get_local_id(i32 0)
  %mine = getelementptr float, ptr addrspace(3) %sums, i64 %me
  %next = getelementptr float, ptr addrspace(3) %mine, i64 1
  store float 1.0, ptr addrspace(3) %mine
  %a = load float, ptr addrspace(3) %terms
  %b = load float, ptr addrspace(3) %next
  %sum = fadd float %a, %b
  store float %sum, ptr addrspace(3) %mine
  ret void
}

declare i64 @clptx.query.get_local_id(i32)
