; what: A product grows until a checked multiplication overflows.
; want: exact
; truth: 10, as 3^11 is the first power above 2^16.
; near miss: `[ 1, %entry ]` -> `[ 0, %entry ]`

declare { i16, i1 } @llvm.umul.with.overflow.i16(i16, i16)

define void @powers() {
entry:
  br label %loop

loop:
  %power = phi i16 [ 1, %entry ], [ %product, %loop ]
  %checked = call { i16, i1 } @llvm.umul.with.overflow.i16(i16 %power, i16 3)
  %product = extractvalue { i16, i1 } %checked, 0
  %overflows = extractvalue { i16, i1 } %checked, 1
  br i1 %overflows, label %exit, label %loop

exit:
  ret void
}
