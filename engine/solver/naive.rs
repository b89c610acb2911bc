//! A plain evaluator, against which the solver is tested.
//!
//! It keeps one list of facts, joins by looking at all of them, and runs every rule for every goal that was ever
//! named until nothing changes. Negation reads the result of the previous such run, and runs are repeated until two
//! agree. It shares with the solver only what a single step means: builtins, expressions and patterns.

mod agreement;

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::{Frame, Goal, Row};
use crate::engine::Analysis;
use crate::engine::builtins::Tuples;
use crate::engine::prover::NumberId;
use crate::engine::rules::plan::{Combine, Register, Step, View, outermost};
use crate::engine::rules::{Merge, Type};
use crate::engine::terms::{Shapes, Term};

const MAX_ITERATIONS: usize = 100;

type Facts = Vec<(Goal, Row)>;

/// How the steps of a plan read facts.
#[derive(Clone, Copy)]
struct Mode {
    assuming: bool,
    /// All facts are needed, so those of the previous run are read.
    complete: bool,
}

const COMPLETE: Mode = Mode { assuming: false, complete: true };

struct Naive<'n, 'f, 'a> {
    analysis: &'n mut Analysis<'f, 'a>,
    goals: IndexSet<Goal>,
    facts: Facts,
    previous: Facts,
}

fn rows_of(facts: &Facts, goal: Goal) -> Vec<Row> {
    facts.iter().filter(|fact| fact.0 == goal).map(|fact| fact.1).collect()
}

/// The rows of `roots`, and of every goal that was named on the way.
fn evaluate(analysis: &mut Analysis, roots: &[Goal]) -> Vec<(Goal, Vec<Row>)> {
    let mut naive = Naive { analysis, goals: roots.iter().copied().collect(), facts: Vec::new(), previous: Vec::new() };
    for _ in 0..MAX_ITERATIONS {
        naive.previous = std::mem::take(&mut naive.facts);
        // While negation still reads too few facts, the rules may have no fixpoint.
        let is_fixpoint = (0..MAX_ITERATIONS).any(|_| !naive.pass());
        if is_fixpoint && naive.goals.iter().all(|&goal| rows_of(&naive.facts, goal) == rows_of(&naive.previous, goal))
        {
            return naive.goals.iter().map(|&goal| (goal, rows_of(&naive.facts, goal))).collect();
        }
    }
    panic!("the rules reach no fixpoint");
}

impl Naive<'_, '_, '_> {
    /// Runs all rules for all goals. Returns whether that changed anything.
    fn pass(&mut self) -> bool {
        let (known, mut changed) = (self.goals.len(), false);
        for index in (0..known).rev() {
            let goal = self.goals[index];
            let rows = self.derive(goal);
            if rows != rows_of(&self.facts, goal) {
                self.facts.retain(|fact| fact.0 != goal);
                self.facts.extend(rows.into_iter().map(|row| (goal, row)));
                changed = true;
            }
        }
        changed || self.goals.len() > known
    }

    fn derive(&mut self, goal: Goal) -> Vec<Row> {
        let (rules, mode) = (self.analysis.rules, Mode { assuming: goal.assuming, complete: false });
        let relation = &rules[goal.relation];
        let mut derived = Vec::new();
        if goal.assuming && relation.merge == Merge::First {
            derived = self.read(Goal { assuming: false, ..goal }, mode);
        }
        for rule in rules.procedure(goal.relation).trials.iter().map(|trial| &rules[trial.rule]) {
            let solutions = self.solve(&rule.plan.steps, Frame::new(&goal.given), mode);
            derived.extend(solutions.iter().map(|frame| frame.row(&rule.plan.results, rule.plan.results.len())));
        }
        let least = relation.merge == Merge::Least;
        match relation.merge {
            Merge::All => BTreeSet::from_iter(derived).into_iter().collect(),
            Merge::First => derived.into_iter().take(1).collect(),
            _ if relation.columns[relation.given].1 == Type::Term => {
                self.analysis.extreme(derived.into(), least, true).into_iter().collect()
            }
            _ => {
                let value = |row: &Row| self.analysis.number(NumberId(row.cells[0])).as_constant();
                derived.retain(|row| value(row).is_some());
                derived.sort_by_key(|row| (value(row).map(|value| if least { value } else { -value }), row.assumed));
                derived.into_iter().take(1).collect()
            }
        }
    }

    fn read(&mut self, goal: Goal, mode: Mode) -> Vec<Row> {
        self.goals.insert(goal);
        rows_of(if mode.complete { &self.previous } else { &self.facts }, goal)
    }

    fn solve(&mut self, steps: &[Step], frame: Frame, mode: Mode) -> Vec<Frame> {
        let Some((step, follow)) = steps.split_first() else { return vec![frame] };
        let (inside, rest) = step.split(follow);
        self.outcomes(step, inside, frame, mode).into_iter().flat_map(|next| self.solve(rest, next, mode)).collect()
    }

    fn first(&mut self, steps: &[Step], frame: Frame, mode: Mode) -> Option<Frame> {
        self.solve(steps, frame, mode).first().copied()
    }

    fn outcomes(&mut self, step: &Step, inside: &[Step], mut frame: Frame, mode: Mode) -> Vec<Frame> {
        let with = |mut frame: Frame, out: Register, cells: &[u32; 3]| {
            frame.write(out, cells);
            frame
        };
        let mut tuples = Tuples::new();
        match step {
            Step::Join { relation, given, out } => {
                let assuming = mode.assuming && self.analysis.rules[*relation].may_assume;
                let rows = self.read(Goal { given: frame.read(given), relation: *relation, assuming }, mode);
                let join = |row: Row| Frame {
                    assumed: self.analysis.assumptions.union(frame.assumed, row.assumed),
                    ..with(frame, *out, &row.cells)
                };
                rows.into_iter().map(join).collect()
            }
            Step::Find { base, run } => {
                run(self.analysis, frame.arguments(base), &mut tuples);
                tuples.iter().map(|tuple| with(frame, base.out, tuple)).collect()
            }
            &Step::Unpack { subject, view, shapes, out } => {
                let shapes = if let View::Operator(_) = view { Shapes::MAX } else { shapes };
                self.analysis.unpack(Term(frame[subject]), (view, shapes), &frame, &mut tuples);
                tuples.iter().map(|tuple| with(frame, out, tuple)).collect()
            }
            Step::Absent { .. } => Vec::from_iter(self.first(inside, frame, COMPLETE).is_none().then_some(frame)),
            Step::Either { .. } => {
                let modes = [Mode { assuming: false, ..mode }, mode];
                let mut attempts =
                    modes.into_iter().flat_map(|mode| outermost(inside).map(move |group| (group.1, mode)));
                Vec::from_iter(attempts.find_map(|(steps, mode)| self.first(steps, frame, mode)))
            }
            Step::Fold(fold) => {
                let ((each, body, excuse), gather) = (fold.parts(inside), fold.gather);
                let mut items = Vec::new();
                for case in self.solve(each, frame, COMPLETE) {
                    let case = Frame { assumed: frame.assumed, ..case };
                    let found = self.first(body, case, mode);
                    items.extend(found.zip(gather).map(|(found, (_, item, _))| found[item]));
                    let Some(found) = found.or_else(|| self.first(excuse?, case, mode)) else {
                        return Vec::new();
                    };
                    frame.assumed = found.assumed;
                }
                match gather {
                    None => vec![frame],
                    Some((Combine::Same, ..)) if BTreeSet::from_iter(&items).len() > 1 => Vec::new(),
                    Some((how, _, out)) => {
                        Vec::from_iter(self.analysis.combine(how, &items).map(|total| with(frame, out, &[total, 0, 0])))
                    }
                }
            }
            _ => Vec::from_iter(self.analysis.passes(step, &mut &[][..], &mut frame, mode.assuming).then_some(frame)),
        }
    }
}
