; Comparisons, exits, divisions and flags.
; options: --passes indvars
target datalayout = "n8:16:32:64"

declare void @use(i32)
declare void @use64(i64)
declare void @flag(i1)
declare void @real(float)
declare i1 @ask()

; has: @flag(i1 true)
define void @comparison() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp ult i32 %i, 100
  call void @flag(i1 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: @flag(i1 %x)
define void @close_comparison() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = icmp ult i32 %i, 99
  call void @flag(i1 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: fail:
define void @range_check() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i32 %i, 100
  br i1 %ok, label %body, label %fail
fail:
  call void @use(i32 -1)
  ret void
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: fail:
define void @failing_range_check() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i32 %i, 99
  br i1 %ok, label %body, label %fail
fail:
  call void @use(i32 -1)
  ret void
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: br i1
define void @same_check_twice(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i32 %i, %n
  br i1 %ok, label %body, label %fail
fail:
  call void @use(i32 -1)
  ret void
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: udiv
define void @quotient() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sdiv i32 %i, 7
  call void @use(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: sdiv
define void @negative_quotient() {
entry:
  br label %loop
loop:
  %i = phi i32 [ -1, %entry ], [ %next, %loop ]
  %x = sdiv i32 %i, 7
  call void @use(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: @use(i32 %i)
define void @remainder() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = urem i32 %i, 100
  call void @use(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: select
; lacks: urem
define void @remainder_at_the_end() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = urem i32 %i, 99
  call void @use(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: urem
define void @real_remainder() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = urem i32 %i, 98
  call void @use(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: add nuw nsw i32 %i, 1
define void @flags() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; unchanged
define void @wraps(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; says: %ok is predicated
; lacks: phi
define void @predicated(i32 noundef %n, i32 noundef %length) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i32 %i, %length
  br i1 %ok, label %body, label %fail
fail:
  call void @use(i32 -1)
  ret void
body:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; silent: predicated
; has: phi
define void @writes_first(i32 noundef %n, i32 noundef %length, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %ok = icmp ult i32 %i, %length
  br i1 %ok, label %body, label %fail
fail:
  call void @use(i32 -1)
  ret void
body:
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; says: is tested once
define void @first_round_decides(i32 noundef %from) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %body ]
  %ok = icmp sgt i32 %i, 5
  br i1 %ok, label %body, label %done
body:
  %next = add nsw i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; silent: is tested once
define void @may_wrap_later(i32 noundef %from) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %body ]
  %ok = icmp sgt i32 %i, 5
  br i1 %ok, label %body, label %done
body:
  %next = add i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: late:
define void @other_exit_is_first(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %early = icmp eq i32 %i, %n
  br i1 %early, label %done, label %latch
latch:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %i, %n
  br i1 %more, label %loop, label %late
late:
  call void @use(i32 -1)
  br label %done
done:
  ret void
}

; has: late:
define void @either_exit_is_first(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %early = icmp eq i32 %i, 7
  br i1 %early, label %done, label %latch
latch:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %i, %n
  br i1 %more, label %loop, label %late
late:
  call void @use(i32 -1)
  br label %done
done:
  ret void
}

; lacks: phi
; has: @use64(i64 0)
define void @one_round() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use64(i64 %i)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: phi
define void @two_rounds() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use64(i64 %i)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
