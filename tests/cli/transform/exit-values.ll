; Closed forms, and the loops that they leave idle.
; options: --passes indvars
target datalayout = "n8:16:32:64"

declare void @use(i32)
declare void @use64(i64)
declare void @flag(i1)
declare void @real(float)
declare i1 @ask()

; says: the loop is deleted
; lacks: phi
define i32 @sum(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %sum = add i32 %s, %i
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; says: %sum is used after the loop
; has: phi
define i32 @sum_of_loads(i32 noundef %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  %sum = add i32 %s, %x
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; has: ret i32 %n
; has: phi
define i32 @effects(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; unchanged
define void @may_not_end(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; says: the loop is deleted
define void @must_end(i32 noundef %n) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: freeze i32 %step
define i32 @step_may_be_poison(i32 noundef %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %sum = add i32 %s, %step
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %s
}

; lacks: freeze
; lacks: phi
define i32 @step_is_defined(i32 noundef %n, i32 noundef %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %sum = add i32 %s, %step
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %s
}

; has: getelementptr i8, ptr %p
; lacks: inttoptr
; lacks: phi
define ptr @pointer(i64 noundef %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = phi ptr [ %p, %entry ], [ %r, %loop ]
  %r = getelementptr i32, ptr %q, i64 1
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret ptr %r
}

; has: ret i32 81
define i32 @by_running() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %y, %loop ]
  %y = mul i32 %x, 3
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %y
}

; has: @llvm.ctpop
; lacks: phi
define i32 @popcount(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %n, %entry ], [ %y, %loop ]
  %less = add i32 %x, -1
  %y = and i32 %x, %less
  %next = add i32 %i, 1
  %more = icmp ne i32 %x, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; lacks: @llvm.ctpop
; has: phi
define i32 @not_popcount(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %n, %entry ], [ %y, %loop ]
  %less = add i32 %x, -3
  %y = and i32 %x, %less
  %next = add i32 %i, 1
  %more = icmp ne i32 %x, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; has: @llvm.ctlz
; lacks: phi
define i32 @shift(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %n, %entry ], [ %y, %loop ]
  %y = lshr i32 %x, 1
  %next = add i32 %i, 1
  %more = icmp ne i32 %x, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; lacks: @llvm.ctlz
; has: phi
define i32 @shift_of_sign(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %n, %entry ], [ %y, %loop ]
  %y = ashr i32 %x, 1
  %next = add i32 %i, 1
  %more = icmp ne i32 %x, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; has: @llvm.umax
; has: udiv
; lacks: phi
define i32 @divisor_may_be_zero(i32 noundef %n, i32 noundef %step) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %sum = add i32 %s, 1
  %next = add nuw i32 %i, %step
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %s
}
