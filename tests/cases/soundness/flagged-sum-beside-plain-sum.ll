; what: The same sum is computed twice, once with nuw and never used. Sharing one expression for both must not carry the flag over to the loop bound.
; want: sound
; truth: len if from + len < 256, otherwise 0. Tempting: the sum is nuw, so the count is always len; (from=200, len=100) gives 0.

define void @two_sums(i8 %from, i8 %len) {
entry:
  %unused = add nuw i8 %from, %len
  %end = add i8 %from, %len
  br label %loop

loop:
  %i = phi i8 [ %from, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i, %end
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
