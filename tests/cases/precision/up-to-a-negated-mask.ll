; what: `1 << bits` in the form that instcombine gives it beside a mask. A defined shift of -1 is never zero.
; want: bounded 127
; truth: (1 << %bits) - 1
; near miss: `shl i8 -1, %bits` -> `shl i8 -2, %bits`

define void @f(i8 %bits) {
entry:
  %mask = shl i8 -1, %bits
  %size = sub i8 0, %mask
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, %size
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
