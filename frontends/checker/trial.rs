//! Tries derivation rules on one function: what they derive for it, and whether runs bear that out.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::answers::shown_input;
use super::{Refutation, Status};
use crate::engine::Analysis;
use crate::engine::answer::Detail;
use crate::engine::builtins::Datum;
use crate::engine::check::{Comparison, Held, Probe, Refuted, hold_facts};
use crate::engine::formula::Shape;
use crate::engine::interpret::Effort;
use crate::engine::ir::{Flow, Op, promote};
use crate::engine::rules::{RuleId, RuleSet};
use crate::engine::trace::{Derivation, Support};
use crate::llvm::{Arena, Module};

/// Work is counted in steps of the interpreter. This is that of a byte of a module, and of a goal of an analysis.
const WORK_OF_BYTE: u64 = 2;
const WORK_OF_GOAL: u64 = 50;
/// The steps of the runs of one function, and of one that shows something new.
const STEPS: (u64, u64) = (2000, 8000);

/// A module, and how much is asked about it.
#[derive(Clone)]
pub struct Program {
    pub text: Arc<str>,
    /// Answers about values take most of the time, and few rules serve only them.
    pub detail: Detail,
    /// Whether the whole analysis is traced, so that the facts that rest on a rule are held too, and not only its own.
    pub is_traced: bool,
}

/// How near a function comes to showing a fault of a rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// A premise fails.
    Nearly,
    /// The rule derives what its original does too.
    Known,
    /// It derives something of its own.
    News,
}

/// Something about one attempt of a rule, such as the kind of value that a variable has.
pub type Trait = (Tier, u64);

/// What is known of a rule before a trial.
pub trait Suspect {
    fn rule(&self) -> RuleId;
    fn probe(&self) -> &Probe;
    fn has_shown(&self, found: &Trait) -> bool;
    /// Whether its facts are run even where they are no news.
    fn needs_runs(&self) -> bool;
}

/// What one module showed.
#[derive(Default)]
pub struct Outcome {
    pub work: u64,
    /// The work without that of runs, which is more if they hardly go round a loop. Cheap functions are kept.
    pub cost: u64,
    pub traits: Vec<(RuleId, Trait)>,
    /// The rules whose original fired.
    pub originals: Vec<RuleId>,
    pub exercised: FxHashSet<RuleId>,
    pub settled: Vec<(RuleId, Status)>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The kind of each variable and column, their widths, and the way in which the premises held, all by their signs.
fn traits(analysis: &mut Analysis, derivation: &Derivation) -> Vec<u64> {
    let small = |number: i128| number.clamp(-3, 3);
    let (mut found, mut signs, mut widths) = (Vec::new(), 0, Vec::new());
    for (variable, &datum) in derivation.bindings.iter().chain(&derivation.fact.columns).enumerate() {
        let kind = match datum {
            Datum::Sign(sign) => {
                signs = hash((signs, sign as u8));
                continue;
            }
            Datum::Width(width) => hash(small(width.into())),
            Datum::Number(number) => hash(analysis.number(number).as_constant().map(small)),
            Datum::Loop(l) => {
                let flow = analysis.flow();
                hash([flow.exiting(l).len(), flow.latches(l).len(), flow.loops().len()].map(|count| count.min(2)))
            }
            Datum::Term(term) => {
                let formula = analysis.formula(term);
                let node = &analysis.formulas()[formula];
                widths.push(node.width);
                match node.shape {
                    Shape::Constant(value) => hash((small(value.signed()), value.unsigned().is_power_of_two())),
                    Shape::Value(value) => analysis.function().block_of(value).is_some().into(),
                    Shape::Apply(_) => 2,
                    _ => 3,
                }
            }
            Datum::Scope(scope) => {
                let setting = analysis.setting(scope);
                hash((setting.whole_test, setting.steady.is_some(), setting.completes.is_some()))
            }
            _ => continue,
        };
        found.push(hash((variable, kind)));
    }
    let ways = derivation.supports.iter().map(|support| match support {
        Support::Fact(fact) => hash(fact.relation),
        Support::Base(builtin, _) => hash(builtin.name),
        _ => 0,
    });
    found.push(hash((ways.fold(0, |all, way| all | 1u64 << (way % 64)), derivation.fact.assumptions.len())));
    found.push(hash(Vec::from_iter(widths.windows(2).map(|pair| pair[0].cmp(&pair[1])))));
    found.push(hash(widths.iter().max().map(|&width| width.min(5))));
    found.into_iter().map(|one| hash((signs, one))).collect()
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
            analysis.within_budget(Some(l), |analysis| {
                analysis.monotonicity(l, scope, condition);
                analysis.is_known_in_every_round(l, condition)
            });
        }
    }
}

impl Program {
    /// Analyses each well-formed function, and passes it on with tracing on, and with its text.
    pub fn analyze(&self, rules: &RuleSet, mut visit: impl FnMut(&mut Analysis, &str)) {
        let Ok(module) = Module::parse(self.text.as_bytes()) else { return };
        for (index, place) in module.functions().iter().enumerate() {
            let arena = Arena::new();
            let Ok((mut function, body)) = module.function(index, &arena) else { continue };
            let flow = Flow::new(&function);
            body.check_dominance(&flow);
            if body.verify(&function).is_ok() {
                promote(&mut function, &flow);
                let mut analysis = Analysis::new(rules, &function, &flow, &[]);
                if self.is_traced {
                    analysis.start_trace();
                }
                analysis.answers(self.detail);
                if self.detail == Detail::Values {
                    ask_about_tests(&mut analysis);
                }
                if !self.is_traced {
                    analysis.start_trace();
                }
                visit(&mut analysis, &self.text[place.span.clone()]);
            }
        }
    }

    /// Tries the `suspects`. Another rule gets the blame only if it is among the `doubted`.
    pub fn try_rules(&self, rules: &RuleSet, suspects: &[&impl Suspect], doubted: &[RuleId], seed: u64) -> Outcome {
        let mut outcome = Outcome { cost: WORK_OF_BYTE * self.text.len() as u64, ..Outcome::default() };
        let (mut is_brief, suspect) = (false, |rule| suspects.iter().find(|suspect| suspect.rule() == rule));
        self.analyze(rules, |analysis, text| {
            let mut known = FxHashSet::default();
            for suspect in suspects {
                let Comparison { shared, original_fires } = analysis.run_probe(suspect.probe());
                known.extend(shared.into_iter().map(|fact| (suspect.rule(), fact)));
                outcome.originals.extend(original_fires.then_some(suspect.rule()));
            }
            let trace = analysis.take_trace();
            outcome.cost += WORK_OF_GOAL * analysis.goal_count() as u64 * (1 + u64::from(self.is_traced));
            let failures = trace.failures.iter().filter(|failure| suspect(failure.rule).is_some());
            outcome.traits.extend(failures.map(|failure| {
                (failure.rule, (Tier::Nearly, failure.premise.map_or(0, |premise| premise as u64 + 1)))
            }));

            let (mut wanted, mut is_new) = (FxHashSet::default(), false);
            let tier_of = |derivation: &Derivation| {
                if known.contains(&(derivation.rule, derivation.fact.clone())) { Tier::Known } else { Tier::News }
            };
            for derivation in &trace.derivations {
                let Some(suspect) = suspect(derivation.rule) else { continue };
                let (tier, found) = (tier_of(derivation), traits(analysis, derivation));
                let shows_more = found.iter().any(|&one| !suspect.has_shown(&(tier, one)));
                if tier == Tier::News || shows_more || suspect.needs_runs() {
                    wanted.insert((derivation.rule, &derivation.fact));
                }
                is_new |= shows_more && tier == Tier::News;
                outcome.traits.extend(found.into_iter().map(|one| (derivation.rule, (tier, one))));
            }
            if wanted.is_empty() {
                return;
            }
            let effort = Effort { steps: if is_new { STEPS.1 } else { STEPS.0 }, steps_per_run: 1000, seed };
            let is_wanted = |derivation: &Derivation| wanted.contains(&(derivation.rule, &derivation.fact));
            let Held { exercised, unsupported, refuted, sights, longest_visit, work } =
                hold_facts(analysis, &trace.derivations, is_wanted, effort);
            outcome.work += work + effort.steps / 2;
            let sights = sights.into_iter().map(|(index, way)| (&trace.derivations[index], way));
            outcome.traits.extend(sights.map(|(seen, way)| (seen.rule, (tier_of(seen), way.into()))));
            is_brief |= longest_visit < 2;
            outcome.exercised.extend(exercised);
            let unsupported = unsupported.into_iter().filter(|&(rule, _)| suspect(rule).is_some());
            outcome.settled.extend(unsupported.map(|(rule, part)| (rule, part.into())));
            outcome.settled.extend(refuted.map(|refuted| blame(analysis, refuted, doubted, text)));
        });
        if !self.is_traced && outcome.settled.iter().any(|(_, status)| matches!(status, Status::Refuted(_))) {
            // The fault may lie in a fact that this one rests on.
            let traced = Program { is_traced: true, ..self.clone() }.try_rules(rules, suspects, doubted, seed);
            if !traced.settled.is_empty() {
                return traced;
            }
        }
        outcome.traits.sort_unstable();
        outcome.traits.dedup();
        outcome.work += outcome.cost;
        outcome.cost *= if is_brief { 3 } else { 1 };
        outcome
    }
}

fn blame(analysis: &Analysis, refuted: Refuted, doubted: &[RuleId], text: &str) -> (RuleId, Status) {
    let (rules, Refuted { rule, rests_on, misleads, unstated, mut counterexample, choices }) =
        (analysis.rules(), refuted);
    let (rule, other) = match (rests_on, misleads) {
        _ if doubted.contains(&rule) => (rule, String::new()),
        (Some(earlier), _) => (earlier, format!("`{}` goes on from it, and ", rules[rule].name)),
        (_, Some(later)) if later != rule => (later, format!("it goes wrong where it asks `{}`: ", rules[rule].name)),
        _ => (rule, String::new()),
    };
    counterexample.outcome.insert_str(0, &other);
    for other in unstated.into_iter().filter(|&other| other != rule) {
        counterexample.outcome +=
            &format!("\nthe fault may lie in `{}`, whose relation has no meaning", rules[other].name);
    }
    let run = Some((text.trim_end().into(), shown_input(analysis.function(), &choices)));
    (rule, Status::Refuted(Box::new(Refutation { counterexample, run })))
}
