; Accesses step their own pointers.
; options: --passes lsr --target aarch64
target datalayout = "n8:16:32:64"

declare void @use(i32)
declare void @use64(i64)
declare void @flag(i1)
declare void @real(float)
declare i1 @ask()

; has: phi ptr [ %p,
; has: phi ptr [ %q,
define void @copy(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %x, ptr %to
  %next = add i64 %i, 1
  %more = icmp ne i32 %x, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: phi ptr
define void @conditional_accesses(ptr noundef %p, ptr noundef %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %wanted = call i1 @ask()
  br i1 %wanted, label %access, label %latch
access:
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %to
  %other = getelementptr i32, ptr %q, i64 %i
  store i32 0, ptr %other
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: ret ptr %iv.
; has: store i32 0, ptr %counter.
define ptr @after_the_step(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %to
  %next = add i64 %i, 1
  %end = getelementptr i32, ptr %p, i64 %next
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret ptr %end
}
