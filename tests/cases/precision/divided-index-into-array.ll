; what: The counter, divided by its step, indexes an array.
; want: bounded 16
; truth: At most 15, or the store would leave the array.
; near miss: `lshr i64 %i, 2` -> `lshr i64 %i, 3`

define void @one_in_four(i64 %n) {
entry:
  %array = alloca [16 x i8]
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %index = lshr i64 %i, 2
  %element = getelementptr i8, ptr %array, i64 %index
  store i8 0, ptr %element
  %i.next = add i64 %i, 4
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
