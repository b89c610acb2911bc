; what: One half of a test follows from constants, and the other from a call.
; want: bounded 8
; truth: The sequence 6, 3, 10, 5, 16, 8, 4, 2 reaches 1 after 8 steps.
; near miss: `and i1 %going` -> `or i1 %going`

declare i1 @ask()

define void @collatz() {
entry:
  br label %loop

loop:
  %n = phi i32 [ 6, %entry ], [ %n.next, %loop ]
  %odd = trunc i32 %n to i1
  %half = lshr i32 %n, 1
  %triple = mul i32 %n, 3
  %up = add i32 %triple, 1
  %n.next = select i1 %odd, i32 %up, i32 %half
  %going = icmp ne i32 %n, 1
  %wanted = call i1 @ask()
  %more = and i1 %going, %wanted
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
