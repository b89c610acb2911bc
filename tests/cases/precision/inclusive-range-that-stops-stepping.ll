; what: An inclusive range whose counter stays put on the last round so that it cannot overflow. The step is 1 whenever the backedge is taken.
; want: exact
; truth: hi - lo (entered when lo <=u hi).
; near miss: `icmp ult i8 %i, %hi` -> `icmp ule i8 %i, %hi`

define void @through(i8 %lo, i8 %hi) {
entry:
  %any = icmp ule i8 %lo, %hi
  br i1 %any, label %pre, label %done

pre:
  br label %loop

loop:
  %i = phi i8 [ %lo, %pre ], [ %i.next, %loop ]
  %below = icmp ult i8 %i, %hi
  %step = zext i1 %below to i8
  %i.next = add nuw i8 %i, %step
  %within = icmp ule i8 %i.next, %hi
  %more = and i1 %below, %within
  br i1 %more, label %loop, label %exit

exit:
  br label %done

done:
  ret void
}
