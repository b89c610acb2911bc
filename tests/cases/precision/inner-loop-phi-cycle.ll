; what: The outer position is advanced only by an inner loop, which moves it by at least 1 and never past %n.
; want: symbolic
; truth: at most %n
; near miss: `phi i64 [ %j.next, %inner ]` -> `phi i64 [ %j, %inner ]`

define void @f(ptr %buf, i64 %n) {
entry:
  br label %loop
loop:
  %pos = phi i64 [ 0, %entry ], [ %run.end, %latch ]
  %more = icmp ult i64 %pos, %n
  br i1 %more, label %inner.pre, label %exit
inner.pre:
  br label %inner
inner:
  %j = phi i64 [ %pos, %inner.pre ], [ %j.next, %inner ]
  %at = getelementptr i8, ptr %buf, i64 %j
  %byte = load i8, ptr %at
  %j.next = add nuw i64 %j, 1
  %set = icmp ne i8 %byte, 0
  %inside = icmp ult i64 %j.next, %n
  %go = and i1 %set, %inside
  br i1 %go, label %inner, label %latch
latch:
  %run.end = phi i64 [ %j.next, %inner ]
  br label %loop
exit:
  ret void
}
