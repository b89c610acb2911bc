; what: A wide counter is masked to its low 16 bits before an equality test.
; want: exact
; truth: (1000 - %start) mod 65536
; near miss: `add i64 %i, 1` -> `add i64 %i, 2`

define void @f(i64 %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %i.next, %loop ]
  %low = and i64 %i, 65535
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %low, 1000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
