//! The solver and the naive evaluator give the same facts.

use std::collections::BTreeMap;

use super::evaluate;
use crate::engine::Analysis;
use crate::engine::ir::{self, Flow};
use crate::engine::rules::hooks::Hooks;
use crate::engine::rules::{RuleFile, RuleSet, Type};
use crate::engine::solver::Goal;
use crate::llvm::{Arena, Module};

/// Asks both evaluators about every relation that is given only loops and blocks, and then about every goal that this
/// led to. Returns the number of facts of each relation.
fn agree(rules: &RuleSet, texts: impl Iterator<Item = String>, blocks_too: bool) -> BTreeMap<&str, usize> {
    let mut totals = BTreeMap::new();
    for text in texts {
        let (module, arena) = (Module::parse(text.as_bytes()).unwrap(), Arena::new());
        let (mut function, _) = module.function(0, &arena).unwrap();
        let flow = Flow::new(&function);
        ir::promote(&mut function, &flow);
        let mut analysis = Analysis::new(rules, &function, &flow, &[]);
        // What the prover knows depends on which values have terms, so all get theirs before either evaluator starts.
        for value in flow.order().iter().flat_map(|&block| function.phis(block).chain(function.instructions(block))) {
            analysis.term(value);
        }

        let mut roots = Vec::new();
        for (id, relation) in rules.relations() {
            let given: Vec<_> = relation.columns[..relation.given].iter().map(|column| column.1).collect();
            let exits = flow.loops().flat_map(|l| flow.exiting(l).iter().map(move |exit| vec![l.0, exit.0]));
            let cells: Vec<_> = match given[..] {
                [Type::Loop] => flow.loops().map(|l| vec![l.0]).collect(),
                [Type::Loop, Type::Block] => exits.collect(),
                [Type::Block] if blocks_too => flow.order().iter().map(|block| vec![block.0]).collect(),
                _ => Vec::new(),
            };
            for assuming in [false, relation.may_assume] {
                roots.extend(cells.iter().map(|cells| Goal::new(id, cells, assuming)));
            }
        }
        for (goal, expected) in evaluate(&mut analysis, &roots) {
            let found = analysis.facts(Some(goal.relation), &goal.given, goal.assuming);
            let name = rules[goal.relation].name.as_str();
            assert_eq!(
                found[..],
                expected[..],
                "the solver and the naive evaluator differ on {name} {goal:?} in\n{text}"
            );
            *totals.entry(name).or_default() += found.len();
        }
    }
    totals
}

#[test]
fn on_the_shipped_rules() {
    let mut rules = RuleSet::shipped();
    // A prover that asks the rules answers by how far they have got, so it would be no fixed base for both.
    rules.hooks = Hooks { value_term: rules.hooks.value_term, ..Hooks::default() };
    let totals = agree(&rules, (0..60).map(crate::generate::module), false);
    assert!(totals["exact-count"] >= 20 && totals["constant-max"] >= 20 && totals["symbolic-max"] >= 20, "{totals:?}");
    assert!(totals.values().filter(|&&facts| facts > 0).count() >= 40, "{totals:?}");
}

const DATALOG: &str = r#"(
    relations: [
        (name: "left", given: "to:block", finds: "from:block"),
        (name: "right", given: "to:block", finds: "from:block"),
        (name: "twice", given: "to:block", finds: "from:block"),
        (name: "odd", given: "to:block", finds: "from:block"),
        (name: "even", given: "to:block", finds: "from:block"),
        (name: "cousin", given: "block", finds: "other:block"),
        (name: "on-cycle", given: "block"),
        (name: "one-way", given: "to:block", finds: "from:block"),
        (name: "below-no-cycle", given: "block"),
        (name: "well-founded", given: "block"),
        (name: "nearest", given: "block", finds: "edges:number", merge: Least),
        (name: "farthest", given: "block", finds: "edges:number", merge: Greatest),
        (name: "ancestors", given: "block", finds: "count:number"),
    ],
    rules: [
        (name: "left-edge", when: ["(predecessor ?b ?a)"], then: "(left ?b ?a)"),
        (name: "left-path", when: ["(left ?c ?b)", "(predecessor ?b ?a)"], then: "(left ?c ?a)"),
        (name: "right-path", when: ["(predecessor ?c ?b)", "(right ?b ?a)"], then: "(right ?c ?a)"),
        (name: "right-edge", when: ["(predecessor ?b ?a)"], then: "(right ?b ?a)"),
        (name: "twice-path", when: ["(twice ?c ?b)", "(twice ?b ?a)"], then: "(twice ?c ?a)"),
        (name: "twice-edge", when: ["(predecessor ?b ?a)"], then: "(twice ?b ?a)"),
        (name: "odd-path", when: ["(predecessor ?c ?b)", "(even ?b ?a)"], then: "(odd ?c ?a)"),
        (name: "even-path", when: ["(predecessor ?c ?b)", "(odd ?b ?a)"], then: "(even ?c ?a)"),
        (name: "no-path", then: "(even ?a ?a)"),
        (name: "oneself", then: "(cousin ?a ?a)"),
        (
            name: "cousins",
            when: ["(predecessor ?a ?p)", "(cousin ?p ?q)", "(left ?a ?b)", "(predecessor ?b ?q)"],
            then: "(cousin ?a ?b)",
        ),
        (name: "cycle", when: ["(right ?a ?a)"], then: "(on-cycle ?a)"),
        (name: "no-way-back", when: ["(left ?b ?a)", "(not (right ?a ?b))"], then: "(one-way ?b ?a)"),
        (name: "no-cycle", when: ["(not (all (right ?b ?a) (on-cycle ?a)))"], then: "(below-no-cycle ?b)"),
        (name: "founded", when: ["(every (predecessor ?b ?a) (well-founded ?a))"], then: "(well-founded ?b)"),
        (name: "nearest-entry", when: ["(not (predecessor ?a _))"], then: "(nearest ?a 0)"),
        (name: "nearest-edge", when: ["(predecessor ?b ?a)", "(nearest ?a ?n)"], then: "(nearest ?b (+ ?n 1))"),
        (name: "farthest-start", then: "(farthest _ 0)"),
        (name: "farthest-edge", when: ["(one-way ?b ?a)", "(farthest ?a ?n)"], then: "(farthest ?b (+ ?n 1))"),
        (name: "count", when: ["(fold sum 1 ?n (right ?b _) (all))"], then: "(ancestors ?b ?n)"),
    ],
)"#;

/// A function whose branches go anywhere, so that cycles overlap and are seldom loops.
fn tangle(seed: u64) -> String {
    let mut dice = fastrand::Rng::with_seed(seed);
    let count = dice.usize(2..8);
    let block = |index: usize| {
        let [one, other] = [dice.usize(1..=count), dice.usize(index.max(1)..=count)];
        format!("b{index}:\n  br i1 %c, label %b{one}, label %b{other}\n")
    };
    format!("define void @f(i1 %c) {{\n{}b{count}:\n  ret void\n}}\n", (0..count).map(block).collect::<String>())
}

#[test]
fn on_datalog_with_recursion_negation_and_merging() {
    let rules = RuleSet::load(&[], &[RuleFile { name: "datalog".into(), text: DATALOG.into() }], &[]).unwrap();
    let totals = agree(&rules, (0..150).map(tangle), true);
    assert!(totals.values().all(|&facts| facts >= 50), "{totals:?}");
    assert_eq!((totals["left"], totals["right"]), (totals["twice"], totals["twice"]));
}
