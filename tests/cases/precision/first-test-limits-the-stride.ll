; what: A test after the first step shows that an unknown stride is short.
; want: exact
; truth: 5 / stride.
; near miss: ` mustprogress` -> ``

define void @by_stride(i8 %stride) mustprogress {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, %stride
  %more = icmp ult i8 %i.next, 6
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
