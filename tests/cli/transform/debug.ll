; Debug records follow the counters that remain.
; options: --passes indvars,lsr --target riscv64
target datalayout = "n8:16:32:64"

declare void @use(i32)
declare void @use64(i64)
declare void @flag(i1)
declare void @real(float)
declare i1 @ask()

; has: #dbg_value(!DIArgList(ptr %counter.
; has: DW_OP_minus, DW_OP_consts, 4, DW_OP_div, DW_OP_stack_value
; has: #dbg_value(i32 poison, !5
define void @described(ptr noundef %p) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  #dbg_value(i64 %i, !4, !DIExpression(), !6)
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %to
  #dbg_value(i32 %x, !5, !DIExpression(), !6)
  store i32 0, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; has: !DIArgList(ptr %counter.3, ptr %iv.2, i64 %n)
; has: DW_OP_LLVM_arg, 2, DW_OP_plus, DW_OP_constu, 1, DW_OP_minus, DW_OP_stack_value
; has: #dbg_value(i64 poison, !8, !DIExpression(DW_OP_constu, 1, DW_OP_shr
define void @from_any_start(ptr noundef %p, i64 noundef %n) !dbg !7 {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  #dbg_value(i64 %i, !8, !DIExpression(DW_OP_constu, 1, DW_OP_minus, DW_OP_stack_value), !9)
  %to = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %to
  #dbg_value(i64 %i, !8, !DIExpression(DW_OP_constu, 1, DW_OP_shr, DW_OP_stack_value), !9)
  %next = add i64 %i, 1
  %more = call i1 @ask(), !dbg !9
  br i1 %more, label %loop, label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "described", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "i", scope: !3)
!5 = !DILocalVariable(name: "x", scope: !3)
!6 = !DILocation(line: 1, scope: !3)
!7 = distinct !DISubprogram(name: "from_any_start", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocalVariable(name: "i", scope: !7)
!9 = !DILocation(line: 2, scope: !7)
