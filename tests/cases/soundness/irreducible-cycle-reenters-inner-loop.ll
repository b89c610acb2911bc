; what: A cycle with two entries goes through the inner loop any number of times in one round of the outer one.
; want: sound
; truth: the inner header runs without a bound. Tempting: (a + 1) * (b + 1) times at most.

define void @f(i2 %a, i2 %b) {
entry:
  br label %loop
loop:
  %i = phi i2 [ 0, %entry ], [ %next, %latch ]
  %stay = icmp ne i2 %i, %a
  br i1 %stay, label %fork, label %exit
fork:
  %side = call i1 @any.i1()
  br i1 %side, label %before, label %again
again:
  br label %before
before:
  br label %inner
inner:
  %j = phi i2 [ 0, %before ], [ %j.next, %inner ]
  %j.next = add i2 %j, 1
  %more = icmp ne i2 %j, %b
  br i1 %more, label %inner, label %after
after:
  %repeats = call i1 @any.i1()
  br i1 %repeats, label %again, label %latch
latch:
  %next = add i2 %i, 1
  br label %loop
exit:
  ret void
}
declare i1 @any.i1() nounwind willreturn memory(inaccessiblemem: readwrite)
