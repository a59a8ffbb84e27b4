; RUN: clptx-opt -passes=specialize,hoist-loads --specialize=twice:get_global_size=64 --specialize=written:get_global_size=64 --specialize=guarded:get_global_size=64 %s | FileCheck %s

; CHECK-LABEL: @"twice$global_64x1x1"(
; CHECK-COUNT-2: load float, ptr addrspace(1)
; CHECK: barrier
define ptx_kernel void @twice(ptr addrspace(1) %x, ptr addrspace(3) %tile, i64 %n) {
  %first = load float, ptr addrspace(1) %x
  store float %first, ptr addrspace(3) %tile
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %at = getelementptr float, ptr addrspace(1) %x, i64 %n
  %second = load float, ptr addrspace(1) %at
  store float %second, ptr addrspace(3) %tile
  ret void
}

; Another work-item may have stored there.
; CHECK-LABEL: @"written$global_64x1x1"(
; CHECK-NOT: load float
; CHECK: barrier
define ptx_kernel void @written(ptr addrspace(1) %x, ptr addrspace(3) %tile, i64 %n) {
  store float 1.0, ptr addrspace(1) %x
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %at = getelementptr float, ptr addrspace(1) %x, i64 %n
  %second = load float, ptr addrspace(1) %at
  store float %second, ptr addrspace(3) %tile
  ret void
}

; CHECK-LABEL: @"guarded$global_64x1x1"(
; CHECK-NOT: load float
; CHECK: barrier
define ptx_kernel void @guarded(ptr addrspace(1) %x, ptr addrspace(3) %tile, i64 %n) {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %exists = icmp ne i64 %n, 0
  br i1 %exists, label %read, label %done
read:
  %value = load float, ptr addrspace(1) %x
  store float %value, ptr addrspace(3) %tile
  br label %done
done:
  ret void
}
