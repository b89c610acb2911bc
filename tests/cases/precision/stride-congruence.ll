; what: i steps by 3 from 0 with no flags. It cannot jump over any limit, because 2^32 - 1 is itself a multiple of 3.
; want: exact
; truth: ceil(%n / 3), computed without overflow; at most 1431655765
; near miss: `add i32 %i, 3` -> `add i32 %i, 7`

define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i32 %i, 3
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
