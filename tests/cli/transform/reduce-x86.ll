; One index serves all addresses.
; options: --passes lsr --target x86_64
target datalayout = "n8:16:32:64"

declare void @use(i32)
declare void @use64(i64)
declare void @flag(i1)
declare void @real(float)
declare i1 @ask()

declare i32 @llvm.smax.i32(i32, i32)

; lacks: phi ptr
; has: phi i64 [ -
; has: , 0
; says: is folded onto a new counter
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
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: mul
define void @product(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = mul i64 %i, %n
  call void @use64(i64 %x)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: mul
define void @square() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = mul i64 %i, %i
  call void @use64(i64 %x)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: ret i64 %iv.
define i64 @used_afterwards() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use64(i64 %i)
  %next = add i64 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret i64 %next
}

; has: phi float
; lacks: sitofp
define void @shadow() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sitofp i32 %i to float
  call void @real(float %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: sitofp
define void @shadow_would_round() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = sitofp i32 %i to float
  call void @real(float %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 20000000
  br i1 %more, label %loop, label %done
done:
  ret void
}

; lacks: smax
; has: icmp slt
define void @maximum(i32 noundef %n) {
entry:
  %most = call i32 @llvm.smax.i32(i32 %n, i32 1)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %most
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: smax
define void @other_maximum(i32 noundef %n) {
entry:
  %most = call i32 @llvm.smax.i32(i32 %n, i32 2)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %most
  br i1 %more, label %loop, label %done
done:
  ret void
}

; silent: link in a chain
define void @registers_suffice(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row0 = mul i64 %n, 0
  %k0 = add i64 %row0, %i
  %to0 = getelementptr i8, ptr %p, i64 %k0
  store i8 0, ptr %to0
  %row1 = mul i64 %n, 1
  %k1 = add i64 %row1, %i
  %to1 = getelementptr i8, ptr %p, i64 %k1
  store i8 0, ptr %to1
  %row2 = mul i64 %n, 2
  %k2 = add i64 %row2, %i
  %to2 = getelementptr i8, ptr %p, i64 %k2
  store i8 0, ptr %to2
  %row3 = mul i64 %n, 3
  %k3 = add i64 %row3, %i
  %to3 = getelementptr i8, ptr %p, i64 %k3
  store i8 0, ptr %to3
  %next = add i64 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %done
done:
  ret void
}
