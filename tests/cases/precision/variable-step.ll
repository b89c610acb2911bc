; what: Records of length 1 + (a loaded byte) are skipped, so the position grows by at least 1.
; want: symbolic
; truth: at most umax(%n, 1) - 1
; near miss: `add nuw nsw i64 %len, 1` -> `add nuw nsw i64 %len, 0`

define void @f(ptr %buf, i64 %n) {
entry:
  br label %loop
loop:
  %pos = phi i64 [ 0, %entry ], [ %pos.next, %loop ]
  %at = getelementptr i8, ptr %buf, i64 %pos
  %byte = load i8, ptr %at
  %len = zext i8 %byte to i64
  %step = add nuw nsw i64 %len, 1
  %pos.next = add nuw i64 %pos, %step
  %more = icmp ult i64 %pos.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
