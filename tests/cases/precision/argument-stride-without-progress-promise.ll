; what: The stride is an argument and nothing promises that the loop ends. No unconditional count exists; the useful answer is a count that holds under the run-time test step >s 0.
; want: predicated
; truth: 0 if n <=s 0; otherwise ceil(n / step) if step >s 0 (undefined if the last add overflows), endless if step == 0, undefined if step <s 0. An unconditional count is disproved by (n=1, step=0).
; near miss: `icmp slt i8 %i, %n` -> `icmp slt i8 %step, %n`

define void @strided(i8 %n, i8 %step) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp slt i8 %i, %n
  br i1 %more, label %latch, label %exit

latch:
  %i.next = add nsw i8 %i, %step
  br label %loop

exit:
  ret void
}
