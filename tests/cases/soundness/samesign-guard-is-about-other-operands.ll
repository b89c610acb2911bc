; what: A samesign guard lets its own comparison be read as signed or unsigned. That freedom does not pass to the loop test, whose counter may be negative.
; want: sound
; truth: smax(n, start) - start, signed (entered when 0 <= n < 100); at most 227. Tempting: read the loop test as unsigned, giving 0 for (start=-5, n=3); the count is 8.

define void @signs(i8 %start, i8 %n) {
entry:
  %small = icmp samesign ult i8 %n, 100
  br i1 %small, label %pre, label %done

pre:
  br label %loop

loop:
  %i = phi i8 [ %start, %pre ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp slt i8 %i, %n
  br i1 %more, label %loop, label %exit

exit:
  br label %done

done:
  ret void
}
