; Sets the lowest clear bit until none is left.
define i32 @fill(i32 %start) {
entry:
  br label %loop
loop:
  %x = phi i32 [ %start, %entry ], [ %next, %body ]
  %full = icmp eq i32 %x, -1
  br i1 %full, label %done, label %body
body:
  %above = add i32 %x, 1
  %next = or i32 %x, %above
  br label %loop
done:
  ret i32 %x
}

; Counts up to (a & b) + (a | b) - b.
define void @masks(i32 %a, i32 %b) {
entry:
  %both = and i32 %a, %b
  %either = or i32 %a, %b
  %sum = add i32 %both, %either
  %limit = sub i32 %sum, %b
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %i, %limit
  br i1 %more, label %loop, label %done
done:
  ret void
}
