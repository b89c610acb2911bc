//! Looks for a function in which a derivation rule gives a false fact.
//!
//! Functions come from the examples, from the generators, and above all from varying those in which the rule fired.

use std::sync::atomic::Ordering;

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::trial::{Outcome, Program, Suspect, Tier, Trait};
use super::{RuleCheck, Status};
use crate::engine::answer::Detail;
use crate::engine::check::{Probe, claims_nothing, has_meaning};
use crate::engine::rules::{Conclusion, Rule, RuleId, RuleSet};
use crate::generate;
use crate::workbench::{changed_rules, written_parts};

/// Loops that the generators seldom make, as modules between lines of dashes.
const EXAMPLES: [&str; 2] = [include_str!("../../rules/examples.ll"), include_str!("../../rules/corner-cases.ll")];

/// The functions that are tried before the results are looked at.
const BATCH: usize = 48;
/// The work for one rule at effort 1, in steps of the interpreter. Shipped rules share as much, and a quick check half.
const WORK: u64 = 20_000_000;
/// A new or edited rule gets so many times as much, or half of that while it only repeats its original.
const SUSPICION: u64 = 4;
/// However many rules share the work, each gets this much.
const LEAST_WORK: u64 = WORK / 32;
/// A rule is run in this many functions even if it derives nothing that the shipped rules do not.
const FEWEST_RUNS: u64 = 20;

/// A function to be varied.
struct Parent {
    program: Program,
    cost: u64,
    /// How often its trait has been seen, and how often it has been varied.
    uses: u32,
}

/// What a trial is made on.
enum Subject {
    /// An example, for all rules.
    Example(Program),
    /// For the search of this index: a variation of a function, or a fresh one.
    Next(usize, Option<Program>),
}

/// The search for one rule.
struct Search {
    rule: RuleId,
    probe: Probe,
    /// Whether its facts can be held against runs by themselves.
    has_meaning: bool,
    /// For each tier, a function for each trait that has been seen.
    pools: [IndexMap<u64, Parent, FxBuildHasher>; 3],
    /// The examples in which it or its original fires. Going back to them keeps the search from drifting.
    origins: Vec<Program>,
    has_fired: bool,
    exercised: u64,
    work: u64,
    /// The work that it may take, and that which it may unless it has only repeated its original.
    budgets: (u64, u64),
    /// Set once there is no point in going on.
    settled: Option<Status>,
}

impl Suspect for Search {
    fn rule(&self) -> RuleId {
        self.rule
    }

    fn probe(&self) -> &Probe {
        &self.probe
    }

    fn has_shown(&self, &(tier, found): &Trait) -> bool {
        self.pools[tier as usize].contains_key(&found)
    }

    fn needs_runs(&self) -> bool {
        self.exercised < FEWEST_RUNS
    }
}

impl Search {
    fn is_open(&self) -> bool {
        let is_harmless = self.exercised > 0 && self.pools[Tier::News as usize].is_empty();
        let budget = match is_harmless {
            // Nothing has asked for its relation.
            _ if self.pools.iter().all(IndexMap::is_empty) => 0,
            true => self.budgets.0,
            false => self.budgets.1,
        };
        self.settled.is_none() && self.work < if self.exercised == 0 { budget.max(WORK / 4) } else { budget }
    }

    /// A function to vary: most often one with a rare trait, in which the rule derives something of its own.
    fn parent(&mut self, dice: &mut Rng) -> Option<Program> {
        let [nearly, known, news] = &mut self.pools;
        let from_origins = match (known.is_empty(), news.is_empty()) {
            (true, true) => 5,
            (false, true) => 3,
            _ => 1,
        };
        if let Some(origin) = dice.choice(&self.origins).filter(|_| dice.u8(..8) < from_origins) {
            let detail = if dice.bool() { Detail::Loops } else { origin.detail };
            return Some(Program { detail, is_traced: false, ..origin.clone() });
        }
        let pool = match dice.u8(..32) {
            0 => return None,
            6.. if !news.is_empty() => news,
            _ if !known.is_empty() => known,
            _ if !news.is_empty() => news,
            _ if nearly.is_empty() || dice.bool() => return None,
            _ => nearly,
        };
        let drawn = [(); 3].map(|()| dice.usize(..pool.len()));
        let rarest = drawn.into_iter().min_by_key(|&index| pool[index].uses)?;
        pool[rarest].uses += 1;
        Some(pool[rarest].program.clone())
    }

    fn child(&self, parent: &Program, dice: &mut Rng) -> Option<Program> {
        let other = [Detail::Counts, Detail::Loops, Detail::Values][dice.usize(..3)];
        Some(Program {
            text: generate::varied(&parent.text, dice.u64(..))?.into(),
            detail: if dice.u8(..5) == 0 { other } else { parent.detail },
            is_traced: !self.has_meaning || dice.u8(..6) < if parent.is_traced { 3 } else { 1 },
        })
    }

    fn note(&mut self, dice: &mut Rng, program: &Program, outcome: &Outcome) {
        let was_run = outcome.exercised.contains(&self.rule);
        self.exercised += u64::from(was_run);
        // Cheap functions make for many trials, telling changes and readable counterexamples.
        let cost = outcome.cost * dice.u64(7..12) / 10;
        for &(_, (tier, found)) in outcome.traits.iter().filter(|found| found.0 == self.rule) {
            self.has_fired |= tier != Tier::Nearly;
            // Anything can be derived of code that never runs, so that is only a near miss.
            let (tier, found) = match self.pools[tier as usize].get_mut(&found) {
                Some(kept) => {
                    kept.uses += 1;
                    if cost < kept.cost && (was_run || tier == Tier::Nearly) {
                        (kept.program, kept.cost) = (program.clone(), outcome.cost);
                    }
                    continue;
                }
                None if was_run || tier == Tier::Nearly => (tier, found),
                None => (Tier::Nearly, u64::MAX),
            };
            let parent = || Parent { program: program.clone(), cost: outcome.cost, uses: 0 };
            self.pools[tier as usize].entry(found).or_insert_with(parent);
        }
    }

    fn status(self) -> Status {
        match self.settled {
            Some(status) => status,
            None if self.exercised > 0 => Status::Ran(self.exercised),
            None if self.has_fired => Status::Unchecked("no run came to the facts that it derived".into()),
            None => Status::Unchecked("its premises held in no test".into()),
        }
    }
}

fn examples(check: &RuleCheck) -> Vec<Program> {
    let shipped = EXAMPLES.iter().flat_map(|file| file.split("\n; ---"));
    let written = check.examples.iter().map(String::as_str).chain(shipped);
    let texts = written.flat_map(|text| [text.into()].into_iter().chain(generate::narrowed(text, check.seed)));
    texts.map(|text: String| Program { text: text.into(), detail: Detail::Values, is_traced: true }).collect()
}

fn fresh(dice: &mut Rng) -> Program {
    let text = match dice.u8(..8) {
        0..=4 => generate::tidied(&generate::recurrence(dice.u64(..))).unwrap_or_default(),
        5 => generate::module(dice.u64(..)),
        _ => std::cmp::min_by_key(generate::module(dice.u64(..)), generate::module(dice.u64(..)), String::len),
    };
    Program {
        text: text.into(),
        detail: if dice.u8(..4) == 0 { Detail::Values } else { Detail::Loops },
        is_traced: true,
    }
}

/// The shipped rule that `rule` was made from: its namesake, or else one that has most of its text.
fn original<'s>(shipped: &'s RuleSet, rule: &Rule) -> Option<&'s Rule> {
    let relation = |rule: &Rule| match &rule.conclusion {
        Conclusion::Fact { text, .. } => Some(text.items[0].to_string()),
        Conclusion::Rewrite { .. } => None,
    };
    let (own, peers) = (written_parts(rule), shipped.rules().filter(|(_, other)| relation(other) == relation(rule)));
    let likeness = |other: &Rule| {
        let shared = written_parts(other).iter().filter(|part| own.contains(part)).count();
        (other.name == rule.name, 2 * shared >= own.len(), shared)
    };
    peers
        .map(|(_, other)| (likeness(other), other))
        .filter(|(likeness, _)| likeness.0 || likeness.1)
        .max_by_key(|best| best.0)
        .map(|best| best.1)
}

fn searches(check: &RuleCheck, [shipped, rules]: [&RuleSet; 2], chosen: &[RuleId], changed: &[RuleId]) -> Vec<Search> {
    let search = |&rule: &RuleId| {
        let Conclusion::Fact { relation, .. } = rules[rule].conclusion else { return None };
        let is_changed = changed.contains(&rule);
        let shared = |among: usize| (WORK / among as u64).max(LEAST_WORK);
        let budgets = match (is_changed, check.is_quick) {
            _ if claims_nothing(&rules[relation]) => [0; 2],
            (true, false) => [SUSPICION / 2 * WORK, SUSPICION * WORK],
            (true, true) => [shared(2 * changed.len()); 2],
            (false, _) => [shared(chosen.len()); 2],
        };
        Some(Search {
            rule,
            probe: Probe::new(rules, rule, is_changed.then(|| original(shipped, &rules[rule])).flatten())?,
            has_meaning: has_meaning(&rules[relation]),
            pools: Default::default(),
            origins: Vec::new(),
            has_fired: false,
            exercised: 0,
            work: 0,
            budgets: budgets.map(|budget| budget * u64::from(check.effort)).into(),
            settled: None,
        })
    };
    chosen.iter().filter_map(search).collect()
}

/// The status of each of the `chosen` derivation rules.
pub fn check_derivations(check: &RuleCheck, rules: &RuleSet, chosen: &[RuleId]) -> Vec<(RuleId, Status)> {
    if chosen.is_empty() {
        return Vec::new();
    }
    let shipped = RuleSet::shipped();
    let mut changed = changed_rules(&shipped, rules);
    changed.retain(|rule| chosen.contains(rule));
    let doubted = if changed.is_empty() { chosen } else { &changed };
    let (mut searches, mut dice) = (searches(check, [&shipped, rules], chosen, &changed), Rng::with_seed(check.seed));
    let mut trials =
        Vec::from_iter(examples(check).into_iter().map(|example| (Subject::Example(example), dice.u64(..))));
    while !trials.is_empty() && !check.stop.load(Ordering::Relaxed) {
        let outcomes = check.in_parallel(&trials, |(subject, seed)| {
            let (program, suspects) = match subject {
                Subject::Example(example) => (example.clone(), searches.iter().collect()),
                Subject::Next(index, parent) => {
                    let (search, dice) = (&searches[*index], &mut Rng::with_seed(*seed));
                    let child = parent.as_ref().and_then(|parent| search.child(parent, dice));
                    (child.unwrap_or_else(|| fresh(dice)), vec![search])
                }
            };
            let outcome = program.try_rules(rules, &suspects, doubted, *seed);
            (program, outcome)
        });
        for ((subject, _), (program, outcome)) in trials.iter().zip(outcomes) {
            let tried = if let &Subject::Next(index, _) = subject { index..index + 1 } else { 0..searches.len() };
            let share = outcome.work / tried.len() as u64;
            for search in &mut searches[tried] {
                search.work += share;
                let fires = outcome.exercised.contains(&search.rule) || outcome.originals.contains(&search.rule);
                search.origins.extend((fires && matches!(subject, Subject::Example(_))).then(|| program.clone()));
                search.note(&mut dice, &program, &outcome);
            }
            outcome.settled.into_iter().for_each(|(rule, status)| settle(&mut searches, rule, status));
        }
        let open = Vec::from_iter((0..searches.len()).filter(|&index| searches[index].is_open()));
        let turns = open.iter().cycle().take(BATCH.max(8 * open.len()));
        trials = turns.map(|&index| (Subject::Next(index, searches[index].parent(&mut dice)), dice.u64(..))).collect();
    }
    searches.into_iter().map(|search| (search.rule, search.status())).collect()
}

/// Of several refutations, that with the shortest function is kept.
fn settle(searches: &mut [Search], rule: RuleId, status: Status) {
    let length = |status: &Status| match status {
        Status::Refuted(refuted) => refuted.run.as_ref().map_or(0, |run| run.0.len()),
        _ => usize::MAX,
    };
    if let Some(search) = searches.iter_mut().find(|search| search.rule == rule)
        && search.settled.as_ref().is_none_or(|earlier| length(&status) < length(earlier))
    {
        search.settled = Some(status);
    }
}

/// The rules that do nothing in the analysis of any example, or of so many `generated` functions.
pub fn idle_rules(check: &RuleCheck, rules: &RuleSet, generated: u64) -> Vec<RuleId> {
    let mut dice = Rng::with_seed(check.seed);
    let programs: Vec<_> = examples(check).into_iter().chain((0..generated).map(|_| fresh(&mut dice))).collect();
    let fired = check.in_parallel(&programs, |program| {
        let mut fired = FxHashSet::default();
        program.analyze(rules, |analysis, _| {
            let trace = analysis.take_trace();
            fired.extend(trace.derivations.iter().map(|derivation| derivation.rule));
            fired.extend(trace.rewrites.iter().map(|step| step.rule));
        });
        fired
    });
    let fired: FxHashSet<_> = fired.into_iter().flatten().collect();
    rules.rules().map(|(id, _)| id).filter(|id| !fired.contains(id)).collect()
}
