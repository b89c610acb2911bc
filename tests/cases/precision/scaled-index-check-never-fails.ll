; what: The loop visits len / width rows and checks that each row offset is below len. The check cannot fail and the product cannot wrap.
; want: exact
; truth: len /u width - 1 (entered when width != 0 and the quotient is not 0); %fail is never reached; %offset is nuw.
; near miss: `mul i8 %i, %width` -> `mul i8 %i, %len`

define void @rows(i8 %len, i8 %width) {
entry:
  %usable = icmp ne i8 %width, 0
  br i1 %usable, label %divide, label %done

divide:
  %rows = udiv i8 %len, %width
  %any = icmp ne i8 %rows, 0
  br i1 %any, label %pre, label %done

pre:
  br label %loop

loop:
  %i = phi i8 [ 0, %pre ], [ %i.next, %latch ]
  %offset = mul i8 %i, %width
  %inside = icmp ult i8 %offset, %len
  br i1 %inside, label %latch, label %fail

latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ne i8 %i.next, %rows
  br i1 %more, label %loop, label %exit

fail:
  br label %done

exit:
  br label %done

done:
  ret void
}
