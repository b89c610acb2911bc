; what: The unsigned idiom for (i = n - 1; i < n; i--): the loop ends when the counter wraps below zero.
; want: exact
; truth: %n
; near miss: `add i32 %i, -1` -> `add i32 %i, -6`

define void @f(i32 %n) {
entry:
  %last = add i32 %n, -1
  br label %loop
loop:
  %i = phi i32 [ %last, %entry ], [ %i.next, %loop ]
  %i.next = add i32 %i, -1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
