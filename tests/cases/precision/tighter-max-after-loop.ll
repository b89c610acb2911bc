; what: LLVM has the exact count of a tail loop but a type-sized constant max. The block loop before it leaves a remainder below 8.
; want: bounded 6
; truth: (%n mod 8) - 1; at most 6
; near miss: `icmp ugt i64 %rest, 7` -> `icmp ugt i64 %rest, 8`

define void @f(i64 %n) {
entry:
  br label %blocks
blocks:
  %rest = phi i64 [ %n, %entry ], [ %rest.next, %blocks ]
  %rest.next = add i64 %rest, -8
  %whole = icmp ugt i64 %rest, 7
  br i1 %whole, label %blocks, label %tail
tail:
  %r = phi i64 [ %rest, %blocks ]
  %none = icmp eq i64 %r, 0
  br i1 %none, label %exit, label %pre
pre:
  br label %loop
loop:
  %left = phi i64 [ %r, %pre ], [ %left.next, %loop ]
  %left.next = add i64 %left, -1
  %more = icmp ne i64 %left.next, 0
  br i1 %more, label %loop, label %done
done:
  br label %exit
exit:
  ret void
}
