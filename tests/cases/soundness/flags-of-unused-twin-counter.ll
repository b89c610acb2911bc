; what: Two counters take the same values. One has nsw and turns to poison unnoticed; its flag says nothing about the other or about the count.
; want: sound
; truth: The count is n and the result is sext(n). Tempting: {0,+,1} is nsw, so %i stays in [0,128) and the count is at most 127; (n=200) takes 200 backedges and returns -56.

define i16 @twins(i8 %n) {
entry:
  br label %loop

loop:
  %spare = phi i8 [ 0, %entry ], [ %spare.next, %loop ]
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %wide = sext i8 %i to i16
  %spare.next = add nuw nsw i8 %spare, 1
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i, %n
  br i1 %more, label %loop, label %exit

exit:
  %result = phi i16 [ %wide, %loop ]
  ret i16 %result
}
