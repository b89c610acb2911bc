; what: Decimal digit loop: the value is divided by 10 until it is zero.
; want: bounded 19
; truth: (number of decimal digits of %x) - 1; at most 19
; near miss: `udiv i64 %v, 10` -> `udiv i64 %v, 1`

define void @f(i64 %x) {
entry:
  br label %loop
loop:
  %v = phi i64 [ %x, %entry ], [ %v.next, %loop ]
  %v.next = udiv i64 %v, 10
  %more = icmp ne i64 %v.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
