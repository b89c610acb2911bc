; what: The counter passes through a freeze on its cycle. It is never poison, so the freeze is the identity.
; want: exact
; truth: %n
; near miss: `[ 0, %entry ]` -> `[ undef, %entry ]`

define void @f(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %i.fr = freeze i32 %i
  %i.next = add i32 %i.fr, 1
  %more = icmp ult i32 %i.fr, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
