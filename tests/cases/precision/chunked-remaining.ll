; what: The remaining length drops by umin(remaining, 64) until it is zero.
; want: exact
; truth: (umax(%n, 1) - 1) /u 64
; near miss: `i64 %left, i64 64)` -> `i64 %left, i64 0)`

define void @f(i64 %n) {
entry:
  br label %loop
loop:
  %left = phi i64 [ %n, %entry ], [ %left.next, %loop ]
  %take = call i64 @llvm.umin.i64(i64 %left, i64 64)
  %left.next = sub nuw i64 %left, %take
  %more = icmp ne i64 %left.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
