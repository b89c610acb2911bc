; what: i steps by 7 with no flags, but a[i] is accessed through an inbounds nuw GEP of i32, so i < 2^61 and the add cannot wrap.
; want: exact
; truth: (umax(%n, %start + 1) - %start - 1) /u 7
; near miss: `getelementptr inbounds nuw i32` -> `getelementptr i32`

define void @f(ptr %a, i64 %start, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds nuw i32, ptr %a, i64 %i
  store i32 0, ptr %at
  %i.next = add i64 %i, 7
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
