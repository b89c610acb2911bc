; what: A number is divided by a base that a guard shows to be at least 2.
; want: exact
; truth: The logarithm of the number to the base.
; near miss: `ugt i8 %base, 1` -> `ugt i8 %base, 0`

define void @digits(i8 %number, i8 noundef %base) {
entry:
  %valid = icmp ugt i8 %base, 1
  br i1 %valid, label %loop, label %exit

loop:
  %rest = phi i8 [ %number, %entry ], [ %rest.next, %loop ]
  %rest.next = udiv i8 %rest, %base
  %more = icmp ne i8 %rest.next, 0
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
