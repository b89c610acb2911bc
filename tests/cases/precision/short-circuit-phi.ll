; what: An unoptimised `i < n && buf[i]`: the exit branches on a phi of i1.
; want: symbolic
; truth: at most %n
; near miss: `[ false, %loop ]` -> `[ true, %loop ]`

define void @f(ptr %buf, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %body ]
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %rhs, label %join
rhs:
  %at = getelementptr i8, ptr %buf, i64 %i
  %byte = load i8, ptr %at
  %set = icmp ne i8 %byte, 0
  br label %join
join:
  %go = phi i1 [ false, %loop ], [ %set, %rhs ]
  br i1 %go, label %body, label %exit
body:
  %i.next = add i64 %i, 1
  br label %loop
exit:
  ret void
}
