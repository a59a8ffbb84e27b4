; RUN: clptx-opt -passes=unroll-main-loops %s | FileCheck %s

; CHECK-LABEL: @streams(
; CHECK-COUNT-16: load float
define ptx_kernel void @streams(ptr addrspace(1) %x, i32 %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  %value = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %value
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %total = phi float [ %more, %loop ]
  store float %total, ptr addrspace(1) %x
  ret void
}

; CHECK-LABEL: @waits(
; CHECK: load float
; CHECK-NOT: load float
define ptx_kernel void @waits(ptr addrspace(1) %x, i32 %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  %value = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %value
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %total = phi float [ %more, %loop ]
  store float %total, ptr addrspace(1) %x
  ret void
}

; CHECK-LABEL: @triangle(
; CHECK-COUNT-16: load float
define ptx_kernel void @triangle(ptr addrspace(1) %x, ptr addrspace(1) %ends, i32 %n) {
entry:
  %me = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %end = add i32 %me, %n
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  %value = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %value
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %end
  br i1 %again, label %loop, label %exit
exit:
  %total = phi float [ %more, %loop ]
  store float %total, ptr addrspace(1) %x
  ret void
}

; A row of a sparse matrix is often short.
; CHECK-LABEL: @sparse(
; CHECK: load float
; CHECK-NOT: load float
define ptx_kernel void @sparse(ptr addrspace(1) %x, ptr addrspace(1) %ends, i32 %n) {
entry:
  %me = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = getelementptr i32, ptr addrspace(1) %ends, i32 %me
  %end = load i32, ptr addrspace(1) %row
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr float, ptr addrspace(1) %x, i32 %i
  %value = load float, ptr addrspace(1) %at
  %more = fadd float %sum, %value
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %end
  br i1 %again, label %loop, label %exit
exit:
  %total = phi float [ %more, %loop ]
  store float %total, ptr addrspace(1) %x
  ret void
}
