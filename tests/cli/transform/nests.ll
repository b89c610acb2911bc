; The nests of a function are at different stages in one sitting.
; options: --passes indvars,lsr --target riscv64
target datalayout = "n8:16:32:64"

declare void @use64(i64)
declare i1 @ask()

; says: %narrow: done: %w is computed from a wide counter
; says: %narrow: done: the loop has new counters
; says: %wide: done: the loop has new counters
; lacks: phi i32
define void @one_is_widened_first(ptr noundef %p, i32 noundef %n) {
entry:
  br label %narrow
narrow:
  %i = phi i32 [ 0, %entry ], [ %next, %narrow ]
  %w = sext i32 %i to i64
  %to = getelementptr i32, ptr %p, i64 %w
  store i32 0, ptr %to
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %narrow, label %wide
wide:
  %k = phi i64 [ 0, %narrow ], [ %k.next, %wide ]
  %other = getelementptr i64, ptr %p, i64 %k
  store i64 0, ptr %other
  %k.next = add i64 %k, 1
  %again = call i1 @ask()
  br i1 %again, label %wide, label %done
done:
  ret void
}

; has: ret i64 55
; lacks: phi
define i64 @second_starts_where_first_ends() {
entry:
  br label %first
first:
  %x = phi i64 [ 1, %entry ], [ %twice, %first ]
  %twice = shl i64 %x, 1
  %more = icmp ult i64 %twice, 9
  br i1 %more, label %first, label %second
second:
  %y = phi i64 [ %twice, %first ], [ %odd, %second ]
  %half = lshr i64 %y, 1
  %sum = add i64 %y, %half
  %odd = or i64 %sum, 1
  %again = icmp ult i64 %odd, 50
  br i1 %again, label %second, label %done
done:
  ret i64 %odd
}
