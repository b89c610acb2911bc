//! `backedge check` and `backedge rules check`.

use backedge::checker::RuleCheck;
use backedge::engine::ir::Flow;
use backedge::engine::rules::RuleSet;
use backedge::generate;
use backedge::llvm::{Arena, Module};

use crate::{Folder, ROOT, Run, counting};

/// Without `closes-in`, it forgets that a long stride may wrap past the limit.
const HASTY_COUNT: &str = r#"(rules: [(
    name: "hasty-count",
    when: ["(invariant ?loop ?limit)", "(surely (<= 1 (int unsigned ?step)))"],
    then: "(count-while ?loop _ (<u (affine ?loop 0 (constant ?step)) ?limit) (+ (/u (- (umax ?limit 1) 1) ?step) (umin ?limit 1)))",
)])"#;

fn check_rules(rules: &str, arguments: &str) -> Run {
    Folder::new().with("mine.ron", rules).run(&format!("rules check mine.ron {arguments}"))
}

fn rewrite(from: &str, when: &str, to: &str) -> String {
    format!("(rewrites: [\n(name: \"mine\", from: \"{from}\", when: [\"{when}\"], to: \"{to}\")])")
}

#[track_caller]
fn assert_reports(run: &Run, status: i32, words: &[&str]) {
    assert!(run.status == status && words.iter().all(|word| run.out.contains(word)), "{}\n{}", run.out, run.err);
}

#[test]
fn no_run_breaks_an_answer_for_generated_loops() {
    let run = Folder::new().run("check --generated 400 --effort 20000");
    assert_reports(&run, 0, &["broken answers: 0"]);
    let reached: u32 = run.out.split("reached: ").nth(1).and_then(|rest| rest.split(',').next()?.parse().ok()).unwrap();
    assert!(reached > 300, "{}", run.out);
}

#[test]
fn a_broken_answer_comes_with_its_input_and_its_rules() {
    let ir = counting("f", "icmp ult i32 %i, %n").replace("%i, 1", "%i, 7").replace("i32", "i4");
    let folder = Folder::new().with("f.ll", ir).with("mine.ron", HASTY_COUNT);
    assert_reports(&folder.run("check f.ll"), 0, &["reached: 1", "broken answers: 0"]);
    let words =
        ["the exact count of loop %loop in @f is wrong", "with %n = ", "first false fact comes from `hasty-count`"];
    assert_reports(&folder.run("check f.ll --rules mine.ron"), 1, &words);
}

#[test]
fn a_true_rewrite_passes_and_a_false_one_gets_its_place_and_a_counterexample() {
    let run = |from, when, to| check_rules(&rewrite(from, when, to), "--solver-effort 0");
    assert_reports(&run("(+ (umax ?a ?b) (umin ?a ?b))", "(all)", "(+ ?a ?b)"), 0, &["1 tested"]);
    assert_reports(
        &run("(+ (umax ?a ?b) (smin ?a ?b))", "(all)", "(+ ?a ?b)"),
        1,
        &["mine.ron:2", "?a = i1", "`from` is"],
    );
    // False only at one bit, only for a zero divisor, and only past 64 bits.
    assert_reports(&run("(<s (ctpop ?a) 0)", "(narrower (width ?a) 2)", "false"), 1, &["?a = i1 1"]);
    assert_reports(&run("(/u ?a ?a)", "(all)", "1"), 1, &["?a = i2 0"]);
    assert_reports(&run("(lshr ?a 64)", "(narrower 7 (width ?a))", "0"), 1, &["?a = i128"]);
}

#[test]
fn a_rewrite_may_not_add_poison() {
    let run = |when| check_rules(&rewrite("(select ?a ?b false)", when, "(and ?a ?b)"), "--solver-effort 0");
    assert_reports(&run("(all)"), 1, &["`to` is poison", "?b = poison"]);
    assert_reports(&run("(never-poison ?b)"), 0, &["1 tested"]);
}

#[test]
fn premises_that_never_hold_leave_a_rule_unchecked() {
    let never = rewrite("(and ?a ?b)", "(surely (< (int unsigned ?a) 0))", "1");
    assert_reports(&check_rules(&never, "--solver-effort 0"), 0, &["1 unchecked", "its premises held in no test"]);
    assert_reports(&check_rules(&never, "--solver-effort 0 --strict"), 1, &["1 unchecked"]);
}

#[test]
fn a_false_derivation_rule_gets_a_function_and_an_input() {
    assert_reports(&check_rules(HASTY_COUNT, ""), 1, &["rule `hasty-count` is false", "?step = ", "define void @"]);
}

/// `rules check` on the shipped file of the rule `name`, with the first `old` after that name replaced.
fn check_edited(file: &str, name: &str, old: &str, new: &str) -> Run {
    let mut text = std::fs::read_to_string(format!("{ROOT}/rules/{file}.ron")).unwrap();
    let start = text.find(&format!("name: \"{name}\"")).unwrap();
    let at = start + text[start..].find(old).unwrap();
    text.replace_range(at..at + old.len(), new);
    check_rules(&text, &format!("--rule {name} --solver-effort 0"))
}

#[test]
fn faults_that_reach_no_answer_of_an_example_are_found() {
    let edits = [
        // Every guess of the shipped rules holds in the first round.
        ("12-progress", "induction", "(proves (on-entry ?loop) (in-first-round ?loop ?condition))", "(all)"),
        // No example has the pattern, but one is near it.
        ("11-geometric", "count-of-set-bits", "(!= ?bits 0)", "(!= ?bits 1)"),
        // Only the meaning of the relation shows it.
        ("12-progress", "floor-of-one", "(gap-floor ?loop ?order ?ahead 1)", "(gap-floor ?loop ?order ?ahead 2)"),
        // The first false fact is that of another rule, which is asked about the wrong stride.
        ("13-sizes", "stride-of-counted-test", "(invariant ?loop ?low)", "(all)"),
    ];
    for (file, name, old, new) in edits {
        assert_reports(&check_edited(file, name, old, new), 1, &[&format!("rule `{name}` is false"), "define void @"]);
    }
}

#[test]
fn a_rule_must_be_true_without_its_unless() {
    let rule = r#"(rules: [(name: "idle", when: ["(unless (all))"], then: "(never-ends ?loop)")])"#;
    assert_reports(&check_rules(rule, ""), 1, &["rule `idle` is false"]);
}

#[test]
fn a_new_relation_is_checked_by_what_it_means() {
    let rules = |means: &str| {
        format!(
            r#"(relations: [(name: "half", given: "term", finds: "half:term", means: "{means}")],
                rules: [(name: "by-shifting", then: "(half ?x (lshr ?x 1))")])"#
        )
    };
    let run = |means| check_rules(&rules(means), "--solver-effort 0");
    assert_reports(&run("(everywhere (<=u ?half ?term))"), 0, &["1 tested"]);
    assert_reports(&run("(everywhere (<=s ?half ?term))"), 1, &["1 refuted"]);
    assert_reports(&run(""), 0, &["1 unchecked"]);
    assert_reports(&run("(half ?term ?half)"), 0, &["1 unchecked"]);
}

#[test]
fn every_shipped_rule_fires_in_some_function() {
    let rules = RuleSet::shipped();
    let idle = RuleCheck::default().idle_rules(&rules, 600);
    assert_eq!(idle.iter().map(|&id| &*rules[id].name).collect::<Vec<_>>(), [""; 0], "add a loop to rules/examples.ll");
}

#[test]
fn most_variations_of_a_function_are_valid() {
    let is_valid = |text: &String| {
        Module::parse(text.as_bytes()).is_ok_and(|module| {
            (0..module.functions().len()).all(|index| {
                module.function(index, &Arena::new()).is_ok_and(|(function, body)| {
                    body.check_dominance(&Flow::new(&function));
                    body.verify(&function).is_ok()
                })
            })
        })
    };
    // The first is as a compiler writes it, with numbered values and debug information.
    let sources = [std::fs::read_to_string(format!("{ROOT}/examples/loops.ll")).unwrap(), generate::recurrence(1)];
    for mut text in sources {
        let mut valid = 0;
        for seed in 0..300 {
            let Some(varied) = generate::varied(&text, seed).filter(is_valid) else { continue };
            valid += 1;
            if seed % 16 == 0 {
                text = varied;
            }
        }
        assert!(valid > 200, "{valid} of 300 are valid:\n{text}");
    }
}

#[test]
fn the_examples_are_valid_and_their_answers_hold() {
    let files =
        ["examples", "corner-cases"].map(|name| std::fs::read_to_string(format!("{ROOT}/rules/{name}.ll")).unwrap());
    let modules = files.iter().flat_map(|file| file.split("\n; ---").skip(1)).enumerate();
    let folder = modules.fold(Folder::new(), |folder, (index, text)| folder.with(&format!("{index}.ll"), text));
    assert_reports(&folder.run("check . --effort 20000"), 0, &["broken answers: 0"]);
}

#[test]
#[ignore = "needs z3"]
fn z3_finds_a_fault_that_no_test_meets() {
    let needle =
        rewrite("(== (* ?a 1234567) 7654321)", "(all (narrower 31 (width ?a)) (narrower (width ?a) 33))", "false");
    assert_reports(&check_rules(&needle, "--solver-effort 0"), 0, &["1 tested"]);
    assert_reports(&check_rules(&needle, ""), 1, &["?a = i32"]);
}

#[test]
#[ignore = "needs z3"]
fn nine_in_ten_shipped_rewrites_are_proved_at_32_bits() {
    let run = Folder::new().run("rules check --strict");
    assert_reports(&run, 0, &["0 unchecked, 0 refuted"]);
    let summary: Vec<u32> = run.out.lines().last().unwrap().split(' ').filter_map(|word| word.parse().ok()).collect();
    assert!(summary[0] * 10 >= summary[1] * 9, "{}", run.out);
}
