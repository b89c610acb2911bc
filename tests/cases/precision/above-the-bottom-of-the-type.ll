; what: A test that only the least value fails, with an odd stride that is sure to meet it.
; want: exact
; truth: start times the inverse of 3, modulo 256.
; near miss: `ugt i8 %i, 0` -> `ugt i8 %i, 1`

define void @down_by_three(i8 %start) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, -3
  %more = icmp ugt i8 %i, 0
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
