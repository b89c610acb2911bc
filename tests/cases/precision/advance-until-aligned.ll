; what: A prologue steps an address until its low three bits are clear.
; want: bounded 7
; truth: (0 - addr) & 7; at most 7.
; near miss: `add i16 %a, 1` -> `add i16 %a, 2`

define void @align(i16 %addr) {
entry:
  br label %loop

loop:
  %a = phi i16 [ %addr, %entry ], [ %a.next, %loop ]
  %low = and i16 %a, 7
  %a.next = add i16 %a, 1
  %more = icmp ne i16 %low, 0
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
