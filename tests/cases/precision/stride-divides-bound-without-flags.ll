; what: The counter moves by 3 with no wrap flags, but a guard shows the bound is a multiple of 3, so the counter lands on it before it can wrap.
; want: exact
; truth: n /u 3 - 1 (entered when n != 0 and n %u 3 == 0); at most 84; %i.next is nuw.
; near miss: `add i8 %i, 3` -> `add i8 %i, 6`

define void @thirds(i8 %n) {
entry:
  %rem = urem i8 %n, 3
  %whole = icmp eq i8 %rem, 0
  %any = icmp ne i8 %n, 0
  %go = and i1 %whole, %any
  br i1 %go, label %pre, label %done

pre:
  br label %loop

loop:
  %i = phi i8 [ 0, %pre ], [ %i.next, %loop ]
  %i.next = add i8 %i, 3
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  br label %done

done:
  ret void
}
