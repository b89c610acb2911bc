; Pointers take the place of indexes.
; options: --passes lsr --target riscv64
target datalayout = "n8:16:32:64"

declare void @use(i32)
declare void @use64(i64)
declare void @flag(i1)
declare void @real(float)
declare i1 @ask()

; has: icmp ne ptr
; lacks: phi i64
define void @copy(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %x, ptr %to
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: icmp ne i64
define void @may_leave_early(ptr noundef %p, ptr noundef %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %x, ptr %to
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %done, label %body
body:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; says: link in a chain
define void @chain(ptr noundef %p, ptr noundef %q, i64 noundef %n, i64 noundef %pitch) {
entry:
  br label %loop
loop:
  %row = phi ptr [ %p, %entry ], [ %below, %loop ]
  %o0 = mul i64 %n, 0
  %a0 = getelementptr i8, ptr %row, i64 %o0
  store volatile i8 0, ptr %a0
  %o1 = mul i64 %n, 1
  %a1 = getelementptr i8, ptr %row, i64 %o1
  store volatile i8 0, ptr %a1
  %o2 = mul i64 %n, 2
  %a2 = getelementptr i8, ptr %row, i64 %o2
  store volatile i8 0, ptr %a2
  %o3 = mul i64 %n, 3
  %a3 = getelementptr i8, ptr %row, i64 %o3
  store volatile i8 0, ptr %a3
  %below = getelementptr i8, ptr %row, i64 %pitch
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; silent: link in a chain
define void @constant_gaps(ptr noundef %p, ptr noundef %q, i64 noundef %n, i64 noundef %pitch) {
entry:
  br label %loop
loop:
  %row = phi ptr [ %p, %entry ], [ %below, %loop ]
  %o0 = mul i64 8, 0
  %a0 = getelementptr i8, ptr %row, i64 %o0
  store volatile i8 0, ptr %a0
  %o1 = mul i64 8, 1
  %a1 = getelementptr i8, ptr %row, i64 %o1
  store volatile i8 0, ptr %a1
  %o2 = mul i64 8, 2
  %a2 = getelementptr i8, ptr %row, i64 %o2
  store volatile i8 0, ptr %a2
  %o3 = mul i64 8, 3
  %a3 = getelementptr i8, ptr %row, i64 %o3
  store volatile i8 0, ptr %a3
  %below = getelementptr i8, ptr %row, i64 %pitch
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}
