; what: If the loop leaves in its first round, the accumulator is still its start value, even when the stride is poison.
; want: sound
; truth: The count is n. The result is 7 if n == 0, otherwise 7 + n * (a + 200), poison if a > 55. Tempting: %sum.next - %step, or 7 + n * %step for every n; both are poison for (n=0, a=100), which returns 7.

define i8 @first_round(i8 %n, i8 %a) {
entry:
  %step = add nuw i8 %a, 200
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i8 [ 7, %entry ], [ %sum.next, %loop ]
  %sum.next = add i8 %sum, %step
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i, %n
  br i1 %more, label %loop, label %exit

exit:
  %result = phi i8 [ %sum, %loop ]
  ret i8 %result
}
