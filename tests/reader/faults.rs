//! Broken IR gets its place and its cause.

use std::fmt::Write;

use backedge::llvm::MAX_NESTING;

use crate::listing;

#[test]
fn each_fault_is_named() {
    let modules = [
        "",
        "int main() { return 0; }",
        "define void @f() {\n  ret void\n",
        "define void @f()",
        "define void {\n ret void }",
        "define void @f() { ret void } define void @f() { ret void }",
        "@g = constant [2 x i8] c\"ab",
        "!0 = !{i32 1",
        "!0 = !{} !0 = !{}",
        "define void @f() { ret void, !note !1 } define void @g() { ret void } !0 = !{}",
        "target datalayout = \"p:64\"",
        "attributes #0 = nounwind",
        "define void @f() { ret void } }",
        "%t = type { %t } define void @f() { %p = alloca %t ret void }",
    ];
    let bodies = [
        "",
        "%x = add i32 %n, 1",
        "%x = add i32 %n, 1\nnext: ret void",
        "%x = add i32 %missing, 1 ret void",
        "%x = add i64 %n, 1 ret void",
        "%x = add i32 %n 1 ret void",
        "%x = add i32 %n, 1.5 ret void",
        "%x = add i32 %n, 1 %x = add i32 %n, 2 ret void",
        "%3 = add i32 %n, 1 %2 = add i32 %n, 2 ret void",
        "%x = add i32 %x, 1 ret void",
        "%x = add i32 %y, 1 %y = add i32 %n, 1 ret void",
        "br i1 true, label %a, label %b\na: %x = add i32 %n, 1 br label %b\nb: %y = add i32 %x, 1 ret void",
        "br label %a\na: %x = phi i32 [ 0, %0 ] br label %a",
        "br label %a\na: %x = phi i32 [ 0, %0 ], [ 1, %a ] ret void",
        "br label %a\na: %x = phi i32 [ 0, %0 ], [ %y, %a ] %y = zext i32 %x to i64 br label %a",
        "br label %a\na: %y = add i32 %n, 1 %x = phi i32 [ 0, %0 ] ret void",
        "br i1 true, label %a, label %a\na: %x = phi i32 [ 0, %0 ], [ 1, %0 ] ret void",
        "br label %nowhere",
        "entry: br label %entry",
        "br i32 %n, label %a, label %a\na: ret void",
        "br i1 true, label %a\na: ret void",
        "switch i32 %n, label %a [ i32 1, label %a i32 1, label %a ]\na: ret void",
        "%x = icmp less i32 %n, 1 ret void",
        "%x = zext i32 %n to i8 ret void",
        "%x = load i32, i32 %n ret void",
        "%x = load i32, ptr @nothing ret void",
        "%x = load i32, ptr null, !range !7 ret void",
        "%x = getelementptr { i8 }, ptr null, i32 0, i32 1 ret void",
        "%x = getelementptr %undefined, ptr null, i32 0 ret void",
        "%x = store i32 0, ptr null ret void",
        "%x = 5 ret void",
        "ret i32 %n",
        "<<<<<<< HEAD\n ret void",
    ];
    let functions = bodies.map(|body| format!("define void @f(i32 %n) {{ {body} }}"));
    let mut report = String::new();
    for text in modules.into_iter().chain(functions.iter().map(String::as_str)) {
        let error = listing(text).expect_err(text);
        _ = writeln!(report, "{text:?}\n    at {:?}: {error}", &text[error.span()]);
    }
    insta::assert_snapshot!(report);
}

#[test]
fn nesting_is_refused_just_past_its_limit() {
    let nested =
        |open: &str, core: &str, close: &str, depth| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    let in_function =
        |instruction: String| listing(format!("@g = global i8 0 define void @f() {{ {instruction} ret void }}"));
    let ty = |depth| in_function(format!("%p = alloca {}", nested("[1 x ", "i8", "]", depth)));
    let constant =
        |depth| in_function(format!("store i8 0, {}", nested("ptr getelementptr (i8, ", "ptr @g", ", i8 1)", depth)));
    let limit = MAX_NESTING as usize;
    assert!(ty(limit).is_ok() && constant(limit).is_ok());
    for depth in [limit + 1, 100_000] {
        assert!(ty(depth).unwrap_err().message().contains("nests over 256 deep"));
        assert!(constant(depth).unwrap_err().message().contains("nests over 256 deep"));
    }
    assert!(in_function(format!("fence acquire, !note {}", nested("!{", "", "}", 100_000))).is_ok());
}
