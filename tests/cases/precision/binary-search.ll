; what: Lower-bound search: the width hi - lo at least halves on each iteration.
; want: bounded 32
; truth: at most the bit length of %n, so at most 32
; near miss: `i32 %mid1, i32 %lo` -> `i32 %mid, i32 %lo`

define void @f(i32 %n, i32 %key) {
entry:
  br label %loop
loop:
  %lo = phi i32 [ 0, %entry ], [ %lo.next, %body ]
  %hi = phi i32 [ %n, %entry ], [ %hi.next, %body ]
  %open = icmp ult i32 %lo, %hi
  br i1 %open, label %body, label %exit
body:
  %width = sub i32 %hi, %lo
  %half = lshr i32 %width, 1
  %mid = add i32 %lo, %half
  %below = icmp ult i32 %mid, %key
  %mid1 = add i32 %mid, 1
  %lo.next = select i1 %below, i32 %mid1, i32 %lo
  %hi.next = select i1 %below, i32 %hi, i32 %mid
  br label %loop
exit:
  ret void
}
