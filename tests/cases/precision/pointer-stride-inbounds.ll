; what: A pointer steps by 4 with inbounds nuw and is compared with ult to an arbitrary end pointer. A second exit depends on data.
; want: symbolic
; truth: at most (umax(%end, %begin + 1) - %begin - 1) /u 4
; near miss: `getelementptr inbounds nuw i8` -> `getelementptr i8`

define void @f(ptr %begin, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %begin, %entry ], [ %p.next, %latch ]
  %word = load i32, ptr %p, align 1
  %found = icmp eq i32 %word, -1
  br i1 %found, label %exit, label %latch
latch:
  %p.next = getelementptr inbounds nuw i8, ptr %p, i64 4
  %more = icmp ult ptr %p.next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
