//! How much each rule runs, and how many answers depend on it.

use std::time::Duration;

use crate::batch::{Job, Subject};
use crate::engine::answer::{Detail, RuleFault};
use crate::engine::rules::RuleSet;
use crate::explain::Explainer;

/// The figures for one rule or rewrite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleStats {
    /// How often it ran. It does not run for a goal that lacks the right shape.
    pub attempts: u64,
    /// The facts that it derived, or the terms that it rewrote.
    pub firings: u64,
    /// Its time with tracing on, less that of the rules which ran inside it.
    pub time: Duration,
    /// The loops whose counts rest on it.
    pub loops: u64,
}

impl std::ops::AddAssign for RuleStats {
    fn add_assign(&mut self, other: RuleStats) {
        self.attempts += other.attempts;
        self.firings += other.firings;
        self.time += other.time;
        self.loops += other.loops;
    }
}

/// The figures for one function.
#[derive(Clone, Debug)]
pub struct FunctionStats {
    /// The number of its loops.
    pub loops: usize,
    /// By [`RuleId::index`](crate::engine::rules::RuleId::index).
    pub rules: Vec<RuleStats>,
    /// The rules that had to be stopped.
    pub faults: Vec<RuleFault>,
}

/// The job that traces every function.
pub struct Stats<'r> {
    /// The rules.
    pub rules: &'r RuleSet,
    /// How much they are asked.
    pub detail: Detail,
}

impl Job for Stats<'_> {
    type Worker = ();
    type Shared = ();
    type Output = FunctionStats;

    fn worker(&self) {}

    fn function(&self, (): &mut (), (): &(), subject: &Subject) -> FunctionStats {
        let explainer = Explainer::new(self.rules, subject, self.detail);
        let trace = &explainer.provenance().trace;
        let efforts = trace.efforts.iter();
        let mut rules: Vec<_> = efforts
            .map(|effort| RuleStats { attempts: effort.attempts, time: effort.time, ..RuleStats::default() })
            .collect();
        let derived = trace.derivations.iter().map(|derivation| derivation.rule);
        for rule in derived.chain(trace.rewrites.iter().map(|rewrite| rewrite.rule)) {
            rules[rule.index()].firings += 1;
        }
        for rule in subject.flow.loops().flat_map(|l| explainer.rules_behind(l)) {
            rules[rule.index()].loops += 1;
        }
        FunctionStats { loops: subject.flow.loops().len(), rules, faults: explainer.answers().faults.clone() }
    }
}
