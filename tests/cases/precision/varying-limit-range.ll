; what: The limit changes on every iteration but is a zero-extended byte, and the counter has no flags.
; want: bounded 64
; truth: at most ceil((255 - %start) / 4) for %start < 255, so at most 64
; near miss: `zext i8 %byte` -> `sext i8 %byte`

define void @f(ptr %buf, i32 %start) {
entry:
  br label %loop
loop:
  %have = phi i32 [ %start, %entry ], [ %have.next, %latch ]
  %p = phi ptr [ %buf, %entry ], [ %p.next, %latch ]
  %byte = load i8, ptr %p
  %need = zext i8 %byte to i32
  %enough = icmp ule i32 %need, %have
  br i1 %enough, label %exit, label %latch
latch:
  %have.next = add i32 %have, 4
  %p.next = getelementptr i8, ptr %p, i64 1
  br label %loop
exit:
  ret void
}
