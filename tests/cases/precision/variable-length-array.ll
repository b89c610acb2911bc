; what: Each round stores to the next element of an array of run-time length.
; want: symbolic
; truth: At most n.
; near miss: `getelementptr i32, ptr` -> `getelementptr i8, ptr`

define void @fill(i32 noundef %n) {
entry:
  %array = alloca i32, i32 %n
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %index = sext i32 %i to i64
  %element = getelementptr i32, ptr %array, i64 %index
  store i32 0, ptr %element
  %i.next = add i32 %i, 1
  %more = call i1 @g()
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
declare i1 @g()
