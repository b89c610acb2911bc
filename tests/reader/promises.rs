//! What globals and metadata promise. Each promise has a near miss that makes none.

use backedge::engine::ir::{Block, Op, Type};

use crate::read;

/// The bits at `offset` of `@g`, and its size.
fn constant(module: &str, offset: u64, bits: u32) -> (Option<u128>, Option<u64>) {
    let mut found = (None, None);
    let text = format!("{module}\n define ptr @f() {{ ret ptr @g }}");
    read(text.as_bytes(), |function, _, body| {
        let value = body.value_named("@g").unwrap();
        let Op::Global(global) = function.definition(value).op else { panic!("@g is a global") };
        found = (function.source.read_constant(function, value, offset, Type::Int(bits)), global.size);
    })
    .unwrap();
    found
}

#[test]
fn only_a_final_constant_is_read() {
    let interposable = "!llvm.module.flags = !{!0} !0 = !{i32 1, !\"SemanticInterposition\", i32 1}";
    for (module, expected) in [
        ("@g = constant i16 258", (Some(258), Some(2))),
        ("@g = linkonce_odr constant i16 258", (Some(258), Some(2))),
        ("@g = global i16 258", (None, Some(2))),
        ("@g = externally_initialized constant i16 258", (None, Some(2))),
        ("@g = weak constant i16 258", (None, None)),
        ("@g = external constant i16", (None, None)),
        (&format!("@g = constant i16 258 {interposable}"), (None, None)),
        (&format!("@g = dso_local constant i16 258 {interposable}"), (Some(258), Some(2))),
    ] {
        assert_eq!(constant(module, 0, 16), expected, "{module}");
    }
}

#[test]
fn a_constant_is_read_as_it_lies_in_memory() {
    let record = "@g = constant { i8, i16, [2 x i8], ptr, i8 } { i8 1, i16 -2, [2 x i8] c\"a\\FF\", ptr @g, i8 undef }";
    let bits =
        |layout: &str, offset, width| constant(&format!("target datalayout = \"{layout}\" {record}"), offset, width).0;
    assert_eq!(bits("e", 2, 32), Some(0xff61_fffe));
    assert_eq!(bits("E", 2, 32), Some(0xfffe_61ff));
    assert_eq!(bits("e-i16:8", 0, 16), Some(0xfe01));
    for (what, offset) in
        [("padding", 1), ("an address", 8), ("undef", 16), ("past the end", 24), ("far past it", u64::MAX)]
    {
        assert_eq!(bits("e", offset, 8), None, "{what}");
    }
}

/// Whether two stores with these attachments are promised apart.
fn apart(first: &str, second: &str) -> bool {
    let text = format!(
        r#"define void @f(ptr %p) {{
          store i32 0, ptr %p, {first}
          store i32 0, ptr %p, {second}
          ret void
        }}
        !0 = !{{!"C"}}  !1 = !{{!"char", !0, i64 0}}  !2 = !{{!"int", !1, i64 0}}  !3 = !{{!"float", !1, i64 0}}
        !4 = !{{!"inner", !2, i64 0, !2, i64 4}}  !5 = !{{!"outer", !3, i64 0, !4, i64 4}}
        !6 = !{{!"int", !1, i64 0}}  !7 = !{{!"Fortran"}}  !8 = !{{!"real", !7, i64 0}}  !9 = !{{!"endless", !9, i64 0}}
        !10 = distinct !{{!10}}  !11 = distinct !{{!11, !10}}  !12 = distinct !{{!12, !10}}"#
    );
    let mut apart = false;
    read(text.as_bytes(), |function, _, _| {
        let tags = function.instructions(Block(0)).filter_map(|store| match function.definition(store).op {
            Op::Store(access) => Some(access.tags),
            _ => None,
        });
        let tags: Vec<_> = tags.collect();
        apart = function.source.promised_apart(&tags[0], &tags[1]);
        assert_eq!(apart, function.source.promised_apart(&tags[1], &tags[0]));
    })
    .unwrap();
    apart
}

#[test]
fn types_keep_accesses_apart() {
    for (first, second, expected, why) in [
        ("!2, !2, i64 0", "!3, !3, i64 0", true, "int and float"),
        ("!2, !2, i64 0", "!1, !1, i64 0", false, "char may touch anything"),
        ("!4, !2, i64 4", "!1, !1, i64 0", false, "char may touch a field"),
        ("!2, !2, i64 0", "!6, !6, i64 0", false, "equal nodes are one type"),
        ("!4, !2, i64 0", "!4, !2, i64 4", true, "two fields"),
        ("!4, !2, i64 4", "!2, !2, i64 0", false, "a field and its type"),
        ("!5, !2, i64 8", "!4, !2, i64 4", false, "one field, reached from outside"),
        ("!5, !2, i64 4", "!4, !2, i64 4", true, "another field, reached from outside"),
        ("!5, !4, i64 4", "!4, !2, i64 4", false, "a whole struct and its field"),
        ("!5, !5, i64 0", "!4, !2, i64 4", false, "a whole struct and a later field of its field"),
        ("!2, !2, i64 0", "!8, !8, i64 0", false, "different roots"),
        ("!2, !2, i64 0", "!9, !9, i64 0", false, "a cycle"),
    ] {
        assert_eq!(apart(&format!("!tbaa !{{{first}}}"), &format!("!tbaa !{{{second}}}")), expected, "{why}");
    }
}

#[test]
fn scopes_keep_accesses_apart() {
    assert!(apart("!alias.scope !{!11}", "!noalias !{!11, !12}"));
    assert!(!apart("!alias.scope !{!11, !12}", "!noalias !{!11}"));
    assert!(!apart("!alias.scope !{}", "!noalias !{!11}"));
    assert!(!apart("!noalias !{!11}", "!noalias !{!11}"));
}

#[test]
fn a_callee_of_another_type_promises_nothing() {
    let listing = crate::listing(
        "declare range(i8 0, 2) i8 @g(i8) nounwind willreturn nosync memory(none)
        define void @f() {
          %fits = call i8 @g(i8 0)
          %misfit = call i8 @g(i16 0)
          ret void
        }",
    )
    .unwrap();
    let line = |name| listing.lines().find(|line| line.contains(name)).unwrap();
    assert!(line("%fits").contains("Effects(0x0)") && line("%fits").contains("Promises"));
    assert!(line("%misfit").contains("WRITES_OTHER | UNWINDS") && !line("%misfit").contains("Promises"));
}
