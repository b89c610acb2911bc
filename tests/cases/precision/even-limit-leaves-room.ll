; what: An inclusive limit is even, so it is not the top of its type.
; want: exact
; truth: 2n + 1 - start, or 0.
; near miss: `shl i8 %n, 1` -> `shl i8 %n, 0`

define void @up_to_even(i8 %start, i8 %n) {
entry:
  %limit = shl i8 %n, 1
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp sle i8 %i, %limit
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
