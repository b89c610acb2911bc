//! Decides, by meaning and by runs, which of two answers for a loop is better.

use std::cell::OnceCell;

use serde::Serialize;

use super::Answer;
use crate::batch::Subject;
use crate::engine::answer::{Answers, Counts};
use crate::engine::int::{Int, Sign};
use crate::engine::interpret::{
    Breach, Claim, CountKind, Datum, Effort, End, Evaluator, Explorer, Leaving, Machine, Observation, Observer, State,
    judge,
};
use crate::engine::ir::{Loop, Type};
use crate::report::{Grade, decimal};

/// The instructions that runs may take for each loop of a function.
const STEPS_PER_LOOP: u64 = 30_000;
/// The same, for one run, where two answers cannot both be right and short runs have not shown which is wrong.
const LONGEST_RUN: u64 = 20_000_000;
/// A bound is looser if, over the runs, it is larger by this many binary digits on average.
const LOOSER_BY: f64 = 0.5;

/// How our answer stands beside LLVM's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// Nothing is lost, and our grade is higher or our constant max is under half of LLVM's.
    Better,
    /// None of the others.
    Equal,
    /// LLVM has a higher grade, a smaller constant max, a bound that is tighter in runs, the only predicated count, or
    /// a larger trip multiple.
    Worse,
    /// A run breaks one of the answers, or they cannot both hold.
    Conflict,
    /// `opt` failed on the function, or had to be stopped.
    Unanswered,
}

/// The side that a run proves wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Wrong {
    Backedge,
    Llvm,
}

/// How a conflict was settled.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    /// Absent if no run settles it: the loop may be unreachable, or too long to run.
    pub wrong: Option<Wrong>,
    /// What that side claims, and what the run did.
    pub evidence: String,
    /// The arguments of the run, then the first values that memory and callees gave.
    pub input: Vec<String>,
}

/// Both sets of answers for one function, and what runs of it show. Runs are made when first needed.
pub(super) struct Runs<'r, 'a> {
    subject: &'r Subject<'r, 'a>,
    sides: [&'r Answers; 2],
    breaches: [OnceCell<[Vec<Breach>; 2]>; 2],
    looseness: OnceCell<Vec<f64>>,
}

impl<'r, 'a> Runs<'r, 'a> {
    pub fn new(subject: &'r Subject<'r, 'a>, ours: &'r Answers, llvm: &'r Answers) -> Self {
        Runs { subject, sides: [ours, llvm], breaches: Default::default(), looseness: OnceCell::new() }
    }

    /// The standing of a loop, the difference that decides it, and how any conflict was settled.
    pub fn standing(&self, l: Loop, ours: &Answer, llvm: &Answer) -> (Standing, String, Option<Conflict>) {
        let claims = |answer: &Answer| [&answer.exact, &answer.constant_max, &answer.symbolic_max].map(Clone::clone);
        let is_same =
            claims(ours) == claims(llvm) && ours.shared == llvm.shared && ours.trip_multiple == llvm.trip_multiple;
        if let Some(conflict) = (!is_same).then(|| self.conflict(l)).flatten() {
            let difference = match conflict.wrong {
                Some(Wrong::Backedge) => "backedge is wrong",
                Some(Wrong::Llvm) => "LLVM is wrong",
                None => "no run settles it",
            };
            return (Standing::Conflict, difference.into(), Some(conflict));
        }
        let [own, other] = self.sides.map(|side| &side.loops[l.index()]);
        let [own_max, other_max] = [own, other].map(|answer| answer.counts.constant_max.map(Int::unsigned));
        let grades = || format!("{}, LLVM {}", ours.grade.name(), llvm.grade.name());
        let maxima = || {
            let [own, other] = [ours, llvm].map(|answer| answer.constant_max.as_deref().unwrap_or("unknown"));
            format!("constant max {own}, LLVM {other}")
        };
        let is_below =
            |max: Option<u128>, limit: Option<u128>| max.is_some_and(|max| limit.is_none_or(|limit| max < limit));
        let has_formula = other.counts.symbolic_max.is_some_and(|max| self.sides[1].formulas.constant(max).is_none());
        let is_counted = ours.grade == Grade::Exact;
        let (standing, difference) = match () {
            _ if ours.grade < llvm.grade => (Standing::Worse, grades()),
            _ if is_below(other_max, own_max) => (Standing::Worse, maxima()),
            _ if !is_same && !is_counted && has_formula && self.looseness()[l.index()] > LOOSER_BY => {
                (Standing::Worse, "a looser bound in runs".into())
            }
            _ if llvm.predicated.is_some() && ours.predicated.is_none() && !is_counted => {
                (Standing::Worse, "no predicated count".into())
            }
            _ if own.trip_multiple < other.trip_multiple => {
                (Standing::Worse, format!("trip multiple {}, LLVM {}", own.trip_multiple, other.trip_multiple))
            }
            _ if ours.grade > llvm.grade => (Standing::Better, grades()),
            _ if is_below(own_max.map(|max| max.saturating_mul(2)), other_max) => (Standing::Better, maxima()),
            _ => (Standing::Equal, String::new()),
        };
        (standing, difference, None)
    }

    fn effort(&self) -> Effort {
        const MOST_LOOPS: usize = 100;
        Effort { steps: STEPS_PER_LOOP * self.subject.flow.loops().len().min(MOST_LOOPS) as u64, ..Effort::default() }
    }

    fn conflict(&self, l: Loop) -> Option<Conflict> {
        let settled = |round: usize, effort: Effort| {
            let breaches = self.breaches[round].get_or_init(|| {
                self.sides.map(|side| judge(self.subject.function, self.subject.flow, side, effort).breaches)
            });
            let about_loop = |breach: &&Breach| matches!(breach.claim, Claim::Count(about, ..) if about == l);
            let mut sides = breaches.iter().zip([Wrong::Backedge, Wrong::Llvm]);
            sides.find_map(|(breaches, wrong)| Some(self.describe(breaches.iter().find(about_loop)?, wrong)))
        };
        let exceeds = |side: usize| {
            let exact = self.sides[side].loops[l.index()]
                .counts
                .exact
                .and_then(|exact| self.sides[side].formulas.constant(exact));
            let max = self.sides[1 - side].loops[l.index()].counts.constant_max;
            exact.zip(max).is_some_and(|(exact, max)| exact.unsigned() > max.unsigned())
        };
        settled(0, self.effort()).or_else(|| {
            let evidence =
                (exceeds(0) || exceeds(1)).then(|| "One side's exact count is above the other's max.".into())?;
            let long = Effort { steps: LONGEST_RUN, steps_per_run: LONGEST_RUN, ..Effort::default() };
            settled(1, long).or(Some(Conflict { wrong: None, evidence, input: Vec::new() }))
        })
    }

    fn describe(&self, breach: &Breach, wrong: Wrong) -> Conflict {
        let function = self.subject.function;
        let show = |datum: Datum, sign| match datum {
            Datum::Poison => "poison".into(),
            _ => datum
                .int()
                .map_or("undef".into(), |int| decimal(int, if int.width() == 1 { Sign::Unsigned } else { sign })),
        };
        let claim = match breach.claim {
            Claim::Count(_, None, CountKind::Exact) => "exact count",
            Claim::Count(_, None, CountKind::ConstantMax | CountKind::MaxOrZero) => "constant max",
            Claim::Count(_, None, CountKind::SymbolicMax) => "symbolic max",
            Claim::Count(_, None, CountKind::TripMultiple) => "trip multiple",
            _ => "answer",
        };
        let claimed = breach
            .claimed
            .map(|claimed| format!(" is {}", show(claimed, Sign::Unsigned)))
            .unwrap_or(" is broken".into());
        let seen = match breach.observed {
            Observation::Visit(_, Leaving::Endless) => "the loop never ends".into(),
            Observation::Visit(taken, _) => format!("the backedge is taken {taken} times"),
            Observation::NotFixed => "it names a value that is not fixed when the loop is entered".into(),
            Observation::Rounds(rounds) => format!("the header runs {rounds} times"),
            Observation::Result(result, _) => format!("the value is {}", result.signed()),
        };
        let input = breach.input.iter().map(|&(value, datum)| match (function.definition(value).ty, datum.int()) {
            (Type::Pointer { .. }, Some(address)) => {
                format!("{} = {:#x}", function.value_name(value), address.unsigned())
            }
            _ => format!("{} = {}", function.value_name(value), show(datum, Sign::Signed)),
        });
        Conflict { wrong: Some(wrong), evidence: format!("Its {claim}{claimed}, and {seen}."), input: input.collect() }
    }

    /// For each loop, the mean over its visits of log2(our best bound / LLVM's).
    fn looseness(&self) -> &[f64] {
        self.looseness.get_or_init(|| {
            let (Subject { function, flow, .. }, effort) = (*self.subject, self.effort());
            let mut machine = Machine::new(function, flow, effort.steps_per_run);
            machine.watch_firsts(&self.sides[0].formulas);
            let mut gauge =
                Gauge { sides: self.sides.map(|side| (side, Evaluator::new(&side.formulas))), visits: Vec::new() };
            let (mut explorer, mut sums) = (Explorer::new(machine, effort), vec![(0.0, 0.0f64); flow.loops().len()]);
            while let Some(run) = explorer.run(&mut gauge) {
                for (l, digits) in gauge.visits.drain(..).filter(|_| run.end != End::Discarded) {
                    sums[l.index()] = (sums[l.index()].0 + digits, sums[l.index()].1 + 1.0);
                }
            }
            sums.into_iter().map(|(digits, visits)| digits / visits.max(1.0)).collect()
        })
    }
}

/// Evaluates both sides' bounds at the end of each visit.
struct Gauge<'g> {
    sides: [(&'g Answers, Evaluator<'g>); 2],
    visits: Vec<(Loop, f64)>,
}

impl Observer for Gauge<'_> {
    fn left(&mut self, state: &State, l: Loop, _: Leaving) {
        let [ours, llvm] = self.sides.each_mut().map(|(answers, evaluator)| {
            let Counts { exact, constant_max, symbolic_max } = answers.loops[l.index()].counts;
            let evaluated =
                [exact, symbolic_max].into_iter().filter_map(|bound| evaluator.evaluate(state, bound?).int());
            let best = evaluated.chain(constant_max).map(Int::unsigned).fold(u64::MAX.into(), u128::min);
            (best as f64 + 1.0).log2()
        });
        self.visits.push((l, ours - llvm));
    }
}
