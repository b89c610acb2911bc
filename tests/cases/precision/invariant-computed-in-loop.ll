; what: The limit is an ashr of an argument, recomputed inside the loop. SCEV treats the ashr as an opaque loop-varying value.
; want: exact
; truth: smax(0, %n ashr 2)
; near miss: `ashr i32 %n, 2` -> `ashr i32 %n, %i`

define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %quarter = ashr i32 %n, 2
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i, %quarter
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
