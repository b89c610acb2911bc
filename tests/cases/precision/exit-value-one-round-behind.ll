; what: A variable keeps the counter of the previous round and is read after the loop. The count is easy; the exit value is what is asked for.
; want: exact
; truth: The count is n. The exit value of %last is n == 0 ? seed : n - 1.
; near miss: `icmp ult i8 %i, %n` -> `icmp ule i8 %i, %n`

define i8 @lagging(i8 %n, i8 %seed) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %last = phi i8 [ %seed, %entry ], [ %i, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %exit

exit:
  %result = phi i8 [ %last, %loop ]
  ret i8 %result
}
