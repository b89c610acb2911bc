//! Every kind of load error, as the user sees it.

use backedge::diagnostic::Diagnostic;
use backedge::engine::rules::RuleSet;

use crate::file;

const DECLARATIONS: &str = r#"(relations: [
    (name: "count", given: "loop", finds: "term"),
    (name: "plain", given: "loop"),
])"#;

/// The first premise, or the conclusion, is at fault.
const PREMISES: &[(&str, &str)] = &[
    ("(exitting ?loop ?exit)", "(plain ?loop)"),
    ("(<u ?loop 1)", "(plain ?loop)"),
    ("(exiting ?loop)", "(plain ?loop)"),
    ("(count ?loop)", "(plain ?loop)"),
    ("(exiting ?lopo ?exit)", "(plain ?loop)"),
    ("(exiting loop ?exit)", "(plain ?loop)"),
    ("(exiting ?loop ?exit)", "(count ?loop ?rounds)"),
    ("(either (exiting ?loop ?exit) (latch ?loop ?exit))", "(count ?loop (sized (bits 8) (width (term ?exit))))"),
    ("(exiting ?loop ?exit)", "(count ?loop ?exit)"),
    ("(phi-of ?loop ?phi)", "(count ?loop (+ ?phi 1))"),
    ("(count ?loop ?n)", "(count ?loop (sized ?n 8))"),
    ("(count ?loop ?n)", "(count ?loop (zext ?n ?n))"),
    ("(count ?loop ?n)", "(count ?loop (zext ?n 129))"),
    ("(count ?loop ?n)", "(count ?loop (umn ?n 1))"),
    ("(count ?loop ?n)", "(count ?loop (select ?n 1))"),
    ("(count ?loop ?n)", "(count ?loop (constant ?n))"),
    ("(count ?loop ?n)", "(count ?loop (invariant ?loop ?n))"),
    ("(all)", "(count ?loop 0)"),
    ("(all)", "(latch ?loop ?loop)"),
    ("(all)", "(palin ?loop)"),
    ("(header ?loop)", "(plain ?loop)"),
    ("?loop", "(plain ?loop)"),
    ("(either (plain ?loop))", "(plain ?loop)"),
    ("(fold most 1 ?n (latch ?loop _) (all))", "(plain ?loop)"),
    ("(not (plain ?loop))", "(plain ?loop)"),
    ("(every (plain ?loop) (all))", "(plain ?loop)"),
    ("(not (must-end ?loop))", "(plain ?loop)"),
    ("(latch ?loop (header ?loop)", "(plain ?loop)"),
    ("(latch ?loop _))", "(plain ?loop)"),
    ("(latch ?loop _) (exiting ?loop _)", "(plain ?loop)"),
    ("((latch) ?loop)", "(plain ?loop)"),
    ("()", "(plain ?loop)"),
    ("", "(plain ?loop)"),
    ("(latch\\t?loop)", "(plain ?loop)"),
];

const FILES: &[&str] = &[
    "",
    r#"(rewrites: [(name: "a" from: "(/u ?x 1)", to: "?x")])"#,
    r#"(rewrite: [])"#,
    r#"(rewrites: [(name: "a", from: "(/u ?x 1)")])"#,
    r#"(rules: [(name: "a", when: "(latch ?loop _)", then: "(plain ?loop)")])"#,
    r#"(rules: [(name: "a", then: "(plain ?loop))])"#,
    r#"(version: 2)"#,
    r#"(relations: [(name: "r", merge: Best)])"#,
    r#"(relations: [(name: "r", given: "loop n:trem")])"#,
    r#"(relations: [(name: "r", finds: "term term term term")])"#,
    r#"(relations: [(name: "r", finds: "block", merge: Least)])"#,
    r#"(relations: [(name: "latch")])"#,
    r#"(relations: [(name: "plain")])"#,
    r#"(relations: [(name: "exact-count", given: "loop", finds: "number")])"#,
    r#"(rules: [(name: "two words", then: "(plain _)")])"#,
    "(rewrites: [(name: \"a\", from: \"(/u ?x 1)\", to: \"?x\")],\n rules: [(name: \"a\", then: \"(plain _)\")])",
    r#"(rewrites: [(name: "a", from: "(/u ?x 1)", to: "?y")])"#,
    r#"(rewrites: [(name: "a", from: "?x", to: "(+ ?x 0)")])"#,
    r#"(rewrites: [(name: "zero-is-one", from: "0", to: "1")])"#,
    r#"(rewrites: [(name: "a", from: "(rec ?loop ?x _)", when: ["(plain ?loop)"], to: "?x")])"#,
    r#"(rewrites: [(name: "a", from: "(rec ?loop ?x _)", when: ["(must-end ?loop)"], to: "?x")])"#,
    "(rules: [\n  (name: \"a\", then: \"(plain ?é ?ü)\"),\n  (name: \"b\", then: \"(count ?loop ?n)\"),\n])",
];

#[track_caller]
fn refusal(text: &str, without: &[String]) -> String {
    let errors = RuleSet::load(&[], &[file("declarations.ron", DECLARATIONS), file("bad.ron", text)], without);
    let errors = errors.err().unwrap_or_else(|| panic!("this loads: {text}"));
    errors.into_iter().map(|error| format!("{}\n\n", Diagnostic::from(error))).collect()
}

fn rule(premise: &str, conclusion: &str) -> String {
    format!("(rules: [(\n  name: \"a\",\n  when: [\"{premise}\"],\n  then: \"{conclusion}\",\n)])")
}

#[test]
fn faults_inside_rules() {
    insta::assert_snapshot!(PREMISES.iter().map(|(when, then)| refusal(&rule(when, then), &[])).collect::<String>());
}

#[test]
fn faults_of_files() {
    insta::assert_snapshot!(FILES.iter().map(|text| refusal(text, &[])).collect::<String>());
}

#[test]
fn limits_are_named() {
    let nested = |depth| format!("{}(all){}", "(all ".repeat(depth), ")".repeat(depth));
    assert!(refusal(&rule(&nested(100_000), "(plain _)"), &[]).contains("lists nest more than 32 deep"));
    let many: String = (0..40).map(|index| format!("(latch ?loop ?v{index})")).collect();
    assert!(refusal(&rule(&format!("(all {many})"), "(plain ?loop)"), &[]).contains("needs more than 30 values"));
}

#[test]
fn a_rule_that_is_not_there_cannot_be_left_out() {
    let message = refusal(r#"(rules: [(name: "always", then: "(plain _)")])"#, &["alwyas".into()]);
    assert!(message.contains("no rule named `alwyas`") && message.contains("did you mean `always`?"), "{message}");
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_move_a_message() {
    for text in [rule("(exitting ?loop ?exit)", "(plain ?loop)"), "(\n  rules: [\n    oops\n  ])".into()] {
        assert_eq!(refusal(&format!("\u{feff}{}", text.replace('\n', "\r\n")), &[]), refusal(&text, &[]));
    }
}

#[test]
fn a_fault_is_found_after_a_deep_expression() {
    let deep = (0..28).fold("?n".to_owned(), |inner, depth| format!("({} {inner} 1)", ["+", "*"][depth % 2]));
    let text = rule(&format!("(all (count ?loop ?n) (= ?m {deep}))"), "(count ?loop ?missing)");
    assert!(refusal(&text, &[]).contains("`?missing` is not bound"));
}
