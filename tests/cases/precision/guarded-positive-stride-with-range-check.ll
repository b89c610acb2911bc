; what: Only a guard before the loop says that the stride is positive, and a range check gives the loop a second exit.
; want: exact
; truth: min(last <s 0 ? 0 : last / step + 1, n <=s 0 ? 0 : (n - 1) / step) on every run without signed overflow; at most 126.
; near miss: `icmp sgt i8 %step, 0` -> `icmp sge i8 %step, 0`

define void @checked(i8 %n, i8 %step, i8 %last) {
entry:
  %forward = icmp sgt i8 %step, 0
  br i1 %forward, label %pre, label %done

pre:
  br label %loop

loop:
  %i = phi i8 [ 0, %pre ], [ %i.next, %latch ]
  %outside = icmp sgt i8 %i, %last
  br i1 %outside, label %fail, label %latch

latch:
  %i.next = add nsw i8 %i, %step
  %more = icmp slt i8 %i.next, %n
  br i1 %more, label %loop, label %exit

fail:
  br label %done

exit:
  br label %done

done:
  ret void
}
