//! Runs the plan of a rule, up to its joins.
//!
//! Between two premises over derived relations, a partial solution is extended in place, by patterns and base facts: a
//! register is written once on the way to a solution, so going back undoes nothing.

use super::Frame;
use crate::engine::Analysis;
use crate::engine::builtins::Tuples;
use crate::engine::int::Int;
use crate::engine::prover::Scope;
use crate::engine::rules::plan::{Register, Step, outermost};
use crate::engine::terms::Term;

/// What stays the same while some steps run.
pub(super) struct Run<'p> {
    pub(super) steps: &'p [Step],
    is_nested: bool,
    pub(super) assuming: bool,
    /// One solution is enough.
    pub(super) just_one: bool,
}

impl<'p> Run<'p> {
    pub(super) fn of_rule(steps: &'p [Step], assuming: bool, just_one: bool) -> Self {
        Run { steps, is_nested: false, assuming, just_one }
    }

    /// The number in its rule of the step before the last `left`, unless it is nested.
    pub(super) fn number(&self, left: usize) -> Option<usize> {
        (!self.is_nested).then(|| self.steps.len() - left - 1)
    }
}

/// How the search for solutions goes on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Search {
    Continue,
    /// The budget is spent.
    Stop,
    /// The frame is the one solution that was wanted.
    Found,
}

impl Analysis<'_, '_> {
    /// Extends `frame` to a solution of a nested premise, if there is one.
    #[inline]
    pub(super) fn first_solution(&mut self, steps: &[Step], frame: &mut Frame, assuming: bool) -> bool {
        let grounds = (frame.assumed, frame.support);
        let found = self.solve(&Run { steps, is_nested: true, assuming, just_one: true }, frame);
        if !found {
            (frame.assumed, frame.support) = grounds;
        }
        found
    }

    /// Pushes the solutions of a nested premise that extend `frame`.
    #[inline]
    pub(super) fn all_solutions(&mut self, steps: &[Step], frame: &mut Frame, assuming: bool) {
        self.solve(&Run { steps, is_nested: true, assuming, just_one: false }, frame);
    }

    /// Returns whether `frame` is the one solution that was wanted. If all were, they are pushed.
    #[inline(always)]
    pub(super) fn solve(&mut self, run: &Run, frame: &mut Frame) -> bool {
        let first = self.tables.joins.waiting();
        self.extend(run, run.steps, frame) == Search::Found
            || (self.tables.joins.waiting() > first && self.join(run, first, frame))
    }

    /// Runs `steps`, which are the last of `run`, up to the next join or the end.
    pub(super) fn extend(&mut self, run: &Run, mut steps: &[Step], frame: &mut Frame) -> Search {
        if !self.spend(1) {
            return Search::Stop;
        }
        while let Some(step) = steps.split_off_first() {
            if self.trace.is_some() {
                self.trace_step(run.number(steps.len()), frame);
            }
            let mut tuples;
            let out = match step {
                Step::Join { relation, given, out } => {
                    return self.wait(run, steps.len(), (*relation, given, *out), frame);
                }
                Step::Find { base, run } => {
                    tuples = Tuples::new();
                    run(self, frame.arguments(base), &mut tuples);
                    base.out
                }
                &Step::Unpack { subject, view, shapes, out } => {
                    tuples = Tuples::new();
                    self.unpack(Term(frame[subject]), (view, shapes), frame, &mut tuples);
                    out
                }
                _ if self.passes(step, &mut steps, frame, run.assuming) => {
                    self.trace_outcome(step, frame);
                    continue;
                }
                _ => return Search::Continue,
            };
            match &tuples[..] {
                [] => return Search::Continue,
                [only] => frame.write(out, only),
                _ => return self.branch(run, (step, steps), out, frame, &tuples),
            }
            self.trace_outcome(step, frame);
        }
        if run.just_one {
            return Search::Found;
        }
        self.tables.frames.push(*frame);
        Search::Continue
    }

    /// Goes on from each of the outcomes of `step`.
    #[inline(never)]
    fn branch(
        &mut self,
        run: &Run,
        (step, rest): (&Step, &[Step]),
        out: Register,
        frame: &mut Frame,
        tuples: &Tuples,
    ) -> Search {
        self.trace_passed(frame);
        let grounds = (frame.assumed, frame.support);
        for tuple in tuples {
            (frame.assumed, frame.support) = grounds;
            frame.write(out, tuple);
            if self.trace.is_some() {
                frame.support = self.trace_base(step, frame);
            }
            match self.extend(run, rest, frame) {
                Search::Continue => {}
                search => return search,
            }
        }
        Search::Continue
    }

    /// Runs a step that has one outcome at most, and takes its nested steps from those that `follow`.
    #[inline(always)]
    pub(super) fn passes(&mut self, step: &Step, follow: &mut &[Step], frame: &mut Frame, assuming: bool) -> bool {
        let mut inside = || {
            let inside;
            (inside, *follow) = step.split(follow);
            inside
        };
        match *step {
            Step::Test { ref base, run } => run(self, frame.arguments(base)),
            Step::Call { ref base, run } => frame.set(base.out, run(self, frame.arguments(base))),
            Step::Put { out, cell } => frame.set(out, Some(cell)),
            Step::Literal { out, like, ref value } => frame.set(out, Some(self.compute_literal(value, like, frame))),
            Step::Number { out, ref value } => frame.set(out, Some(self.whole_number(**value).0)),
            Step::Sum { out, ref parts, constant } => frame.set(out, self.compute_sum(constant, parts, frame)),
            Step::NumberSum { out, ref parts, constant } => frame.set(out, self.compute_number(constant, parts, frame)),
            Step::Apply { out, spelling, ref arguments } => {
                frame.set(out, self.compute_operator(spelling, arguments, frame))
            }
            Step::IsCell { subject, cell } => frame[subject] == cell,
            Step::IsSame { subject, other } => frame[subject] == frame[other],
            Step::IsLiteral { subject, value } => self
                .terms
                .value(Term(frame[subject]))
                .is_some_and(|found| found == Int::new(value as u128, found.width())),
            Step::HasShape { subject, shapes } => self.terms[Term(frame[subject])].shapes & shapes != 0,
            Step::SomeRecurs(terms) => terms.iter().any(|&term| self.terms[Term(frame[term])].recurs),
            Step::Rest { out, subject, by, ref rest } => {
                frame.set(out, self.compute_rest(Term(frame[subject]), by.into(), rest, frame))
            }
            Step::Assume { scope, condition } => {
                assuming && self.assume(Scope(frame[scope]), Term(frame[condition]), frame)
            }
            Step::Absent { .. } => {
                let support = frame.support;
                let is_absent = !self.first_solution(inside(), frame, false) && !self.is_starved();
                frame.support = support;
                is_absent
            }
            Step::Either { .. } => self.either(inside(), frame, assuming),
            Step::Group { .. } => {
                inside();
                true
            }
            Step::Fold(ref fold) => self.fold(fold, inside(), frame, assuming).is_some(),
            Step::Join { .. } | Step::Unpack { .. } | Step::Find { .. } => {
                unreachable!("this step may have several outcomes")
            }
        }
    }

    /// An alternative that needs no assumption is better than an earlier one that does.
    #[inline(never)]
    fn either(&mut self, groups: &[Step], frame: &mut Frame, assuming: bool) -> bool {
        let modes = &[false, true][..=usize::from(assuming)];
        modes.iter().any(|&assuming| outermost(groups).any(|(_, steps)| self.first_solution(steps, frame, assuming)))
    }

    #[inline(never)]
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
