; what: Each iteration clears the lowest set bit.
; want: bounded 31
; truth: max(ctpop(%x), 1) - 1; at most 31
; near miss: `and i32 %v, %dec` -> `or i32 %v, %dec`

define void @f(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %v.next, %loop ]
  %dec = add i32 %v, -1
  %v.next = and i32 %v, %dec
  %more = icmp ne i32 %v.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
