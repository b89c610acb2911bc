; what: A signed countdown with a large stride. Rounding the distance up by adding stride - 1 overflows even though the counter never does.
; want: sound
; truth: start <=s floor ? 0 : ceil((start - floor) / 100) in unbounded integers, on every defined run. Tempting: (start - smin(start, floor) + 99) /u 100 in i8, which gives 0 for (start=120, floor=-60); the count is 2.

define void @descend(i8 %start, i8 %floor) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %i.next, %latch ]
  %more = icmp sgt i8 %i, %floor
  br i1 %more, label %latch, label %exit

latch:
  %i.next = add nsw i8 %i, -100
  br label %loop

exit:
  ret void
}
