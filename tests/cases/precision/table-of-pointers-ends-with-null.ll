; what: A walk over a constant table of addresses stops at its null entry.
; want: exact
; truth: 2.
; near miss: `declare void @second` -> `declare extern_weak void @second`

@handlers = internal constant [3 x ptr] [ptr @first, ptr @second, ptr null]
declare void @first()
declare void @second()

define void @call_all() {
entry:
  br label %loop

loop:
  %slot = phi ptr [ @handlers, %entry ], [ %slot.next, %body ]
  %handler = load ptr, ptr %slot
  %more = icmp ne ptr %handler, null
  br i1 %more, label %body, label %exit

body:
  call void %handler()
  %slot.next = getelementptr ptr, ptr %slot, i64 1
  br label %loop

exit:
  ret void
}
