; what: A tree reduction halves a width known to be below 64. The bound should come from that range and not from the size of the type.
; want: bounded 5
; truth: 15 - ctlz((x & 63) | 1); at most 5.
; near miss: `and i16 %x, 63` -> `and i16 %x, 127`

define void @halve(i16 %x) {
entry:
  %width = and i16 %x, 63
  br label %loop

loop:
  %v = phi i16 [ %width, %entry ], [ %v.next, %loop ]
  %v.next = lshr i16 %v, 1
  %more = icmp ne i16 %v.next, 0
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
