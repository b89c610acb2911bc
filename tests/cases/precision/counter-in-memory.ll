; what: The counter lives behind a pointer and is loaded, incremented and stored on each iteration; the other store is noalias.
; want: exact
; truth: umax(%n, c) - c, where c is the value of *%pos on loop entry
; near miss: `ptr noalias %out` -> `ptr %out`

define void @f(ptr %pos, ptr noalias %out, i32 %n) {
entry:
  br label %loop
loop:
  %i = load i32, ptr %pos
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %i.next = add i32 %i, 1
  store i32 %i.next, ptr %pos
  %idx = zext i32 %i to i64
  %at = getelementptr inbounds i8, ptr %out, i64 %idx
  store i8 0, ptr %at
  br label %loop
exit:
  ret void
}
