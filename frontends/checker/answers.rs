//! Holds the answers for a function against runs of it, and says what broke.

use std::collections::BTreeSet;

use crate::batch::{Job, Subject};
use crate::diagnostic::{Diagnostic, Excerpt};
use crate::engine::answer::Detail;
use crate::engine::builtins::Datum as Column;
use crate::engine::check::{Refuted, hold_facts};
use crate::engine::int::Int;
use crate::engine::interpret::{Breach, Claim, CountKind, Datum, Effort, Leaving, Observation, ValuePart, judge};
use crate::engine::ir::{Function, Loop, Value};
use crate::engine::rules::RuleSet;
use crate::engine::trace::{Fact, Provenance};
use crate::engine::{Analysis, Analyzer, Request};

/// One fault breaks many answers, so only this many of a function are described.
const DESCRIBED: usize = 3;

/// The job of `backedge check`.
pub struct AnswerCheck<'r> {
    /// The rules that give the answers.
    pub rules: &'r RuleSet,
    /// How hard each function is run.
    pub effort: Effort,
}

/// The result for one function.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// Its loops.
    pub loops: usize,
    /// Those that a run reached.
    pub reached: usize,
    /// The runs without undefined behaviour.
    pub runs: u64,
    /// The answers that a run broke.
    pub broken: usize,
    /// Descriptions of the first few.
    pub findings: Vec<Diagnostic>,
}

impl<'r> Job for AnswerCheck<'r> {
    type Worker = Analyzer<'r>;
    type Shared = ();
    type Output = Checked;

    fn worker(&self) -> Analyzer<'r> {
        Analyzer::new(self.rules)
    }

    fn function(&self, analyzer: &mut Analyzer<'r>, (): &(), subject: &Subject) -> Checked {
        let Subject { function, flow, .. } = *subject;
        if subject.body.verify(function).is_err() {
            return Checked::default();
        }
        let answers = analyzer.analyze(function, flow, &Request { detail: Detail::Values, ..Request::default() });
        let verdict = judge(function, flow, &answers, self.effort);
        let mut findings = Vec::new();
        if !verdict.breaches.is_empty() {
            let mut analysis = Analysis::new(self.rules, function, flow, &[]);
            analysis.start_trace();
            analysis.answers(Detail::Values);
            let provenance = Provenance::new(analysis.rules(), analysis.take_trace());
            let culprit = hold_facts(&mut analysis, &provenance.trace.derivations, |_| true, self.effort).refuted;
            let culprit = culprit
                .map(|Refuted { rule, .. }| format!("\nthe first false fact comes from `{}`", self.rules[rule].name));
            findings.extend(verdict.breaches.iter().take(DESCRIBED).map(|breach| {
                let rules = Vec::from_iter(rules_behind(&mut analysis, &provenance, breach.claim)).join(", ");
                let rules = if rules.is_empty() { rules } else { format!("\nrules: {rules}") };
                let (input, culprit) = (shown_input(function, &breach.input), culprit.as_deref().unwrap_or(""));
                describe(subject, breach).help(format!("{} {input}{rules}{culprit}", observed(subject, breach)))
            }));
        }
        let reached = verdict.visits.iter().filter(|&&visits| visits > 0).count();
        Checked { loops: flow.loops().len(), reached, runs: verdict.runs, broken: verdict.breaches.len(), findings }
    }
}

fn shown_int(int: Int) -> String {
    if int.signed() < 0 && int.width() > 1 {
        format!("{} ({})", int.unsigned(), int.signed())
    } else {
        int.unsigned().to_string()
    }
}

fn shown(datum: Datum) -> String {
    match datum {
        Datum::Poison => "poison".into(),
        Datum::Unknown => "anything".into(),
        Datum::Pointer(address, _) => format!("{:#x}", address.unsigned()),
        Datum::Bits(int) | Datum::Pair(int, _) => shown_int(int),
    }
}

/// The arguments of a run, and what loads and calls gave it first.
pub(super) fn shown_input(function: &Function, choices: &[(Value, Datum)]) -> String {
    let choices: Vec<_> =
        choices.iter().map(|&(value, datum)| format!("{} = {}", function.value_name(value), shown(datum))).collect();
    if choices.is_empty() { "on any input".into() } else { format!("with {}", choices.join(", ")) }
}

fn describe(subject: &Subject, breach: &Breach) -> Diagnostic {
    let Subject { function, flow, body, unit, .. } = *subject;
    let name_of = |l: Loop| function.source.block_name(flow.header(l));
    let (what, span) = match breach.claim {
        Claim::Count(l, exit, kind) => {
            let kind = match kind {
                CountKind::Exact => "the exact count",
                CountKind::ConstantMax => "the constant max",
                CountKind::SymbolicMax => "the symbolic max",
                CountKind::MaxOrZero => "the max-or-zero count",
                CountKind::TripMultiple => "the trip multiple",
                CountKind::PredicatedExact => "the predicated count",
                CountKind::PredicatedMax => "the predicated max",
                CountKind::Minimum => "the minimum count",
                CountKind::NeverEnds => "the answer \"never ends\"",
                CountKind::TotalRounds => "the total of rounds",
            };
            let of_exit = exit.map(|exit| format!("exit {} of ", function.source.block_name(exit))).unwrap_or_default();
            (format!("{kind} of {of_exit}loop {}", name_of(l)), Some(body.label_span(flow.header(l))))
        }
        Claim::Value(value, part) => {
            let part = match part {
                ValuePart::Formula => "the formula".into(),
                ValuePart::NoWrap => "a no-wrap flag".into(),
                ValuePart::Range => "the range".into(),
                ValuePart::Exit => "the exit value".into(),
                ValuePart::Disposition(l) => format!("the disposition in loop {}", name_of(l)),
            };
            (format!("{part} of {}", function.value_name(value)), body.span(value))
        }
    };
    let excerpts = span.map(|span| Excerpt::new(unit.name(), unit.module().text(), span)).into_iter().collect();
    Diagnostic { excerpts, ..Diagnostic::error(format!("{what} in {} is wrong", function.name)) }
}

fn observed(subject: &Subject, breach: &Breach) -> String {
    let fact = match breach.observed {
        Observation::Visit(_, Leaving::Endless) => "the loop never ends".into(),
        Observation::Visit(taken, Leaving::Stopped) => format!("the loop takes at least {taken} backedges"),
        Observation::Visit(taken, Leaving::Exit(exit)) => {
            format!("the loop takes {taken} backedges and leaves from {}", subject.function.source.block_name(exit))
        }
        Observation::Rounds(total) => format!("the header runs {total} times"),
        Observation::Result(result, None) => format!("the value is {}", shown_int(result)),
        Observation::Result(result, Some(round)) => format!("the value is {} in round {round}", shown_int(result)),
        Observation::NotFixed => "it names something that is not fixed when the loop is entered,".into(),
    };
    breach.claimed.map_or(fact.clone(), |claimed| format!("the answer gives {}, but {fact}", shown(claimed)))
}

/// The names of the rules that the facts behind `claim` rest on.
fn rules_behind<'f>(analysis: &mut Analysis<'f, '_>, provenance: &Provenance, claim: Claim) -> BTreeSet<&'f str> {
    let rules = analysis.rules();
    let (subjects, relations): (_, &[_]) = match claim {
        Claim::Value(value, _) => (vec![Some(Column::Value(value)), analysis.term(value).map(Column::Term)], &[]),
        Claim::Count(l, exit, kind) => (
            vec![Some(Column::Loop(l))],
            match (kind, exit) {
                (CountKind::Exact | CountKind::PredicatedExact, None) => &["exact-count"],
                (CountKind::ConstantMax | CountKind::SymbolicMax | CountKind::PredicatedMax, None) => {
                    &["exact-count", "constant-max", "symbolic-max"]
                }
                (_, Some(_)) => &["exit-count", "exit-constant-max", "exit-symbolic-max"],
                (CountKind::MaxOrZero, _) => &["max-or-zero"],
                (CountKind::TripMultiple, _) => &["trip-multiple"],
                (CountKind::Minimum, _) => &["min-count"],
                (CountKind::NeverEnds, _) => &["never-ends"],
                (CountKind::TotalRounds, _) => &["total-rounds"],
            },
        ),
    };
    let is_answer = |fact: &&Fact| {
        let relation = &rules[fact.relation];
        (relations.is_empty() || relations.contains(&relation.name.as_str()))
            && fact.columns[..relation.given].iter().any(|&column| subjects.contains(&Some(column)))
    };
    let facts = provenance.trace.derivations.iter().map(|derivation| &derivation.fact).filter(is_answer);
    provenance.rules_behind(facts).into_iter().map(|rule| &*rules[rule].name).collect()
}
