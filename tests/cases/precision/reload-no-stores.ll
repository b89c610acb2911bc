; what: The limit is re-loaded on every iteration and nothing in the loop writes memory.
; want: exact
; truth: smax(0, value of *%count on loop entry)
; near miss: `%v = load i32, ptr %at` -> `store i32 0, ptr %at`

define void @f(ptr %count, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %n = load i32, ptr %count
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %idx = sext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %out, i64 %idx
  %v = load i32, ptr %at
  %i.next = add nsw i32 %i, 1
  br label %loop
exit:
  ret void
}
