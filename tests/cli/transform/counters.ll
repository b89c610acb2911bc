; Widening, merging, floats and test replacement.
; options: --passes indvars
target datalayout = "n8:16:32:64"

declare void @use(i32)
declare void @use64(i64)
declare void @flag(i1)
declare void @real(float)
declare i1 @ask()

; has: phi i64
; lacks: phi i32
; lacks: trunc
define void @widened(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = sext i32 %i to i64
  call void @use64(i64 %w)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: %w = sext
; has: sext i32 %n
define void @widened_sum(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = add nsw i32 %i, %n
  %w = sext i32 %x to i64
  call void @use64(i64 %w)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: %w = sext
define void @sum_may_wrap(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = add i32 %i, %n
  %w = sext i32 %x to i64
  call void @use64(i64 %w)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; unchanged
define void @counter_may_wrap() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = sext i32 %i to i64
  call void @use64(i64 %w)
  %next = add i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: phi i32
define void @congruent() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %k, %loop ]
  call void @use64(i64 %i)
  call void @use(i32 %j)
  %k = add i32 %j, 1
  %next = add i64 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: nsw
; lacks: %i =
define void @twin_with_flag() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %k, %loop ]
  call void @use(i32 %i)
  call void @use(i32 %j)
  %k = add i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; unchanged
define void @other_step() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 1, %entry ], [ %k, %loop ]
  call void @use(i32 %i)
  call void @use(i32 %j)
  %k = add i32 %j, 6
  %next = add i32 %i, 4
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: sitofp
; lacks: fcmp
define void @float() {
entry:
  br label %loop
loop:
  %f = phi float [ 0.0, %entry ], [ %g, %loop ]
  call void @real(float %f)
  %g = fadd float %f, 1.0
  %more = fcmp olt float %g, 1.0e+06
  br i1 %more, label %loop, label %done
done:
  ret void
}

; unchanged
define void @float_gets_stuck() {
entry:
  br label %loop
loop:
  %f = phi float [ 0.0, %entry ], [ %g, %loop ]
  call void @real(float %f)
  %g = fadd float %f, 1.0
  %more = fcmp olt float %g, 2.0e+07
  br i1 %more, label %loop, label %done
done:
  ret void
}

; unchanged
define void @float_by_halves() {
entry:
  br label %loop
loop:
  %f = phi float [ 0.0, %entry ], [ %g, %loop ]
  call void @real(float %f)
  %g = fadd float %f, 0.5
  %more = fcmp olt float %g, 1.0e+06
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: icmp ne i32 %next, 100
define void @not_equal() {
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

; lacks: %i =
; has: icmp ne i64 %k, 307
define void @better_counter() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i64 [ 7, %entry ], [ %k, %loop ]
  call void @use64(i64 %j)
  %k = add i64 %j, 3
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: %next, 1000
define void @counter_repeats(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i8 [ 7, %entry ], [ %k, %loop ]
  store volatile i8 %j, ptr %p
  %k = add i8 %j, 2
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
