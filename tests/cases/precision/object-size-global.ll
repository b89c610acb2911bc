; what: A string is compared with a 6-byte constant global that is read on every iteration.
; want: bounded 5
; truth: length of the common prefix with "hello"; at most 5
; near miss: `private constant` -> `weak constant`

@word = private constant [6 x i8] c"hello\00"

define void @f(ptr %s) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %s, %entry ], [ %p.next, %latch ]
  %q = phi ptr [ @word, %entry ], [ %q.next, %latch ]
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %same = icmp eq i8 %a, %b
  br i1 %same, label %latch, label %exit
latch:
  %p.next = getelementptr inbounds i8, ptr %p, i64 1
  %q.next = getelementptr inbounds i8, ptr %q, i64 1
  %more = icmp ne i8 %a, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
