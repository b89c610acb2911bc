; what: The promise of progress does not prove that the stride is non-zero: a counter that starts on its goal leaves at once.
; want: sound
; truth: With step = bit & 1: 0 if step == 0 and start == goal; goal - start - 1 if step == 1 and start <s goal; otherwise undefined. Tempting: (goal - start - step) /u step, which divides by zero on the defined run (start=9, goal=9, bit=0).

define void @still(i8 %start, i8 %goal, i8 %bit) mustprogress {
entry:
  %step = and i8 %bit, 1
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %i.next, %loop ]
  %i.next = add nsw i8 %i, %step
  %more = icmp ne i8 %i.next, %goal
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
