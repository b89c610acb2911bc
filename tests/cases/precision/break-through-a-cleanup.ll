; what: A `break` sets a number, and the exit is a switch on that.
; want: symbolic
; truth: At most start - floor.
; near miss: `[ 2, %break ]` -> `[ 0, %break ]`

define void @down_to(i8 %start, i8 %floor) {
entry:
  br label %loop

loop:
  %i = phi i8 [ %start, %entry ], [ %i.next, %latch ]
  %done = icmp sle i8 %i, %floor
  br i1 %done, label %break, label %body

break:
  br label %cleanup

body:
  %found = call i1 @g()
  br i1 %found, label %return, label %cleanup

return:
  br label %cleanup

cleanup:
  %destination = phi i8 [ 2, %break ], [ 0, %body ], [ 1, %return ]
  switch i8 %destination, label %exit [ i8 0, label %latch ]

latch:
  %i.next = add i8 %i, -1
  br label %loop

exit:
  ret void
}
declare i1 @g()
