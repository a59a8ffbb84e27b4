; RUN: clptx-opt -passes=record-read-only,search-ahead -mllvm -clptx-merge-small %s | FileCheck %s

; CHECK: @"finds$search"(
; CHECK: @clptx.hidden
; CHECK-COUNT-16: load float
; CHECK: br i1
define ptx_kernel void @finds(ptr addrspace(1) readonly align 4 %x, ptr addrspace(1) %out, i64 %n) {
start:
  br label %test
test:
  %k = phi i64 [0, %start], [%next, %step]
  %at = getelementptr float, ptr addrspace(1) %x, i64 %k
  %value = load float, ptr addrspace(1) %at
  %found = fcmp ogt float %value, 1.0
  br i1 %found, label %done, label %step
step:
  %next = add i64 %k, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %test, label %done
done:
  store i64 %k, ptr addrspace(1) %out
  ret void
}

; Its turns cannot be taken back.
; CHECK-NOT: copies$search
define ptx_kernel void @copies(ptr addrspace(1) readonly align 4 %x, ptr addrspace(1) %out) {
start:
  br label %test
test:
  %k = phi i64 [0, %start], [%next, %test]
  %at = getelementptr float, ptr addrspace(1) %x, i64 %k
  %value = load float, ptr addrspace(1) %at
  %to = getelementptr float, ptr addrspace(1) %out, i64 %k
  store float %value, ptr addrspace(1) %to
  %next = add i64 %k, 1
  %found = fcmp ogt float %value, 1.0
  br i1 %found, label %done, label %test
done:
  ret void
}
