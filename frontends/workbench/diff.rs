//! Compares the counts that two rule sets give.

use std::cmp::Ordering;
use std::time::{Duration, Instant};

use crate::batch::{Job, Subject};
use crate::engine::answer::{Answers, RuleFault};
use crate::engine::int::Int;
use crate::engine::interpret::{Claim, Effort, judge};
use crate::engine::ir::Loop;
use crate::engine::rules::{Conclusion, Rule, RuleId, RuleSet};
use crate::engine::{Analyzer, Request};
use crate::explain::loop_title;
use crate::report::Grade;
use crate::report::notation::Notation;

/// The instructions that are run for each side of a function that differs. `check` is the command for a longer look.
const STEPS: u64 = 20_000;

/// What became of the counts of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Its grade rose.
    Gained,
    /// Its grade fell.
    Lost,
    /// Its constant max fell.
    Tightened,
    /// Its constant max rose.
    Loosened,
    /// Only a formula differs.
    Reworded,
    /// The two answers contradict each other, or a run breaks one.
    Conflict,
}

impl Change {
    /// Every kind, in the order of reports.
    pub const ALL: [Change; 6] =
        [Change::Gained, Change::Lost, Change::Tightened, Change::Loosened, Change::Reworded, Change::Conflict];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["gained", "lost", "tightened", "loosened", "reworded", "in conflict"][self as usize]
    }
}

/// A loop whose counts differ.
#[derive(Clone, Debug)]
pub struct LoopChange {
    /// How.
    pub change: Change,
    /// The function, the loop and its place.
    pub title: String,
    /// The counts by the old rules, and by the new.
    pub counts: [String; 2],
}

/// The differences in one function.
#[derive(Clone, Debug)]
pub struct FunctionDiff {
    /// The number of its loops.
    pub loops: usize,
    /// Those that differ.
    pub changes: Vec<LoopChange>,
    /// The time of the analysis by the old rules, and by the new.
    pub times: [Duration; 2],
    /// The rules that had to be stopped.
    pub faults: Vec<RuleFault>,
}

/// The job that compares two rule sets.
pub struct Diff<'r> {
    /// The old rules and the new.
    pub rules: [&'r RuleSet; 2],
}

/// The counts of one loop by one rule set.
struct Side {
    text: String,
    grade: Grade,
    exact: Option<u128>,
    max: Option<u128>,
}

impl Side {
    fn of(subject: &Subject, answers: &Answers, l: Loop) -> Side {
        let (counts, formulas) = (&answers.loops[l.index()].counts, &answers.formulas);
        let exact = counts.exact.and_then(|exact| formulas.constant(exact)).map(Int::unsigned);
        let formula = counts.symbolic_max.filter(|&max| formulas.constant(max).is_none());
        let mut notation = Notation::new(subject.function, subject.flow, formulas, formula);
        let word = if counts.exact.is_some() { "exactly" } else { "at most" };
        let mut parts = Vec::from_iter(formula.map(|formula| format!("{word} {}", notation.count(formula))));
        let max = counts.constant_max.map(Int::unsigned);
        parts.extend(max.map(|max| format!("{} {max}", if exact.is_some() { "exactly" } else { "at most" })));
        parts.extend(notation.definitions.iter().zip(1..).map(|(text, number)| format!("${number} = {text}")));
        let text = if parts.is_empty() { "unknown".into() } else { parts.join(", ") };
        Side { text, grade: Grade::of(subject.function, formulas, counts), exact, max }
    }

    fn exceeds(&self, other: &Side) -> bool {
        self.exact.zip(other.max).is_some_and(|(exact, max)| exact > max)
    }
}

fn classify(old: &Side, new: &Side) -> Change {
    let looseness = |side: &Side| (side.max.is_none(), side.max);
    match (new.grade.cmp(&old.grade), looseness(new).cmp(&looseness(old))) {
        _ if old.exceeds(new) || new.exceeds(old) => Change::Conflict,
        (Ordering::Greater, _) => Change::Gained,
        (Ordering::Less, _) => Change::Lost,
        (_, Ordering::Less) => Change::Tightened,
        (_, Ordering::Greater) => Change::Loosened,
        (_, Ordering::Equal) => Change::Reworded,
    }
}

impl<'r> Job for Diff<'r> {
    type Worker = [Analyzer<'r>; 2];
    type Shared = ();
    type Output = FunctionDiff;

    fn worker(&self) -> Self::Worker {
        self.rules.map(Analyzer::new)
    }

    fn function(&self, analyzers: &mut Self::Worker, (): &(), subject: &Subject) -> FunctionDiff {
        let Subject { function, flow, body, .. } = *subject;
        // Whichever analysis needs an instruction first decodes it, which is not the fault of its rules.
        body.start_timing();
        let run = |analyzer: &mut Analyzer| {
            let (began, decoded) = (Instant::now(), body.decoding_time());
            let answers = analyzer.analyze(function, flow, &Request::default());
            (answers, began.elapsed().saturating_sub(body.decoding_time() - decoded))
        };
        // The second finds the processor's caches warm, so they take turns.
        let first = function.blocks().len() % 2;
        let mut runs = [first, 1 - first].map(|side| run(&mut analyzers[side]));
        runs.rotate_left(first);
        let [old, new] = runs;
        let (answers, times) = ([old.0, new.0], [old.1, new.1]);
        let sides = flow.loops().map(|l| (l, answers.each_ref().map(|answers| Side::of(subject, answers, l))));
        let differing: Vec<_> = sides.filter(|(_, [old, new])| old.text != new.text).collect();
        let breaches = answers.each_ref().map(|answers| match differing.is_empty() {
            true => Vec::new(),
            false => judge(function, flow, answers, Effort { steps: STEPS, ..Effort::default() }).breaches,
        });
        let changes = differing.into_iter().map(|(l, [old, new])| {
            let (mut change, mut counts) = (classify(&old, &new), [old.text, new.text]);
            for (text, breaches) in counts.iter_mut().zip(&breaches) {
                if breaches.iter().any(|breach| matches!(breach.claim, Claim::Count(broken, ..) if broken == l)) {
                    text.push_str(" (a run breaks this; `backedge check` shows it)");
                    change = Change::Conflict;
                }
            }
            LoopChange { change, title: loop_title(subject, l), counts }
        });
        let faults = answers.iter().flat_map(|answers| answers.faults.clone()).collect();
        FunctionDiff { loops: flow.loops().len(), changes: changes.collect(), times, faults }
    }
}

/// The premises and the conclusion of a rule, as text that does not depend on its layout.
pub(crate) fn written_parts(rule: &Rule) -> Vec<String> {
    let conclusion = match &rule.conclusion {
        Conclusion::Rewrite { from, to } => vec![from, to],
        Conclusion::Fact { text, .. } => vec![text],
    };
    rule.premises.iter().chain(conclusion).map(ToString::to_string).collect()
}

/// The rules of `new` that `old` lacks, or has with other premises or another conclusion.
pub fn changed_rules(old: &RuleSet, new: &RuleSet) -> Vec<RuleId> {
    let content = |rule: &Rule| (rule.name.clone(), written_parts(rule));
    let known: rustc_hash::FxHashSet<_> = old.rules().map(|(_, rule)| content(rule)).collect();
    new.rules().filter(|(_, rule)| !known.contains(&content(rule))).map(|(id, _)| id).collect()
}
