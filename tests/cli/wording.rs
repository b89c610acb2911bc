//! What the default report says.

use crate::{Folder, IRREDUCIBLE, ROOT, Run, counting, grades};

#[test]
fn the_example_reads_in_source_terms() {
    let report = |options| {
        Run::of(Folder::new().command(&format!("analyze examples/loops.ll {options}")).current_dir(ROOT)).ok()
    };
    insta::assert_snapshot!("example", report(""));
    insta::assert_snapshot!("example_values", report("--values --function triangle"));
}

#[test]
fn without_debug_information_it_reads_in_the_terms_of_the_ir() {
    insta::assert_snapshot!(Folder::new().with("f.ll", grades() + IRREDUCIBLE).run("analyze f.ll").ok());
}

#[test]
fn a_loop_comes_right_after_the_loop_around_it() {
    let ir = "define void @f(i1 %c) {
entry: br label %outer
last: br i1 %c, label %last, label %done
outer: br i1 %c, label %after, label %inner
after: br i1 %c, label %after, label %last
inner: br i1 %c, label %inner, label %outer
done: ret void
}";
    let records = Folder::new().with("f.ll", ir).records("f.ll");
    let order: Vec<_> =
        records.iter().map(|record| format!("{} {} {}", record["id"], record["header"], record["parent"])).collect();
    let expected = "f.ll:f:1 %last null, f.ll:f:2 %outer null, f.ll:f:3 %inner f.ll:f:2, f.ll:f:4 %after null";
    assert_eq!(order.join(", ").replace('"', ""), expected);
}

/// The rows `iterations` and `backedges`, and the legend.
fn rows(ir: String) -> [String; 3] {
    let report = Folder::new().with("f.ll", ir).run("analyze f.ll").ok();
    ["iterations", "backedges", "where"]
        .map(|label| report.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap_or("").trim().into())
}

#[test]
fn a_wrap_is_shown_where_it_can_happen() {
    let unguarded = counting("f", "icmp ne i32 %next, %n");
    assert_eq!(rows(unguarded.clone()), ["u32(%n - 1) + 1", "u32(%n - 1)", "%n: u32"]);
    let guarded = |test: &str| {
        unguarded.replace("  br label %loop", &format!("  %any = {test}\n  br i1 %any, label %loop, label %done"))
    };
    assert_eq!(rows(guarded("icmp ne i32 %n, 0")), ["%n", "%n - 1", "%n: u32"]);
    assert_eq!(rows(guarded("icmp sgt i32 %n, 0"))[..2], ["%n", "%n - 1"]);
    assert_eq!(rows(guarded("icmp ne i32 %n, 5"))[1], "u32(%n - 1)");
}

#[test]
fn a_cast_is_shown_where_it_changes_a_value() {
    let limited_by =
        |limit: &str| counting("f", "icmp ne i32 %i, %limit").replace("entry:\n", &format!("entry:\n  {limit}\n"));
    assert_eq!(
        rows(limited_by("%limit = zext i8 %n to i32").replace("(i32 %n)", "(i8 %n)"))[1],
        "%n, and never over 255"
    );
    assert_eq!(rows(limited_by("%limit = sext i8 %n to i32").replace("(i32 %n)", "(i8 %n)"))[1], "u32(%n)");
    assert_eq!(rows(limited_by("%limit = trunc i64 %n to i32").replace("(i32 %n)", "(i64 %n)"))[1], "u32(%n)");
}

#[test]
fn iterations_are_told_from_backedges() {
    let tested_first = "declare void @work()
define void @f() {
entry:
  br label %test
test:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i8 %i, 255
  br i1 %more, label %body, label %done
body:
  call void @work()
  %next = add i8 %i, 1
  br label %test
done:
  ret void
}";
    assert_eq!(rows(tested_first.into())[..2], ["255", "255"]);
    assert_eq!(
        rows(tested_first.replace("  %more =", "  call void @work()\n  %more ="))[..2],
        ["255, then a part of one that leaves", "255"]
    );
    assert_eq!(rows(counting("f", "icmp ne i32 %next, 0"))[..2], ["4294967296", "4294967295"]);
}
