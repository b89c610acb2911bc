; what: Round up to a power of two with a plain shl. For %n > 2^31 the value wraps to 0 and the loop spins, which is UB only because of mustprogress.
; want: bounded 31
; truth: ceil(log2(max(%n, 1))) for %n <= 2^31, so at most 31; no bound if the metadata is removed
; near miss: `, !llvm.loop !0` -> ``

define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %cap = phi i32 [ 1, %entry ], [ %cap.next, %loop ]
  %cap.next = shl i32 %cap, 1
  %small = icmp ult i32 %cap, %n
  br i1 %small, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
