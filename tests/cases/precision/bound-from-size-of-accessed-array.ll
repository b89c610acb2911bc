; what: Every round writes the next element of a 12-byte array, so a longer run would be undefined.
; want: bounded 12
; truth: n - 1 with 1 <= n <= 12 on every defined run, so at most 11; 12 is accepted for an analysis that also counts the backedge into the faulting round.
; near miss: `@table = global` -> `@table = weak global`

@table = global [12 x i8] zeroinitializer

define void @fill(i8 %n) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %index = zext i8 %i to i64
  %slot = getelementptr inbounds i8, ptr @table, i64 %index
  store i8 %i, ptr %slot
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
