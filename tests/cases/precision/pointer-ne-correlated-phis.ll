; what: A pointer steps by 8 until it equals %end; a second exit depends on data. Only by reading the %begin and %end phis together is the distance known to be a multiple of 8.
; want: symbolic
; truth: at most (%end - %begin) /u 8, which is %n or 2
; near miss: `ptr %small, i64 16` -> `ptr %small, i64 12`

define void @f(ptr %heap, i64 %n, ptr %small, i1 %inline) {
entry:
  br i1 %inline, label %a, label %b
a:
  %small.end = getelementptr inbounds nuw i8, ptr %small, i64 16
  br label %pre
b:
  %heap.end = getelementptr inbounds nuw i64, ptr %heap, i64 %n
  br label %pre
pre:
  %begin = phi ptr [ %small, %a ], [ %heap, %b ]
  %end = phi ptr [ %small.end, %a ], [ %heap.end, %b ]
  br label %loop
loop:
  %p = phi ptr [ %begin, %pre ], [ %p.next, %latch ]
  %done = icmp eq ptr %p, %end
  br i1 %done, label %exit, label %latch
latch:
  %word = load i64, ptr %p, align 1
  %p.next = getelementptr inbounds nuw i8, ptr %p, i64 8
  %zero = icmp eq i64 %word, 0
  br i1 %zero, label %loop, label %exit
exit:
  ret void
}
