; what: The first exit can leave in the second round, before the second exit has tested a stride that is poison.
; want: sound
; truth: 1 if limit == 1 and n != 0, whatever the stride. Tempting: limit umin_seq ceil(n / step), which is then poison.

define void @f(i4 %limit, i4 %n, i4 %a) {
entry:
  %step = or i4 %a, 1
  br label %loop
loop:
  %k = phi i4 [ 0, %entry ], [ %k.next, %latch ]
  %i = phi i4 [ 0, %entry ], [ %i.next, %latch ]
  %again = icmp ne i4 %k, %limit
  br i1 %again, label %latch, label %exit
latch:
  %k.next = add i4 %k, 1
  %i.next = add nuw i4 %i, %step
  %more = icmp ult i4 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
