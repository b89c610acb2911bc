; what: The increment has nuw and overflows in the final round, where nothing uses it. A test rewritten to use the increment would branch on poison.
; want: sound
; truth: last, which can be 255, so the trip count 256 does not fit in i8. Tempting: %i.next never wraps, so the count is at most 254 and the test can become %i.next != last + 1; (last=255) is a defined run with count 255.

define void @to_the_top(i8 %last) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ne i8 %i, %last
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
