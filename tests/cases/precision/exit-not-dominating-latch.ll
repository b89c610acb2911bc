; what: The same counter test sits in both arms of a branch, so no single exit dominates the latch.
; want: exact
; truth: %n
; near miss: `br i1 %more.a, label %latch, label %exit` -> `br label %latch`

define void @f(ptr %buf, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %at = getelementptr i8, ptr %buf, i64 %i
  %byte = load i8, ptr %at
  %blank = icmp eq i8 %byte, 0
  br i1 %blank, label %skip, label %clear
skip:
  %more.a = icmp ult i64 %i, %n
  br i1 %more.a, label %latch, label %exit
clear:
  store i8 0, ptr %at
  %more.b = icmp ult i64 %i, %n
  br i1 %more.b, label %latch, label %exit
latch:
  %i.next = add i64 %i, 1
  br label %loop
exit:
  ret void
}
