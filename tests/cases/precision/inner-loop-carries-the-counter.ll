; what: Jump threading has split one counting loop into two, which both test for the goal.
; want: symbolic
; truth: At most n - 1.
; near miss: `i8 %length, i8 1` -> `i8 %length, i8 0`

define void @resume(i8 noundef %length) {
entry:
  %positive = icmp sgt i8 %length, 1
  %n = select i1 %positive, i8 %length, i8 1
  br label %loop

loop:
  %from = phi i8 [ 0, %entry ], [ %after, %latch ]
  br label %skip

skip:
  %i = phi i8 [ %from, %loop ], [ %i.next, %onward ]
  %found = call i1 @g()
  br i1 %found, label %latch, label %onward

onward:
  %i.next = add nuw nsw i8 %i, 1
  %at.end = icmp eq i8 %i.next, %n
  br i1 %at.end, label %exit, label %skip

latch:
  %after = add nuw nsw i8 %i, 1
  %done = icmp eq i8 %after, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
declare i1 @g()
