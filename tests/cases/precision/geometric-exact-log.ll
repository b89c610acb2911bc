; what: Shift right until zero. LLVM gives a constant max only; the exact count needs ctlz or log2 in the expression language.
; want: exact
; truth: 31 - ctlz(%x | 1)
; near miss: `lshr i32 %v, 1` -> `ashr i32 %v, 1`

define void @f(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %v.next, %loop ]
  %v.next = lshr i32 %v, 1
  %more = icmp ne i32 %v.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
