; what: Both arms of an if/else hold their own copy of the increment and a phi joins them.
; want: exact
; truth: umax(n, 1) - 1.
; near miss: `%i.right = add i8 %i, 1` -> `%i.right = add i8 %i, 0`

define void @arms(i8 %n, i8 %split) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %early = icmp ult i8 %i, %split
  br i1 %early, label %left, label %right

left:
  %i.left = add i8 %i, 1
  br label %latch

right:
  %i.right = add i8 %i, 1
  br label %latch

latch:
  %i.next = phi i8 [ %i.left, %left ], [ %i.right, %right ]
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
