; what: Walk down an implicit binary tree: the index becomes 2*i or 2*i+1 depending on data.
; want: bounded 30
; truth: at most floor(log2(%lim - 1)) for %lim >= 2, so at most 30
; near miss: `[ 1, %entry ]` -> `[ 0, %entry ]`

define void @f(i32 %path, i32 %n) {
entry:
  %lim = and i32 %n, 2147483647
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %child, %loop ]
  %h = mul i32 %i, %path
  %side = lshr i32 %h, 31
  %left = shl nuw i32 %i, 1
  %child = or disjoint i32 %left, %side
  %inside = icmp ult i32 %child, %lim
  br i1 %inside, label %loop, label %exit
exit:
  ret void
}
