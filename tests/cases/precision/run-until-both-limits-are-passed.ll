; what: The loop goes on while the counter is below either of two limits. Once a test fails it stays failed, so the later limit decides.
; want: exact
; truth: umax(x, y).
; near miss: `icmp ult i8 %i, %y` -> `icmp ugt i8 %i, %y`

define void @longer(i8 %x, i8 %y) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %in.x = icmp ult i8 %i, %x
  %in.y = icmp ult i8 %i, %y
  %more = or i1 %in.x, %in.y
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
