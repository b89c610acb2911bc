; what: A product with nsw is computed and branched on only in the first 20 rounds. Its flag does not hold over the whole loop, nor for the plain copy.
; want: sound
; truth: The count is n and the result is sext(6 * n) with the product taken in i8. Tempting: {0,+,6} is nsw, so the count is at most 21 and the result is not negative; (n=30) takes 30 backedges and returns -76.

define i16 @early_only(i8 %n) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp ult i8 %i, 20
  br i1 %early, label %use, label %latch

use:
  %flagged = mul nsw i8 %i, 6
  %large = icmp sgt i8 %flagged, 50
  br i1 %large, label %extra, label %latch

extra:
  br label %latch

latch:
  %plain = mul i8 %i, 6
  %wide = sext i8 %plain to i16
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i, %n
  br i1 %more, label %loop, label %exit

exit:
  %result = phi i16 [ %wide, %latch ]
  ret i16 %result
}
