; RUN: clptx-opt -passes=offer-lean-copy -wish='{"kernel": "wide", "typicalGlobalSize": [4096, 4096, 1]}' %s | FileCheck %s
; RUN: clptx-opt -passes=offer-lean-copy -wish='{"kernel": "wide", "typicalGlobalSize": [512, 512, 1]}' %s | not grep -F '$lean'
; RUN: clptx-opt -passes=offer-lean-copy %s | not grep -F '$lean'

; CHECK: @"wide$lean"() #[[UNBOUNDED:[0-9]+]]
; CHECK: @wide() #[[ROOMY:[0-9]+]]
define ptx_kernel void @wide() "nvvm.reqntid"="128,1,1" !clptx.merge !{!1, !2} {
  ret void
}

; CHECK-NOT: narrow$lean
define ptx_kernel void @narrow() "nvvm.reqntid"="128,1,1" !clptx.merge !{!0, !2} {
  ret void
}

; CHECK: @looping()
; CHECK: @"looping$lean"()
define ptx_kernel void @looping() "nvvm.reqntid"="128,1,1" !clptx.merge !{!3, !2} {
  br label %again
again:
  br label %again
}

; CHECK: attributes #[[UNBOUNDED]] = {
; CHECK-NOT: {{reqntid|minctasm}}
; CHECK-SAME: }
; CHECK: attributes #[[ROOMY]] = { {{.*}}"nvvm.minctasm"="1"
!0 = !{i64 2, i64 1, i64 1}
!1 = !{i64 4, i64 4, i64 1}
!2 = !{i64 128, i64 1, i64 1}
!3 = !{i64 6, i64 1, i64 1}
