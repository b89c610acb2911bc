//! Runs the plan of a rule.
//!
//! Between two premises over derived relations, a partial solution is extended in place, by patterns and base facts: a
//! register is written once on the way to a solution, so going back undoes nothing. At such a premise the partial
//! solutions wait, and all of them are joined at once with the facts of the goals that they name.

use datafrog::Relation;

use super::{Frame, Goal, Row, Table};
use crate::engine::Analysis;
use crate::engine::builtins::Tuples;
use crate::engine::int::Int;
use crate::engine::prover::Scope;
use crate::engine::rules::RelationId;
use crate::engine::rules::plan::{Register, Registers, Step, outermost};
use crate::engine::terms::Term;

/// A join with more results is beyond any budget, and is not computed.
const MAX_JOINED: u32 = 1 << 20;

/// The partial solutions that have come to a join, and room for its two sides.
pub(super) struct Joins {
    frames: Vec<Frame>,
    /// For each of those, the facts of the goal that it names, and how many steps follow the join.
    waiting: Vec<(Table, u32)>,
    /// The goal that each partial solution names, by where its table starts, and the solution's position.
    named: Relation<(u32, u32)>,
    /// The facts of those goals, with the same key.
    facts: Relation<(u32, Row)>,
}

impl Default for Joins {
    fn default() -> Self {
        let (named, facts) = (Relation::from_vec(Vec::new()), Relation::from_vec(Vec::new()));
        Joins { frames: Vec::new(), waiting: Vec::new(), named, facts }
    }
}

impl Joins {
    /// Each partial solution from `start` on, by its position, with each fact of the goal that it names.
    #[inline]
    fn join(&mut self, start: usize, rows: &[Row]) -> Option<Relation<(u32, Row)>> {
        let (named, facts, mut size) = (&mut self.named.elements, &mut self.facts.elements, 0u32);
        named.clear();
        facts.clear();
        for (&(table, _), position) in self.waiting[start..].iter().zip(start as u32..) {
            named.push((table.start, position));
            size = size.saturating_add(table.length);
        }
        (size <= MAX_JOINED).then_some(())?;
        named.sort_unstable();
        for same in named.chunk_by(|one, other| one.0 == other.0) {
            let Table { start, length } = self.waiting[same[0].1 as usize].0;
            rows[start as usize..][..length as usize].iter().for_each(|&row| facts.push((start, row)));
        }
        Some(Relation::from_join(&self.named, &self.facts, |_, &position, &row| (position, row)))
    }
}

/// What stays the same while some steps run.
pub(super) struct Run<'p> {
    steps: &'p [Step],
    is_nested: bool,
    assuming: bool,
    /// One solution is enough.
    just_one: bool,
}

impl<'p> Run<'p> {
    pub(super) fn of_rule(steps: &'p [Step], assuming: bool, just_one: bool) -> Self {
        Run { steps, is_nested: false, assuming, just_one }
    }

    /// The number in its rule of the step before the last `left`, unless it is nested.
    fn number(&self, left: usize) -> Option<usize> {
        (!self.is_nested).then(|| self.steps.len() - left - 1)
    }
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
        let first = self.tables.joins.waiting.len();
        self.extend(run, run.steps, frame) == Search::Found
            || (self.tables.joins.waiting.len() > first && self.join(run, first, frame))
    }

    /// Joins the partial solutions that wait from `first` on, and goes on until none waits.
    #[inline(never)]
    fn join(&mut self, run: &Run, first: usize, frame: &mut Frame) -> bool {
        let (mut start, mut search) = (first, Search::Continue);
        while let Some(&(_, left)) = self.tables.joins.waiting.get(start) {
            let [Step::Join { relation, given, out }, rest @ ..] = &run.steps[run.steps.len() - left as usize - 1..]
            else {
                unreachable!("only joins wait")
            };
            let Some(joined) = self.tables.joins.join(start, &self.tables.rows) else {
                self.starve();
                break;
            };
            start = self.tables.joins.waiting.len();
            for &(position, row) in joined.iter() {
                *frame = self.tables.joins.frames[position as usize];
                if self.trace.is_some() {
                    frame.support = self.trace_fact(frame.support, self.goal_of(run, *relation, given, frame), row);
                }
                frame.write(*out, &row.cells);
                frame.assumed = self.assumptions.union(frame.assumed, row.assumed);
                search = self.extend(run, rest, frame);
                if search != Search::Continue {
                    break;
                }
            }
        }
        self.tables.joins.waiting.truncate(first);
        self.tables.joins.frames.truncate(first);
        search == Search::Found
    }

    #[inline]
    fn goal_of(&self, run: &Run, relation: RelationId, given: &Registers, frame: &Frame) -> Goal {
        Goal { given: frame.read(given), relation, assuming: run.assuming && self.rules[relation].may_assume }
    }

    /// Runs `steps`, which are the last of `run`, up to the next join or the end.
    fn extend(&mut self, run: &Run, mut steps: &[Step], frame: &mut Frame) -> Search {
        if !self.spend(1) {
            return Search::Stop;
        }
        while let Some(step) = steps.split_off_first() {
            if self.trace.is_some() {
                self.trace_step(run.number(steps.len()), frame);
            }
            let mut tuples;
            let out = match step {
                Step::Join { relation, given, .. } => return self.wait(run, steps.len(), *relation, given, frame),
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

    /// Lets `frame` wait at the join that has `left` steps after it, if the goal that it names there has facts.
    #[inline(never)]
    fn wait(&mut self, run: &Run, left: usize, relation: RelationId, given: &Registers, frame: &Frame) -> Search {
        let table = self.demand(self.goal_of(run, relation, given, frame));
        if table.length == 0 {
            if self.trace.is_some() {
                self.trace_unmet(run.number(left), self.goal_of(run, relation, given, frame));
            }
            return Search::Continue;
        }
        self.tables.joins.frames.push(*frame);
        self.tables.joins.waiting.push((table, left as u32));
        if run.just_one && left == 0 { Search::Stop } else { Search::Continue }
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
            Step::Set { out, ref value } => frame.set(out, self.compute(value, frame)),
            Step::IsCell { subject, cell } => frame[subject] == cell,
            Step::IsSame { subject, other } => frame[subject] == frame[other],
            Step::Equal { subject, ref value } => self.compute(value, frame) == Some(frame[subject]),
            Step::IsLiteral { subject, value } => self
                .terms
                .value(Term(frame[subject]))
                .is_some_and(|found| found == Int::new(value as u128, found.width())),
            Step::HasShape { subject, shapes } => self.terms[Term(frame[subject])].shapes & shapes != 0,
            Step::SomeRecurs(terms) => terms.iter().any(|&term| self.terms[Term(frame[term])].recurs),
            Step::Rest { out, subject, by, ref rest } => {
                frame.set(out, self.compute_rest(Term(frame[subject]), by as usize, rest, frame).map(|rest| rest.0))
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
