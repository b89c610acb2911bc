; what: A narrow counter is compared with 200, but that test is only half of the exit condition, so the counter can pass 200 and wrap.
; want: sound
; truth: With w = wait & 511: w if w % 256 >= 200, otherwise w - w % 256 + 200. Tempting: %i is nuw, so the count is umax(200, w) or at most 255; (wait=256) gives 456.

define void @half_test(i16 %wait) {
entry:
  %w = and i16 %wait, 511
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i16 [ 0, %entry ], [ %k.next, %loop ]
  %wide = zext i8 %i to i16
  %low = icmp ult i16 %wide, 200
  %early = icmp ult i16 %k, %w
  %i.next = add i8 %i, 1
  %k.next = add i16 %k, 1
  %more = or i1 %low, %early
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
