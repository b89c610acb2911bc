; what: The second exit can leave in the first round, before a stride that is poison has been added.
; want: sound
; truth: 0 if limit == 0, whatever the stride. Tempting: ceil(n / step) umin_seq limit, which is then poison.

define void @f(i4 %n, i4 %a, i4 %limit) {
entry:
  %step = or i4 %a, 1
  br label %loop
loop:
  %i = phi i4 [ 0, %entry ], [ %i.next, %latch ]
  %k = phi i4 [ 0, %entry ], [ %k.next, %latch ]
  %more = icmp ult i4 %i, %n
  br i1 %more, label %latch, label %exit
latch:
  %i.next = add nuw i4 %i, %step
  %k.next = add i4 %k, 1
  %again = icmp ne i4 %k, %limit
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
