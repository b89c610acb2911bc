; what: The int limit is re-loaded on every iteration; the only store has the TBAA type float.
; want: exact
; truth: smax(0, value of *%count on loop entry)
; near miss: `ptr %at, !tbaa !5` -> `ptr %at`

define void @f(ptr %count, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %n = load i32, ptr %count, !tbaa !4
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %idx = sext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %out, i64 %idx
  store float 1.0, ptr %at, !tbaa !5
  %i.next = add nsw i32 %i, 1
  br label %loop
exit:
  ret void
}
!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
