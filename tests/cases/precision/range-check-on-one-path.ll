; what: A range check runs only in some rounds, and cannot fail if the array is long enough.
; want: predicated
; truth: n, if n <= length.
; near miss: `icmp ult i32 %i, %length` -> `icmp ult i32 %which, %length`

declare i32 @choose()

define void @sparse(i32 noundef %n, i32 noundef %length) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit

body:
  %which = call i32 @choose()
  %skipped = icmp eq i32 %which, 7
  br i1 %skipped, label %latch, label %check

check:
  %inside = icmp ult i32 %i, %length
  br i1 %inside, label %latch, label %exit

latch:
  %i.next = add i32 %i, 1
  br label %loop

exit:
  ret void
}
