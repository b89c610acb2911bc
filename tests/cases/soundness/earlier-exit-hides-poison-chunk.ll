; what: The first exit can leave in the second round, before what a poison chunk has left is tested.
; want: sound
; truth: 1 if limit == 1 and n != 0, whatever the chunk. Tempting: limit umin_seq ceil(n / size), which is then poison.

define void @f(i4 %limit, i4 %n, i4 range(i4 1, 0) %size) {
entry:
  br label %loop
loop:
  %k = phi i4 [ 0, %entry ], [ %k.next, %latch ]
  %left = phi i4 [ %n, %entry ], [ %rest, %latch ]
  %again = icmp ne i4 %k, %limit
  br i1 %again, label %latch, label %exit
latch:
  %k.next = add i4 %k, 1
  %chunk = call i4 @llvm.umin.i4(i4 %left, i4 %size)
  %rest = sub i4 %left, %chunk
  %more = icmp ne i4 %left, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i4 @llvm.umin.i4(i4, i4)
