; The triple of the module chooses the target, whose immediates have 12 bits.
; options: --passes lsr
target datalayout = "n8:16:32:64"
target triple = "riscv64-unknown-linux-gnu"

declare void @use64(i64)
declare i1 @ask()

; once: phi ptr [ %p,
; has: i64 2047
define void @near_fields(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k0 = add i64 %i, 0
  %to0 = getelementptr i8, ptr %p, i64 %k0
  store i8 0, ptr %to0
  %k1 = add i64 %i, 2047
  %to1 = getelementptr i8, ptr %p, i64 %k1
  store i8 0, ptr %to1
  %next = add i64 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: phi ptr [ %iv.1,
; has: ptr %counter.2, i64 -2048
define void @far_fields(ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k0 = add i64 %i, 0
  %to0 = getelementptr i8, ptr %p, i64 %k0
  store i8 0, ptr %to0
  %k1 = add i64 %i, 2048
  %to1 = getelementptr i8, ptr %p, i64 %k1
  store i8 0, ptr %to1
  %to2 = getelementptr i8, ptr %to1, i64 1
  store i8 0, ptr %to2
  %next = add i64 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}
