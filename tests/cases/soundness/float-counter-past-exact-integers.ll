; what: A float counter has whole-number start, step and bound, but above 2^24 each sum is rounded.
; want: sound
; truth: 22 (there are no arguments). Tempting: treat the counter as an integer, which gives 29.

define void @rounding() {
entry:
  br label %loop

loop:
  %x = phi float [ 1.677721e+07, %entry ], [ %x.next, %loop ]
  %x.next = fadd float %x, 3.000000e+00
  %more = fcmp olt float %x.next, 1.677730e+07
  br i1 %more, label %loop, label %exit

exit:
  ret void
}
