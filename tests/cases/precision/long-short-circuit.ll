; what: An unoptimised `*++p && *++p && p < end`. The step and the test are both phis of one join.
; want: bounded 31
; truth: at most 31, since each round that goes on has moved 2 of the 64 bytes.
; near miss: `[ false, %second ]` -> `[ true, %second ]`

define void @f(ptr %start) {
entry:
  %end = getelementptr inbounds i8, ptr %start, i64 64
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %p.next, %join ]
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %a = load i8, ptr %p1
  %a.set = icmp ne i8 %a, 0
  br i1 %a.set, label %second, label %join
second:
  %p2 = getelementptr inbounds i8, ptr %p1, i64 1
  %b = load i8, ptr %p2
  %b.set = icmp ne i8 %b, 0
  br i1 %b.set, label %last, label %join
last:
  %inside = icmp ult ptr %p2, %end
  br label %join
join:
  %p.next = phi ptr [ %p1, %loop ], [ %p2, %second ], [ %p2, %last ]
  %more = phi i1 [ false, %loop ], [ false, %second ], [ %inside, %last ]
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
