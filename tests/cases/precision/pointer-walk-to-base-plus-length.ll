; what: A pointer steps one byte at a time towards an end pointer made from the same base. The base should cancel out of the count.
; want: bounded 254
; truth: len - 1 (the loop is entered when len != 0), so at most 254, whatever base is.
; near miss: `getelementptr inbounds i8, ptr %base, i64 %len.wide` -> `getelementptr inbounds i16, ptr %base, i64 %len.wide`

define void @walk(ptr %base, i8 %len) {
entry:
  %len.wide = zext i8 %len to i64
  %end = getelementptr inbounds i8, ptr %base, i64 %len.wide
  %any = icmp ne i8 %len, 0
  br i1 %any, label %pre, label %done

pre:
  br label %loop

loop:
  %p = phi ptr [ %base, %pre ], [ %p.next, %loop ]
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %more = icmp ult ptr %p.next, %end
  br i1 %more, label %loop, label %exit

exit:
  br label %done

done:
  ret void
}
