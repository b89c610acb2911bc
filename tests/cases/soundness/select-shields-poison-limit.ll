; what: The exit test is a short-circuit and. When its first half is false, a poison limit in the second half is never seen.
; want: sound
; truth: n umin_seq (a + 100): 0 if n == 0, otherwise umin(n, a + 100), undefined if that add overflows. Tempting: a plain umin, or the belief that a <= 155; (n=0, a=200) is a defined run with count 0 where umin is poison.

define void @shielded(i8 %n, i8 %a) {
entry:
  %limit = add nuw i8 %a, 100
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %first = icmp ult i8 %i, %n
  %second = icmp ult i8 %i, %limit
  %more = select i1 %first, i1 %second, i1 false
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
