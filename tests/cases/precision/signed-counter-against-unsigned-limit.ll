; what: A counter that jumped over its unsigned limit would go on until it broke its signed flag.
; want: exact
; truth: (limit - start) / 3, rounded up, or 0.
; near miss: `add nsw` -> `add`

define void @mixed(i8 %start, i8 %limit) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %i.next, %loop ]
  %i.next = add nsw i8 %i, 3
  %more = icmp ult i8 %i, %limit
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
