//! Looks for functions in which derivation rules fire, and holds their facts against runs.
//!
//! Functions come from the examples, from the generators, and from varying those in which a rule has fired.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::answers::shown_input;
use super::{Refutation, RuleCheck, Status};
use crate::engine::Analysis;
use crate::engine::answer::Detail;
use crate::engine::builtins::Datum;
use crate::engine::check::{Held, Refuted, hold_facts};
use crate::engine::formula::Shape;
use crate::engine::interpret::Effort;
use crate::engine::ir::{Flow, Op, promote};
use crate::engine::rules::{RuleId, RuleSet};
use crate::engine::trace::{Derivation, Trace};
use crate::generate;
use crate::llvm::{Arena, Module};

/// Loops that the generators seldom make, as modules between lines of dashes.
const EXAMPLES: &str = include_str!("../../rules/examples.ll");

/// The functions that are tried before the results are looked at.
const BATCH: usize = 64;
/// The work at effort 1, and how much more for each rule. Its unit is the analysis of one instruction.
const WORK: (usize, usize) = (30_000, 400);
/// The work of running one function, and of holding one fact against the runs.
const WORK_OF_RUNS: usize = 30;
const WORK_OF_FACT: usize = 3;
/// At effort 1, the functions that are run for all rules together, and the fewest for one.
const QUOTA: (u64, u64) = (1000, 20);
/// The search goes on for as much work again while a rule has been run in fewer functions than this.
const FEWEST: u64 = 8;

/// A module, and how much is asked about it. Answers about values take most of the time, and few rules serve only them.
#[derive(Clone, PartialEq)]
struct Program {
    text: Arc<str>,
    detail: Detail,
}

#[derive(Default)]
struct Progress {
    /// For each trait that its firings have had, a function to be varied. Rare traits so get as much work as common ones.
    fired_in: IndexMap<Trait, Program, FxBuildHasher>,
    exercised: u64,
    /// Set once there is no point in going on.
    settled: Option<Status>,
}

/// Something about one firing of a rule: a variable with the kind of its value, or all its signs together.
type Trait = (Option<usize>, i32);

fn traits(analysis: &mut Analysis, derivation: &Derivation) -> Vec<Trait> {
    const LARGE: i128 = 4;
    let small = |number: i128| number.clamp(-LARGE, LARGE) as i32;
    let (mut found, mut signs) = (Vec::new(), 0);
    for (variable, &datum) in derivation.bindings.iter().enumerate() {
        let kind = match datum {
            Datum::Sign(sign) => {
                signs = 2 * signs + sign as i32;
                continue;
            }
            Datum::Width(width) => small(width.into()),
            Datum::Number(number) => analysis.number(number).as_constant().map_or(10, small),
            Datum::Term(term) => {
                let formula = analysis.formula(term);
                match analysis.formulas()[formula].shape {
                    Shape::Constant(value) => small(value.signed()),
                    Shape::Value(_) => 10,
                    Shape::Recurrence(_) => 11,
                    _ => 12,
                }
            }
            _ => continue,
        };
        found.push((Some(variable), kind));
    }
    found.push((None, signs));
    found
}

/// What one module showed.
#[derive(Default)]
struct Outcome {
    work: usize,
    fired: BTreeSet<(RuleId, Trait)>,
    exercised: Vec<RuleId>,
    settled: Vec<(RuleId, Status)>,
}

/// Analyses each well-formed function of `text` with tracing on, and passes on its text too.
fn trace_module(
    rules: &RuleSet,
    Program { text, detail }: &Program,
    mut visit: impl FnMut(&mut Analysis, Trace, &str),
) {
    let Ok(module) = Module::parse(text.as_bytes()) else { return };
    for (index, place) in module.functions().iter().enumerate() {
        let arena = Arena::new();
        let Ok((mut function, body)) = module.function(index, &arena) else { continue };
        let flow = Flow::new(&function);
        body.check_dominance(&flow);
        if body.verify(&function).is_ok() {
            promote(&mut function, &flow);
            let mut analysis = Analysis::new(rules, &function, &flow, &[]);
            analysis.start_trace();
            analysis.answers(*detail);
            ask_about_tests(&mut analysis);
            let trace = analysis.take_trace();
            visit(&mut analysis, trace, &text[place.span.clone()]);
        }
    }
}

fn try_module(rules: &RuleSet, program: &Program, chosen: &[RuleId], wanted: &FxHashSet<RuleId>, seed: u64) -> Outcome {
    let mut outcome = Outcome::default();
    trace_module(rules, program, |analysis, trace, function_text| {
        outcome.work += function_text.lines().count();
        let fired = trace.derivations.iter().filter(|derivation| wanted.contains(&derivation.rule));
        if fired.clone().next().is_none() {
            return;
        }
        for derivation in fired {
            outcome.work += WORK_OF_FACT;
            outcome.fired.extend(traits(analysis, derivation).into_iter().map(|found| (derivation.rule, found)));
        }
        outcome.work += WORK_OF_RUNS;
        let effort = Effort { steps: 10_000, steps_per_run: 1000, seed };
        let Held { exercised, unsupported, refuted } =
            hold_facts(analysis, &trace.derivations, |rule| wanted.contains(&rule), effort);
        outcome.exercised.extend(exercised);
        outcome.settled.extend(
            unsupported.into_iter().filter(|(rule, _)| wanted.contains(rule)).map(|(rule, part)| (rule, part.into())),
        );
        if let Some(Refuted { rule, rests_on, unstated, mut counterexample, choices }) = refuted {
            // The rules that are not being checked are taken to be true.
            let rests_on = rests_on.filter(|_| !chosen.contains(&rule));
            if rests_on.is_some() {
                counterexample.outcome =
                    format!("`{}` goes on from it, and {}", rules[rule].name, counterexample.outcome);
            }
            let rule = rests_on.unwrap_or(rule);
            for other in unstated.into_iter().filter(|&other| other != rule) {
                counterexample.outcome +=
                    &format!("\nthe fault may lie in `{}`, whose relation has no meaning", rules[other].name);
            }
            let run = Some((function_text.trim_end().into(), shown_input(analysis.function(), &choices)));
            outcome.settled.push((rule, Status::Refuted(Box::new(Refutation { counterexample, run }))));
        }
    });
    outcome
}

fn examples(check: &RuleCheck) -> Vec<Program> {
    let written = check.examples.iter().map(String::as_str).chain(EXAMPLES.split("\n; ---"));
    let with_narrow = written.flat_map(|text| [text.into(), generate::narrowed(text, check.seed)]);
    let mut all: Vec<Program> =
        with_narrow.map(|text: String| Program { text: text.into(), detail: Detail::Values }).collect();
    all.dedup();
    all
}

fn fresh(dice: &mut Rng) -> Program {
    let text = match dice.u8(..8) {
        0..=3 => generate::recurrence(dice.u64(..)),
        4 => generate::module(dice.u64(..)),
        _ => std::cmp::min_by_key(generate::module(dice.u64(..)), generate::module(dice.u64(..)), String::len),
    };
    Program { text: text.into(), detail: if dice.u8(..6) == 0 { Detail::Values } else { Detail::Loops } }
}

/// Asks what only the library's queries do.
fn ask_about_tests(analysis: &mut Analysis) {
    let (function, flow) = (analysis.function(), analysis.flow());
    for (l, &exit) in flow.loops().flat_map(|l| flow.exiting(l).iter().map(move |exit| (l, exit))) {
        let branch = function.definition(function.terminator(exit));
        if let (Op::Branch, Some(condition)) =
            (branch.op, branch.operands.first().and_then(|&test| analysis.term(test)))
        {
            let scope = analysis.at_end_of(exit);
            analysis.within_budget(Some(l), |analysis| analysis.monotonicity(l, scope, condition));
        }
    }
}

pub fn check_derivations(check: &RuleCheck, rules: &RuleSet, chosen: &[RuleId]) -> Vec<(RuleId, Status)> {
    let mut progress: BTreeMap<_, _> = chosen.iter().map(|&id| (id, Progress::default())).collect();
    let quota = (QUOTA.0 / chosen.len().max(1) as u64).max(QUOTA.1) * u64::from(check.effort);
    let (mut dice, mut batch) = (Rng::with_seed(check.seed), examples(check));
    let (budget, mut work) = ((WORK.0 + WORK.1 * chosen.len()) * check.effort as usize, 0);
    while work < 2 * budget {
        let quota = if work < budget { quota } else { FEWEST };
        let open = progress.iter().filter(|(_, rule)| rule.settled.is_none() && rule.exercised < quota);
        let wanted: FxHashSet<_> = open.clone().map(|(&id, _)| id).collect();
        if wanted.is_empty() {
            break;
        }
        let pools: Vec<_> = open.map(|(_, rule)| &rule.fired_in).filter(|pool| !pool.is_empty()).collect();
        while batch.len() < BATCH {
            // Rules that have not fired yet depend on fresh functions.
            let pool = pools.get(dice.usize(..wanted.len())).filter(|_| dice.u8(..4) > 0);
            let parent = pool.map(|pool| &pool[dice.usize(..pool.len())]);
            batch.push(match parent {
                Some(parent) => Program { text: generate::varied(&parent.text, dice.u64(..)).into(), ..*parent },
                None => fresh(&mut dice),
            });
        }
        let seed = dice.u64(..);
        let outcomes = check.in_parallel(&batch, |program| try_module(rules, program, chosen, &wanted, seed));
        for (program, outcome) in batch.drain(..).zip(outcomes) {
            work += 1 + outcome.work;
            note(&mut progress, &mut dice, &program, outcome);
        }
    }
    let status = |Progress { fired_in, exercised, settled }| match settled {
        Some(status) => status,
        None if exercised > 0 => Status::Ran(exercised),
        None if fired_in.is_empty() => Status::Unchecked("its premises held in no test".into()),
        None => Status::Unchecked("no run came to the facts that it derived".into()),
    };
    progress.into_iter().map(|(id, progress)| (id, status(progress))).collect()
}

fn note(progress: &mut BTreeMap<RuleId, Progress>, dice: &mut Rng, program: &Program, outcome: Outcome) {
    for id in &outcome.exercised {
        progress.entry(*id).and_modify(|rule| rule.exercised += 1);
    }
    for (id, found) in outcome.fired {
        let Some(rule) = progress.get_mut(&id) else { continue };
        let kept = rule.fired_in.entry(found).or_insert_with(|| program.clone());
        // Short functions make for quick runs, telling changes and readable counterexamples.
        let is_short = program.text.len() < kept.text.len() + dice.usize(..200) && dice.u8(..3) == 0;
        if outcome.exercised.contains(&id) && (is_short || rule.exercised == 1) {
            *kept = program.clone();
        }
    }
    let length = |status: &Status| {
        if let Status::Refuted(refuted) = status {
            refuted.run.as_ref().map_or(0, |run| run.0.len())
        } else {
            usize::MAX
        }
    };
    for (id, status) in outcome.settled {
        let settled = &mut progress.entry(id).or_default().settled;
        if settled.as_ref().is_none_or(|earlier| length(&status) < length(earlier)) {
            *settled = Some(status);
        }
    }
}

pub fn idle_rules(check: &RuleCheck, rules: &RuleSet, generated: u64) -> Vec<RuleId> {
    let mut dice = Rng::with_seed(check.seed);
    let programs: Vec<_> = examples(check).into_iter().chain((0..generated).map(|_| fresh(&mut dice))).collect();
    let fired = check.in_parallel(&programs, |program| {
        let mut fired = FxHashSet::default();
        trace_module(rules, program, |_, trace, _| {
            fired.extend(
                trace
                    .derivations
                    .iter()
                    .map(|derivation| derivation.rule)
                    .chain(trace.rewrites.iter().map(|step| step.rule)),
            );
        });
        fired
    });
    let fired: FxHashSet<_> = fired.into_iter().flatten().collect();
    rules.rules().map(|(id, _)| id).filter(|id| !fired.contains(id)).collect()
}
