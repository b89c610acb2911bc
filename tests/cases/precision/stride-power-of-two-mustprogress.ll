; what: A counter drops by 1 << %k until it is zero. If the step did not divide %n the loop would spin, which mustprogress makes UB.
; want: exact
; truth: (%n - %step) /u %step, in wrapping i32 arithmetic
; near miss: `, !llvm.loop !0` -> ``

define void @f(i32 %n, i32 %k) {
entry:
  %step = shl i32 1, %k
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %left.next, %loop ]
  %left.next = sub i32 %left, %step
  %more = icmp ne i32 %left.next, 0
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
