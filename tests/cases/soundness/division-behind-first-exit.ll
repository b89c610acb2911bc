; what: The limit of the second exit is a quotient that is only computed once the first exit has been passed.
; want: sound
; truth: n == 0 ? 0 : umin(n, 90 /u d), with the division evaluated only if n != 0. Tempting: a plain umin, or the belief that d != 0; (n=0, d=0) is a defined run with count 0.

define void @late_divide(i8 %n, i8 %d) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %finished = icmp eq i8 %i, %n
  br i1 %finished, label %exit, label %latch

latch:
  %quota = udiv i8 90, %d
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i, %quota
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
