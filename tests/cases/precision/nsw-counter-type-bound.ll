; what: The only limit is an nsw counter whose value feeds a load address, so that overflow is UB and not merely poison.
; want: bounded 32767
; truth: index of the first zero byte; at most 32767 in any defined execution
; near miss: `add nsw i16` -> `add i16`

define void @f(ptr %buf) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %i.next, %loop ]
  %idx = sext i16 %i to i64
  %at = getelementptr i8, ptr %buf, i64 %idx
  %byte = load i8, ptr %at
  %i.next = add nsw i16 %i, 1
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
