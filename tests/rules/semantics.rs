//! What added rules do to answers.

use backedge::engine::rules::{RuleFile, RuleSet};
use backedge::{Input, Options, analyze};

use crate::{counting_to, exact, file, with};

const SAMPLE: &str = r#"(
    rewrites: [
        (name: "max-plus-min", from: "(+ (umax ?a ?b) (umin ?a ?b))", to: "(+ ?a ?b)"),
    ],
)"#;

const EXTREMES: &str = "%max = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %min = call i32 @llvm.umin.i32(i32 %b, i32 %a)";

/// The parts of a count, whose order follows that in which their terms were made.
fn summands(count: Option<&str>) -> Vec<&str> {
    let mut parts: Vec<_> = count.unwrap().split(" + ").map(|part| part.trim_matches(['(', ')'])).collect();
    parts.sort_unstable();
    parts
}

#[test]
fn a_pattern_matches_a_whole_sum_a_part_and_a_multiple() {
    let (shipped, rules) = (RuleSet::shipped(), with(SAMPLE));
    for (sum, simple) in [
        ("%limit = add i32 %min, %max", Some("(%a + %b)")),
        ("%s = add i32 %max, %c  %t = add i32 %s, 7  %limit = add i32 %t, %min", Some("(7 + %a + %b + %c)")),
        ("%s = mul i32 %max, 3  %t = mul i32 %min, 3  %limit = add i32 %s, %t", Some("((3 * %a) + (3 * %b))")),
        ("%s = sub i32 %a, %max  %limit = sub i32 %s, %min", Some("(-1 * %b)")),
        ("%limit = sub i32 %max, %min", None),
        ("%other = call i32 @llvm.umin.i32(i32 %a, i32 %c)  %limit = add i32 %max, %other", None),
    ] {
        let [before, after] = [&shipped, &rules].map(|rules| counting_to(&format!("{EXTREMES}\n  {sum}"), rules));
        assert!(exact(&before).unwrap().contains("umax"), "{sum}");
        assert_eq!(summands(exact(&after)), summands(simple.or(exact(&before))), "{sum}");
    }
}

/// The count of a loop up to `%a | %b`, where one rewrite makes that `to`.
fn count_rewritten_to(to: &str) -> String {
    let rules = with(&format!(r#"(rewrites: [(name: "anything", from: "(or ?a ?b)", to: "{to}")])"#));
    exact(&counting_to("%limit = or i32 %a, %b", &rules)).unwrap().to_owned()
}

#[test]
fn an_expression_may_have_more_operands_than_a_step_takes() {
    assert_eq!(count_rewritten_to("(+ ?a ?b ?a ?b ?a ?b ?a ?b ?a ?b ?a ?b ?a (- ?a))"), "((6 * %a) + (6 * %b))");
    assert_eq!(count_rewritten_to("(- (+ ?a ?b) ?a ?a ?a ?b ?b ?b ?a ?b 2)"), "(-2 + (-3 * %a) + (-3 * %b))");
    assert_eq!(count_rewritten_to("(umin 9 8 7 6 5 ?a ?b 4 11 12 13 14)"), count_rewritten_to("(umin 4 ?a ?b)"));
    assert_eq!(count_rewritten_to("(min signed 9 8 7 -6 5 ?a ?b 4)"), count_rewritten_to("(smin -6 ?a ?b)"));
}

#[test]
fn the_constants_of_a_sum_may_be_large() {
    assert_eq!(count_rewritten_to("(+ ?a ?b 4294967296 5)"), "(5 + %a + %b)");
    assert_eq!(count_rewritten_to("(- (+ ?a ?b) 2147483647 2147483647)"), "(2 + %a + %b)");
}

#[test]
fn no_rewrite_is_skipped_for_the_shapes_of_operands_that_it_matches() {
    let compared = "%less = icmp ult i32 %a, %b\n";
    for (from, body) in [
        ("(or -7 ?a)", "%limit = or i32 %a, -7"),
        ("(or ?a 1)", "%limit = or i32 1, %a"),
        ("(or (lshr _ _) (shl ?a _))", "%l = shl i32 %a, %c  %r = lshr i32 %b, %c  %limit = or i32 %l, %r"),
        ("(shl -1 ?a)", "%limit = shl i32 -1, %a"),
        ("(shl ?a ?a)", "%limit = shl i32 %a, %a"),
        ("(select _ ?a 0)", "%limit = select i1 %less, i32 %a, i32 0"),
        ("(select (<u ?a _) (or _ _) _)", "%or = or i32 %a, %c  %limit = select i1 %less, i32 %or, i32 %c"),
    ] {
        let rules = with(&format!(r#"(rewrites: [(name: "anything", from: "{from}", to: "(xor ?a 77)")])"#));
        assert_eq!(exact(&counting_to(&format!("{compared}{body}"), &rules)), Some("(%a ^ 77)"), "{from}");
    }
}

#[test]
fn a_rule_can_be_left_out_whether_it_is_added_or_shipped() {
    let body = format!("{EXTREMES}\n  %limit = add i32 %min, %max");
    let without = |names: &[&str]| {
        let names: Vec<_> = names.iter().map(ToString::to_string).collect();
        counting_to(&body, &RuleSet::load(&RuleFile::shipped(), &[file("sample.ron", SAMPLE)], &names).unwrap())
    };
    assert_eq!(summands(exact(&without(&[]))), ["%a", "%b"]);
    assert!(exact(&without(&["max-plus-min"])).unwrap().contains("umax"));
    assert_eq!(exact(&without(&["earliest-exit"])), None);
}

#[test]
fn with_no_rules_there_is_no_count() {
    let report = counting_to("%limit = add i32 5, 0", &RuleSet::load(&[], &[file("empty.ron", "()")], &[]).unwrap());
    assert_eq!((exact(&report), &report.loops[0].counts.constant_max), (None, &None));
}

#[test]
fn a_namesake_takes_the_place_of_a_shipped_rule_and_a_new_rule_goes_first() {
    let rule = |name: &str| format!(r#"(rules: [(name: "{name}", then: "(exit-count _ _ (sized 77 32))")])"#);
    let count = |name| exact(&counting_to("%limit = add i32 %a, 0", &with(&rule(name)))).map(str::to_owned);
    assert!(count("a-new-name").unwrap().ends_with("77"));
    assert!(count("count-of-exit").unwrap().ends_with("77"));
    // This one comes after `count-of-exit`, which has answered by then.
    assert_eq!(count("count-of-repeated-exit").unwrap(), "%a");
}

#[test]
fn files_with_crlf_and_a_byte_order_mark_give_the_same_answers() {
    let as_saved = |shipped: &RuleFile| file(&shipped.name, &format!("\u{feff}{}", shipped.text.replace('\n', "\r\n")));
    let saved = RuleSet::load(&[], &RuleFile::shipped().iter().map(as_saved).collect::<Vec<_>>(), &[]).unwrap();
    let inputs: Vec<_> = (0..30).map(|seed| Input::memory("f.ll", backedge::generate::module(seed))).collect();
    let [plain, saved] =
        [RuleSet::shipped(), saved].map(|rules| analyze(&inputs, &rules, &Options::default()).unwrap());
    assert!(plain.loops.iter().any(|record| record.counts.exact.is_some()));
    assert_eq!(format!("{:?}", plain.loops), format!("{:?}", saved.loops));
}
