//! Runs the plan of a rule.
//!
//! Between two premises over derived relations, a partial solution is extended in place, by patterns and base facts: a
//! register is written once on the way to a solution, so going back undoes nothing. At such a premise the partial
//! solutions wait, and all of them are joined at once with the facts of the goals that they name.

use datafrog::Relation;

use super::{Frame, Goal, Table};
use crate::engine::Analysis;
use crate::engine::builtins::{self, Tuples};
use crate::engine::int::Int;
use crate::engine::prover::Scope;
use crate::engine::rules::RelationId;
use crate::engine::rules::plan::{Plan, Register, Registers, Step};
use crate::engine::terms::{Head, Term};

/// A join with more results is beyond any budget, and is not computed.
const MAX_JOINED: u32 = 1 << 20;

/// A partial solution that has come to a join, with the facts of the goal that it names there.
pub(super) struct Waiting {
    frame: Frame,
    table: Table,
    step: usize,
}

/// What stays the same while a plan runs.
struct Run<'p> {
    plan: &'p Plan,
    assuming: bool,
    /// One solution is enough.
    just_one: bool,
}

/// How the search for solutions goes on.
#[derive(Clone, Copy, PartialEq)]
enum Search {
    Continue,
    /// No more partial solutions are needed, or the budget is spent.
    Stop,
    /// The frame is the one solution that was wanted.
    Found,
}

impl Analysis<'_, '_> {
    /// Extends `frame` to a solution of `plan`, if there is one.
    #[inline]
    pub(super) fn first_solution(&mut self, plan: &Plan, frame: &mut Frame, assuming: bool) -> bool {
        let grounds = (frame.assumed, frame.support);
        let found = self.solve(&Run { plan, assuming, just_one: true }, frame);
        if !found {
            (frame.assumed, frame.support) = grounds;
        }
        found
    }

    /// Pushes the solutions of `plan` that extend `frame`.
    #[inline]
    pub(super) fn all_solutions(&mut self, plan: &Plan, frame: &mut Frame, assuming: bool) {
        self.solve(&Run { plan, assuming, just_one: false }, frame);
    }

    #[inline(always)]
    fn solve(&mut self, run: &Run, frame: &mut Frame) -> bool {
        let first = self.tables.waiting.len();
        self.extend(run, 0, frame) == Search::Found
            || (self.tables.waiting.len() > first && self.join(run, first, frame))
    }

    /// Joins the partial solutions that wait from `first` on, and goes on until none waits. Returns whether `frame` is
    /// the one solution that was wanted.
    #[inline(never)]
    fn join(&mut self, run: &Run, first: usize, frame: &mut Frame) -> bool {
        let mut start = first;
        let mut search = Search::Continue;
        while let Some(&Waiting { step, .. }) = self.tables.waiting.get(start) {
            let Step::Join { relation, given, out } = &run.plan.steps[step] else { unreachable!("only joins wait") };
            let (tables, mut size) = (&mut self.tables, 0u32);
            tables.keyed.elements.clear();
            for (waiting, index) in tables.waiting[start..].iter().zip(start as u32..) {
                tables.keyed.elements.push((waiting.table.start, index));
                size = size.saturating_add(waiting.table.length);
            }
            if size > MAX_JOINED {
                self.starve();
                break;
            }
            start = tables.waiting.len();
            tables.keyed.elements.sort_unstable();
            for &(index, row) in Relation::from_join(&tables.keyed, &tables.rows, |_, &index, &row| (index, row)).iter()
            {
                *frame = self.tables.waiting[index as usize].frame;
                if self.trace.is_some() {
                    frame.support = self.trace_fact(frame.support, self.goal_of(run, *relation, given, frame), row);
                }
                frame.write(*out, &row.cells);
                frame.assumed = self.assumptions.union(frame.assumed, row.assumed);
                search = self.extend(run, step + 1, frame);
                if search != Search::Continue {
                    break;
                }
            }
        }
        self.tables.waiting.truncate(first);
        search == Search::Found
    }

    #[inline]
    fn goal_of(&self, run: &Run, relation: RelationId, given: &Registers, frame: &Frame) -> Goal {
        Goal { given: frame.read(given), relation, assuming: run.assuming && self.rules[relation].may_assume }
    }

    /// Runs the steps from `at` up to the next join or the end.
    fn extend(&mut self, run: &Run, mut at: usize, frame: &mut Frame) -> Search {
        if !self.spend(1) {
            return Search::Stop;
        }
        while let Some(step) = run.plan.steps.get(at) {
            if self.trace.is_some() {
                self.trace_step(run.plan, at, frame);
            }
            let holds = match step {
                Step::Join { relation, given, .. } => return self.wait(run, at, *relation, given, frame),
                Step::Base { run: builtins::Run::Test(holds), given, .. } => holds(self, frame.arguments(given)),
                Step::Base { run: builtins::Run::Function(function), given, out, .. } => {
                    function(self, frame.arguments(given)).map(|cell| frame.cells[usize::from(*out)] = cell).is_some()
                }
                Step::Unpack { out, .. } | Step::Base { out, .. } => {
                    let mut tuples = Tuples::new();
                    self.find_tuples(step, frame, &mut tuples);
                    match &tuples[..] {
                        [] => return Search::Continue,
                        [only] => frame.write(*out, only),
                        _ => return self.branch(run, at, *out, frame, &tuples),
                    }
                    true
                }
                _ => self.passes(step, frame, run.assuming),
            };
            if !holds {
                return Search::Continue;
            }
            if self.trace.is_some() {
                self.trace_passed(frame);
                frame.support = self.trace_base(step, frame);
            }
            at += 1;
        }
        if run.just_one {
            return Search::Found;
        }
        self.tables.frames.push(*frame);
        Search::Continue
    }

    #[inline(always)]
    fn find_tuples(&mut self, step: &Step, frame: &Frame, tuples: &mut Tuples) {
        match step {
            Step::Unpack { subject, view, .. } => self.unpack(Term(frame[*subject]), *view, frame, tuples),
            Step::Base { run: builtins::Run::Relation(find), given, .. } => find(self, frame.arguments(given), tuples),
            _ => unreachable!("this step has one outcome at most"),
        }
    }

    /// Goes on from each of the outcomes of the step `at`.
    #[inline(never)]
    fn branch(&mut self, run: &Run, at: usize, out: Register, frame: &mut Frame, tuples: &Tuples) -> Search {
        self.trace_passed(frame);
        let grounds = (frame.assumed, frame.support);
        for tuple in tuples {
            (frame.assumed, frame.support) = grounds;
            frame.write(out, tuple);
            if self.trace.is_some() {
                frame.support = self.trace_base(&run.plan.steps[at], frame);
            }
            match self.extend(run, at + 1, frame) {
                Search::Continue => {}
                search => return search,
            }
        }
        Search::Continue
    }

    /// Lets `frame` wait at the join `step`, if the goal that it names there has facts.
    #[inline(never)]
    fn wait(&mut self, run: &Run, step: usize, relation: RelationId, given: &Registers, frame: &Frame) -> Search {
        let table = self.demand(self.goal_of(run, relation, given, frame));
        if table.length == 0 {
            if self.trace.is_some() {
                self.trace_unmet(run.plan, step, self.goal_of(run, relation, given, frame));
            }
            return Search::Continue;
        }
        self.tables.waiting.push(Waiting { frame: *frame, table, step });
        if run.just_one && step + 1 == run.plan.steps.len() { Search::Stop } else { Search::Continue }
    }

    /// Runs a step that has one outcome at most.
    #[inline(always)]
    pub(super) fn passes(&mut self, step: &Step, frame: &mut Frame, assuming: bool) -> bool {
        match step {
            Step::Set { out, value } => {
                self.evaluate(value, frame).map(|cell| frame.cells[usize::from(*out)] = cell).is_some()
            }
            Step::Equal { subject, value } => self.evaluate(value, frame) == Some(frame[*subject]),
            Step::IsLiteral { subject, value } => self
                .terms
                .value(Term(frame[*subject]))
                .is_some_and(|found| found == Int::new(*value as u128, found.width())),
            Step::IsConstant { subject } => self.terms.head(Term(frame[*subject])) == Head::Constant,
            Step::SomeRecurs(terms) => terms.iter().any(|&term| self.terms[Term(frame[term])].recurs),
            Step::Rest { out, subject, by, parts } => {
                let rest = self.compute_rest(Term(frame[*subject]), *by, parts, frame);
                rest.map(|rest| frame.cells[usize::from(*out)] = rest.0).is_some()
            }
            Step::Assume { scope, condition } => {
                assuming && self.assume(Scope(frame[*scope]), Term(frame[*condition]), frame)
            }
            Step::Absent { plan, .. } => {
                let support = frame.support;
                let is_absent = !self.first_solution(plan, frame, false) && !self.is_starved();
                frame.support = support;
                is_absent
            }
            // An alternative that needs no assumption is better than an earlier one that does.
            Step::Either(plans) => {
                plans.iter().any(|plan| self.first_solution(plan, frame, false))
                    || (assuming && plans.iter().any(|plan| self.first_solution(plan, frame, true)))
            }
            Step::Fold(fold) => self.fold(fold, frame, assuming).is_some(),
            Step::Join { .. } | Step::Unpack { .. } | Step::Base { .. } => {
                unreachable!("this step may have several outcomes")
            }
        }
    }

    fn assume(&mut self, scope: Scope, condition: Term, frame: &mut Frame) -> bool {
        if self.terms.width(condition) != 1 {
            return false;
        }
        let known = self.decide(scope, condition);
        if known.is_none() {
            frame.assumed = self.assumptions.with(frame.assumed, &[condition]);
        }
        known != Some(false)
    }
}
