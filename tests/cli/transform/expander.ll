; What the expander reuses, hoists and refuses.
; options: --passes indvars
target datalayout = "n8:16:32:64"

declare void @use64(i64)
declare i1 @ask()

; lacks: %y1 = xor i64 %x1
; says: %y1 is replaced by its closed form
define i64 @cheap(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y0 = add i64 %i, %n
  %x1 = shl i64 %y0, 1
  %y1 = xor i64 %x1, %n
  call void @use64(i64 %i)
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i64 %y1
}

; has: ret i64 %y3
; says: %y3 is used after the loop, and has no closed form that is safe and cheap
define i64 @costly(i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y0 = add i64 %i, %n
  %x1 = udiv i64 %y0, 3
  %y1 = xor i64 %x1, %n
  %x2 = udiv i64 %y1, 5
  %y2 = xor i64 %x2, %n
  %x3 = udiv i64 %y2, 7
  %y3 = xor i64 %x3, %n
  call void @use64(i64 %i)
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i64 %y3
}

; has: ret i64 %last
; lacks: phi
define i64 @reused(i64 noundef %n) {
entry:
  %last = add i64 %n, -1
  call void @use64(i64 %last)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %i
}

; lacks: ret i64 %last
; has: %last = add nuw
; lacks: phi
define i64 @may_be_poison(i64 noundef %n) {
entry:
  %last = add nuw i64 %n, -1
  call void @use64(i64 %last)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %i
}

; has: entry:\n  %iv.1 = mul i64 %n, 99
define void @hoisted(i64 noundef %n, ptr %p) {
entry:
  br label %outer
outer:
  %m = load i64, ptr %p, !noundef !{}
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  %x = mul i64 %i, %n
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %after
after:
  call void @use64(i64 %x)
  %again = call i1 @ask()
  br i1 %again, label %outer, label %done
done:
  ret void
}

; has: after:\n  %iv.1 = mul i64 %m, 99
define void @not_hoisted(i64 noundef %n, ptr %p) {
entry:
  br label %outer
outer:
  %m = load i64, ptr %p, !noundef !{}
  br label %loop
loop:
  %i = phi i64 [ 0, %outer ], [ %next, %loop ]
  %x = mul i64 %i, %m
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 100
  br i1 %more, label %loop, label %after
after:
  call void @use64(i64 %x)
  %again = call i1 @ask()
  br i1 %again, label %outer, label %done
done:
  ret void
}
