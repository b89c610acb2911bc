source_filename = "loops.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.buffer = type { ptr, i32 }

; Function Attrs: nounwind uwtable
define dso_local i64 @triangle(ptr noundef %cells, i32 noundef %n) #0 !dbg !12 {
entry:
    #dbg_value(ptr %cells, !20, !DIExpression(), !28)
    #dbg_value(i32 %n, !21, !DIExpression(), !28)
    #dbg_value(i64 0, !22, !DIExpression(), !28)
    #dbg_value(i32 0, !23, !DIExpression(), !29)
  br label %for.cond, !dbg !30

for.cond:                                         ; preds = %for.inc5, %entry
  %cells.addr.0 = phi ptr [ %cells, %entry ], [ %cells.addr.1, %for.inc5 ]
  %sum.0 = phi i64 [ 0, %entry ], [ %sum.1, %for.inc5 ], !dbg !31
  %row.0 = phi i32 [ 0, %entry ], [ %inc6, %for.inc5 ], !dbg !32
    #dbg_value(i32 %row.0, !23, !DIExpression(), !29)
    #dbg_value(i64 %sum.0, !22, !DIExpression(), !28)
    #dbg_value(ptr %cells.addr.0, !20, !DIExpression(), !28)
  %cmp = icmp slt i32 %row.0, %n, !dbg !33
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !34

for.cond.cleanup:                                 ; preds = %for.cond
  br label %for.end7

for.body:                                         ; preds = %for.cond
    #dbg_value(i32 0, !25, !DIExpression(), !35)
  br label %for.cond1, !dbg !36

for.cond1:                                        ; preds = %for.inc, %for.body
  %cells.addr.1 = phi ptr [ %cells.addr.0, %for.body ], [ %incdec.ptr, %for.inc ]
  %sum.1 = phi i64 [ %sum.0, %for.body ], [ %add, %for.inc ], !dbg !28
  %column.0 = phi i32 [ 0, %for.body ], [ %inc, %for.inc ], !dbg !37
    #dbg_value(i32 %column.0, !25, !DIExpression(), !35)
    #dbg_value(i64 %sum.1, !22, !DIExpression(), !28)
    #dbg_value(ptr %cells.addr.1, !20, !DIExpression(), !28)
  %cmp2 = icmp sle i32 %column.0, %row.0, !dbg !38
  br i1 %cmp2, label %for.body4, label %for.cond.cleanup3, !dbg !40

for.cond.cleanup3:                                ; preds = %for.cond1
  br label %for.end

for.body4:                                        ; preds = %for.cond1
  %incdec.ptr = getelementptr inbounds nuw i32, ptr %cells.addr.1, i32 1, !dbg !41
    #dbg_value(ptr %incdec.ptr, !20, !DIExpression(), !28)
  %0 = load i32, ptr %cells.addr.1, align 4, !dbg !42, !tbaa !8
  %conv = sext i32 %0 to i64, !dbg !42
  %add = add nsw i64 %sum.1, %conv, !dbg !43
    #dbg_value(i64 %add, !22, !DIExpression(), !28)
  br label %for.inc, !dbg !44

for.inc:                                          ; preds = %for.body4
  %inc = add nsw i32 %column.0, 1, !dbg !45
    #dbg_value(i32 %inc, !25, !DIExpression(), !35)
  br label %for.cond1, !dbg !46, !llvm.loop !47

for.end:                                          ; preds = %for.cond.cleanup3
  br label %for.inc5, !dbg !52

for.inc5:                                         ; preds = %for.end
  %inc6 = add nsw i32 %row.0, 1, !dbg !53
    #dbg_value(i32 %inc6, !23, !DIExpression(), !29)
  br label %for.cond, !dbg !54, !llvm.loop !55

for.end7:                                         ; preds = %for.cond.cleanup
  ret i64 %sum.0, !dbg !58
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define dso_local i32 @find(ptr noundef %sorted, i32 noundef %length, i32 noundef %key) #0 !dbg !59 {
entry:
    #dbg_value(ptr %sorted, !64, !DIExpression(), !71)
    #dbg_value(i32 %length, !65, !DIExpression(), !71)
    #dbg_value(i32 %key, !66, !DIExpression(), !71)
    #dbg_value(i32 0, !67, !DIExpression(), !71)
    #dbg_value(i32 %length, !68, !DIExpression(), !71)
  br label %while.cond, !dbg !72

while.cond:                                       ; preds = %if.end, %entry
  %high.0 = phi i32 [ %length, %entry ], [ %high.1, %if.end ], !dbg !73
  %low.0 = phi i32 [ 0, %entry ], [ %low.1, %if.end ], !dbg !71
    #dbg_value(i32 %low.0, !67, !DIExpression(), !71)
    #dbg_value(i32 %high.0, !68, !DIExpression(), !71)
  %cmp = icmp ult i32 %low.0, %high.0, !dbg !74
  br i1 %cmp, label %while.body, label %while.end, !dbg !75

while.body:                                       ; preds = %while.cond
  %sub = sub i32 %high.0, %low.0, !dbg !76
  %div = udiv i32 %sub, 2, !dbg !77
  %add = add i32 %low.0, %div, !dbg !78
    #dbg_value(i32 %add, !69, !DIExpression(), !79)
  %idxprom = zext i32 %add to i64, !dbg !80
  %arrayidx = getelementptr inbounds nuw i32, ptr %sorted, i64 %idxprom, !dbg !80
  %0 = load i32, ptr %arrayidx, align 4, !dbg !80, !tbaa !8
  %cmp1 = icmp slt i32 %0, %key, !dbg !82
  br i1 %cmp1, label %if.then, label %if.else, !dbg !83

if.then:                                          ; preds = %while.body
  %add2 = add i32 %add, 1, !dbg !84
    #dbg_value(i32 %add2, !67, !DIExpression(), !71)
  br label %if.end, !dbg !85

if.else:                                          ; preds = %while.body
    #dbg_value(i32 %add, !68, !DIExpression(), !71)
  br label %if.end

if.end:                                           ; preds = %if.else, %if.then
  %high.1 = phi i32 [ %high.0, %if.then ], [ %add, %if.else ], !dbg !71
  %low.1 = phi i32 [ %add2, %if.then ], [ %low.0, %if.else ], !dbg !71
    #dbg_value(i32 %low.1, !67, !DIExpression(), !71)
    #dbg_value(i32 %high.1, !68, !DIExpression(), !71)
  br label %while.cond, !dbg !72, !llvm.loop !86

while.end:                                        ; preds = %while.cond
  ret i32 %low.0, !dbg !88
}

; Function Attrs: nounwind uwtable
define dso_local void @clear(ptr noundef %buffer) #0 !dbg !89 {
entry:
    #dbg_value(ptr %buffer, !100, !DIExpression(), !103)
    #dbg_value(i32 0, !101, !DIExpression(), !104)
  br label %for.cond, !dbg !105

for.cond:                                         ; preds = %for.inc, %entry
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.inc ], !dbg !106
    #dbg_value(i32 %i.0, !101, !DIExpression(), !104)
  %length = getelementptr inbounds nuw %struct.buffer, ptr %buffer, i32 0, i32 1, !dbg !107
  %0 = load i32, ptr %length, align 8, !dbg !107, !tbaa !109
  %cmp = icmp ult i32 %i.0, %0, !dbg !113
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !114

for.cond.cleanup:                                 ; preds = %for.cond
  br label %for.end

for.body:                                         ; preds = %for.cond
  %bytes = getelementptr inbounds nuw %struct.buffer, ptr %buffer, i32 0, i32 0, !dbg !115
  %1 = load ptr, ptr %bytes, align 8, !dbg !115, !tbaa !116
  %idxprom = zext i32 %i.0 to i64, !dbg !117
  %arrayidx = getelementptr inbounds nuw i8, ptr %1, i64 %idxprom, !dbg !117
  store i8 0, ptr %arrayidx, align 1, !dbg !118, !tbaa !119
  br label %for.inc, !dbg !120

for.inc:                                          ; preds = %for.body
  %inc = add i32 %i.0, 1, !dbg !121
    #dbg_value(i32 %inc, !101, !DIExpression(), !104)
  br label %for.cond, !dbg !122, !llvm.loop !123

for.end:                                          ; preds = %for.cond.cleanup
  ret void, !dbg !126
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.errno.tbaa = !{!8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "loops.c", directory: "examples")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}
!12 = distinct !DISubprogram(name: "triangle", scope: !1, file: !1, line: 4, type: !13, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !19, keyInstructions: true)
!13 = !DISubroutineType(types: !14)
!14 = !{!15, !16, !18}
!15 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!16 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !17, size: 64)
!17 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !18)
!18 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!19 = !{!20, !21, !22, !23, !25}
!20 = !DILocalVariable(name: "cells", arg: 1, scope: !12, file: !1, line: 4, type: !16)
!21 = !DILocalVariable(name: "n", arg: 2, scope: !12, file: !1, line: 4, type: !18)
!22 = !DILocalVariable(name: "sum", scope: !12, file: !1, line: 5, type: !15)
!23 = !DILocalVariable(name: "row", scope: !24, file: !1, line: 6, type: !18)
!24 = distinct !DILexicalBlock(scope: !12, file: !1, line: 6, column: 3)
!25 = !DILocalVariable(name: "column", scope: !26, file: !1, line: 7, type: !18)
!26 = distinct !DILexicalBlock(scope: !27, file: !1, line: 7, column: 5)
!27 = distinct !DILexicalBlock(scope: !24, file: !1, line: 6, column: 3)
!28 = !DILocation(line: 0, scope: !12)
!29 = !DILocation(line: 0, scope: !24)
!30 = !DILocation(line: 6, column: 8, scope: !24)
!31 = !DILocation(line: 5, column: 8, scope: !12, atomGroup: 1, atomRank: 1)
!32 = !DILocation(line: 6, scope: !24, atomGroup: 2, atomRank: 1)
!33 = !DILocation(line: 6, column: 25, scope: !27, atomGroup: 3, atomRank: 1)
!34 = !DILocation(line: 6, column: 3, scope: !24, atomGroup: 4, atomRank: 1)
!35 = !DILocation(line: 0, scope: !26)
!36 = !DILocation(line: 7, column: 10, scope: !26)
!37 = !DILocation(line: 7, scope: !26, atomGroup: 5, atomRank: 1)
!38 = !DILocation(line: 7, column: 33, scope: !39, atomGroup: 6, atomRank: 1)
!39 = distinct !DILexicalBlock(scope: !26, file: !1, line: 7, column: 5)
!40 = !DILocation(line: 7, column: 5, scope: !26, atomGroup: 7, atomRank: 1)
!41 = !DILocation(line: 8, column: 20, scope: !39, atomGroup: 9, atomRank: 2)
!42 = !DILocation(line: 8, column: 14, scope: !39)
!43 = !DILocation(line: 8, column: 11, scope: !39, atomGroup: 8, atomRank: 2)
!44 = !DILocation(line: 8, column: 7, scope: !39, atomGroup: 11, atomRank: 1)
!45 = !DILocation(line: 7, column: 47, scope: !39, atomGroup: 10, atomRank: 2)
!46 = !DILocation(line: 7, column: 5, scope: !39)
!47 = distinct !{!47, !48, !49, !50, !51}
!48 = !DILocation(line: 7, column: 5, scope: !26)
!49 = !DILocation(line: 8, column: 20, scope: !26)
!50 = !{!"llvm.loop.mustprogress"}
!51 = !{!"llvm.loop.unroll.disable"}
!52 = !DILocation(line: 8, column: 20, scope: !26, atomGroup: 13, atomRank: 1)
!53 = !DILocation(line: 6, column: 33, scope: !27, atomGroup: 12, atomRank: 2)
!54 = !DILocation(line: 6, column: 3, scope: !27)
!55 = distinct !{!55, !56, !57, !50, !51}
!56 = !DILocation(line: 6, column: 3, scope: !24)
!57 = !DILocation(line: 8, column: 20, scope: !24)
!58 = !DILocation(line: 9, column: 3, scope: !12, atomGroup: 15, atomRank: 1)
!59 = distinct !DISubprogram(name: "find", scope: !1, file: !1, line: 12, type: !60, scopeLine: 12, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !63, keyInstructions: true)
!60 = !DISubroutineType(types: !61)
!61 = !{!18, !16, !62, !18}
!62 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!63 = !{!64, !65, !66, !67, !68, !69}
!64 = !DILocalVariable(name: "sorted", arg: 1, scope: !59, file: !1, line: 12, type: !16)
!65 = !DILocalVariable(name: "length", arg: 2, scope: !59, file: !1, line: 12, type: !62)
!66 = !DILocalVariable(name: "key", arg: 3, scope: !59, file: !1, line: 12, type: !18)
!67 = !DILocalVariable(name: "low", scope: !59, file: !1, line: 13, type: !62)
!68 = !DILocalVariable(name: "high", scope: !59, file: !1, line: 13, type: !62)
!69 = !DILocalVariable(name: "middle", scope: !70, file: !1, line: 15, type: !62)
!70 = distinct !DILexicalBlock(scope: !59, file: !1, line: 14, column: 22)
!71 = !DILocation(line: 0, scope: !59)
!72 = !DILocation(line: 14, column: 3, scope: !59)
!73 = !DILocation(line: 13, column: 21, scope: !59, atomGroup: 2, atomRank: 1)
!74 = !DILocation(line: 14, column: 14, scope: !59, atomGroup: 3, atomRank: 1)
!75 = !DILocation(line: 14, column: 3, scope: !59, atomGroup: 4, atomRank: 1)
!76 = !DILocation(line: 15, column: 35, scope: !70)
!77 = !DILocation(line: 15, column: 42, scope: !70)
!78 = !DILocation(line: 15, column: 27, scope: !70, atomGroup: 5, atomRank: 2)
!79 = !DILocation(line: 0, scope: !70)
!80 = !DILocation(line: 16, column: 9, scope: !81)
!81 = distinct !DILexicalBlock(scope: !70, file: !1, line: 16, column: 9)
!82 = !DILocation(line: 16, column: 24, scope: !81, atomGroup: 6, atomRank: 2)
!83 = !DILocation(line: 16, column: 24, scope: !81, atomGroup: 6, atomRank: 1)
!84 = !DILocation(line: 17, column: 20, scope: !81, atomGroup: 7, atomRank: 2)
!85 = !DILocation(line: 17, column: 7, scope: !81)
!86 = distinct !{!86, !72, !87, !50, !51}
!87 = !DILocation(line: 20, column: 3, scope: !59)
!88 = !DILocation(line: 21, column: 3, scope: !59, atomGroup: 10, atomRank: 1)
!89 = distinct !DISubprogram(name: "clear", scope: !1, file: !1, line: 29, type: !90, scopeLine: 29, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !99, keyInstructions: true)
!90 = !DISubroutineType(types: !91)
!91 = !{null, !92}
!92 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !93, size: 64)
!93 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "buffer", file: !1, line: 24, size: 128, elements: !94)
!94 = !{!95, !98}
!95 = !DIDerivedType(tag: DW_TAG_member, name: "bytes", scope: !93, file: !1, line: 25, baseType: !96, size: 64)
!96 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !97, size: 64)
!97 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!98 = !DIDerivedType(tag: DW_TAG_member, name: "length", scope: !93, file: !1, line: 26, baseType: !62, size: 32, offset: 64)
!99 = !{!100, !101}
!100 = !DILocalVariable(name: "buffer", arg: 1, scope: !89, file: !1, line: 29, type: !92)
!101 = !DILocalVariable(name: "i", scope: !102, file: !1, line: 30, type: !62)
!102 = distinct !DILexicalBlock(scope: !89, file: !1, line: 30, column: 3)
!103 = !DILocation(line: 0, scope: !89)
!104 = !DILocation(line: 0, scope: !102)
!105 = !DILocation(line: 30, column: 8, scope: !102)
!106 = !DILocation(line: 30, scope: !102, atomGroup: 1, atomRank: 1)
!107 = !DILocation(line: 30, column: 36, scope: !108)
!108 = distinct !DILexicalBlock(scope: !102, file: !1, line: 30, column: 3)
!109 = !{!110, !9, i64 8}
!110 = !{!"buffer", !111, i64 0, !9, i64 8}
!111 = !{!"p1 omnipotent char", !112, i64 0}
!112 = !{!"any pointer", !10, i64 0}
!113 = !DILocation(line: 30, column: 26, scope: !108, atomGroup: 2, atomRank: 1)
!114 = !DILocation(line: 30, column: 3, scope: !102, atomGroup: 3, atomRank: 1)
!115 = !DILocation(line: 31, column: 13, scope: !108)
!116 = !{!110, !111, i64 0}
!117 = !DILocation(line: 31, column: 5, scope: !108)
!118 = !DILocation(line: 31, column: 22, scope: !108, atomGroup: 4, atomRank: 1)
!119 = !{!10, !10, i64 0}
!120 = !DILocation(line: 31, column: 5, scope: !108, atomGroup: 6, atomRank: 1)
!121 = !DILocation(line: 30, column: 45, scope: !108, atomGroup: 5, atomRank: 2)
!122 = !DILocation(line: 30, column: 3, scope: !108)
!123 = distinct !{!123, !124, !125, !50, !51}
!124 = !DILocation(line: 30, column: 3, scope: !102)
!125 = !DILocation(line: 31, column: 24, scope: !102)
!126 = !DILocation(line: 32, column: 1, scope: !89, atomGroup: 7, atomRank: 1)
