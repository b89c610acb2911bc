; what: A guard limits n to 1..6 and dominates the loop, but an unrelated if/else sits between the two.
; want: bounded 5
; truth: n - 1 (entered when 1 <= n <= 6); at most 5.
; near miss: `and i1 %any, %small` -> `or i1 %any, %small`

define void @after_join(i8 %n, i8 %mode) {
entry:
  %any = icmp ne i8 %n, 0
  %small = icmp ult i8 %n, 7
  %go = and i1 %any, %small
  br i1 %go, label %fork, label %done

fork:
  %plain = icmp eq i8 %mode, 0
  br i1 %plain, label %left, label %right

left:
  br label %pre

right:
  br label %pre

pre:
  br label %loop

loop:
  %i = phi i8 [ 0, %pre ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ne i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  br label %done

done:
  ret void
}
