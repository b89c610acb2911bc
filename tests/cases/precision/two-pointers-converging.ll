; what: Each iteration either advances lo or retreats hi, so hi - lo drops by exactly 1.
; want: exact
; truth: %n
; near miss: `add i64 %hi, -1` -> `add i64 %hi, 0`

define void @f(ptr %buf, i64 %n) {
entry:
  br label %loop
loop:
  %lo = phi i64 [ 0, %entry ], [ %lo.next, %latch ]
  %hi = phi i64 [ %n, %entry ], [ %hi.next, %latch ]
  %open = icmp ult i64 %lo, %hi
  br i1 %open, label %body, label %exit
body:
  %at = getelementptr i8, ptr %buf, i64 %lo
  %byte = load i8, ptr %at
  %keep = icmp ult i8 %byte, 3
  br i1 %keep, label %advance, label %retreat
advance:
  %lo.inc = add i64 %lo, 1
  br label %latch
retreat:
  %hi.dec = add i64 %hi, -1
  br label %latch
latch:
  %lo.next = phi i64 [ %lo.inc, %advance ], [ %lo, %retreat ]
  %hi.next = phi i64 [ %hi, %advance ], [ %hi.dec, %retreat ]
  br label %loop
exit:
  ret void
}
