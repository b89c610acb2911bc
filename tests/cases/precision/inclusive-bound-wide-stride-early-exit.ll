; what: A stride of 4 is tested after the increment against an inclusive bound, and the loop has an earlier exit too.
; want: exact
; truth: min(ceil(cap / 4), n /u 4) on every defined run (undefined only when n >= 252 and cap >= 253); at most 63.
; near miss: `add nuw i8` -> `add i8`

define void @quads(i8 %n, i8 %cap) {
entry:
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %full = icmp uge i8 %i, %cap
  br i1 %full, label %exit, label %latch

latch:
  %i.next = add nuw i8 %i, 4
  %more = icmp ule i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
