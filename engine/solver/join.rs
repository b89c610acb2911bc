//! Runs the plan of a rule.
//!
//! Between two premises over derived relations, partial solutions are extended one by one, by patterns and base facts.
//! At such a premise, all of them are joined at once with the facts of the goals that they name.

use datafrog::{Relation, RelationLeaper};
use smallvec::SmallVec;

use super::{Goal, Row};
use crate::engine::Analysis;
use crate::engine::builtins::{Arguments, Tuples};
use crate::engine::int::Int;
use crate::engine::prover::{Number, NumberId, Scope, gcd};
use crate::engine::rules::RelationId;
use crate::engine::rules::plan::{Cell, Combine, Plan, REGISTERS, Register, Step};
use crate::engine::terms::{Head, Operands, Term};

/// A join with more results is beyond any budget, and is not computed.
const MAX_JOINED: u32 = 1 << 20;

/// A partial solution of a rule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) cells: [Cell; REGISTERS],
    /// The assumptions of the facts that it has used.
    pub(crate) assumed: u32,
    /// When tracing, the last link in the list of those facts.
    pub(crate) support: u32,
}

impl Frame {
    #[inline]
    pub(super) fn new(given: &[Cell]) -> Frame {
        let mut frame = Frame { cells: [0; REGISTERS], assumed: 0, support: 0 };
        frame.cells[..given.len()].copy_from_slice(given);
        frame
    }

    #[inline]
    pub(super) fn read(&self, registers: &[Register]) -> Arguments {
        let mut cells = Arguments::default();
        cells.iter_mut().zip(registers).for_each(|(cell, &register)| *cell = self[register]);
        cells
    }

    #[inline]
    pub(super) fn write(&mut self, first: Register, cells: &[Cell]) {
        self.cells[first.into()..].iter_mut().zip(cells).for_each(|(register, &cell)| *register = cell);
    }

    pub(super) fn row(&self, results: &[Register]) -> Row {
        let [first, second, third, ..] = self.read(results);
        Row { cells: [first, second, third], assumed: self.assumed }
    }
}

impl std::ops::Index<Register> for Frame {
    type Output = Cell;

    #[inline]
    fn index(&self, register: Register) -> &Cell {
        &self.cells[usize::from(register)]
    }
}

/// What stays the same while a plan runs.
#[derive(Clone, Copy)]
struct Run<'p> {
    plan: &'p Plan,
    assuming: bool,
    /// One solution is enough.
    just_one: bool,
}

impl Analysis<'_, '_> {
    /// Pushes the solutions of `plan` that extend `frame`.
    pub(super) fn solve(&mut self, plan: &Plan, frame: &mut Frame, assuming: bool, just_one: bool) {
        let (run, first) = (Run { plan, assuming, just_one }, self.tables.frames.len());
        self.extend(run, 0, frame);
        let mut at = 0;
        while self.tables.frames.len() > first {
            let joins = plan.steps.iter().enumerate().skip(at).find_map(|(index, step)| match step {
                Step::Join { relation, given, out } => Some((index, *relation, given, *out)),
                _ => None,
            });
            let Some((index, relation, given, out)) = joins else { break };
            at = index + 1;
            self.join(run, first, relation, given, out, at);
        }
    }

    /// Replaces the frames from `first` on by their join with a relation, extended by the steps from `next` on.
    fn join(&mut self, run: Run, first: usize, relation: RelationId, given: &[Register], out: Register, next: usize) {
        let (end, assuming) = (self.tables.frames.len(), run.assuming && self.rules[relation].may_assume);
        let goal_of = |frame: &Frame| Goal { given: frame.read(given), relation, assuming };
        let is_last_step = next == run.plan.steps.len();
        let mut keyed = self.tables.spare_keys.pop().unwrap_or_default();
        let mut size = 0;
        for index in first..end {
            let table = self.demand(goal_of(&self.tables.frames[index]));
            size += table.length;
            if size > MAX_JOINED {
                self.starve();
                break;
            }
            if table.length > 0 {
                keyed.push((index as u32, table.start));
                if run.just_one && is_last_step {
                    break;
                }
            } else if self.trace.is_some() {
                self.trace_unmet(run.plan, next - 1, goal_of(&self.tables.frames[index]));
            }
        }
        let mut keyed = Relation { elements: keyed };
        if !keyed.is_empty() {
            let facts = self.tables.rows.extend_with(|&(_, table): &(u32, u32)| table);
            let joined = Relation::from_leapjoin(&keyed, facts, |&(index, _), &row| (index, row));
            for &(index, row) in joined.iter() {
                let mut frame = self.tables.frames[index as usize];
                if self.trace.is_some() {
                    frame.support = self.trace_fact(frame.support, goal_of(&frame), row);
                }
                frame.write(out, &row.cells);
                frame.assumed = self.assumptions.union(frame.assumed, row.assumed);
                if self.extend(run, next, &mut frame) {
                    break;
                }
            }
        }
        self.tables.frames.drain(first..end);
        keyed.elements.clear();
        self.tables.spare_keys.push(keyed.elements);
    }

    /// Runs the steps from `at` up to the next join or the end, and pushes each frame that gets there. Returns whether
    /// no more are needed.
    fn extend(&mut self, run: Run, mut at: usize, frame: &mut Frame) -> bool {
        if !self.spend(1) {
            return true;
        }
        while let Some(step) = run.plan.steps.get(at) {
            if self.trace.is_some() {
                self.trace_step(run.plan, at, frame);
            }
            at += 1;
            let mut tuples = Tuples::new();
            let out = match step {
                Step::Join { .. } => {
                    self.tables.frames.push(*frame);
                    return false;
                }
                Step::Unpack { subject, view, out } => {
                    self.unpack(Term(frame[*subject]), *view, frame, &mut tuples);
                    *out
                }
                Step::Base { builtin, given, out } => {
                    (builtin.run)(self, &frame.read(given), &mut tuples);
                    *out
                }
                _ if self.passes(step, frame, run.assuming) => {
                    self.trace_passed(frame);
                    continue;
                }
                _ => return false,
            };
            let Some((last, others)) = tuples.split_last() else { return false };
            self.trace_passed(frame);
            for tuple in others {
                let mut branch = *frame;
                self.take_tuple(step, &mut branch, out, tuple);
                if self.extend(run, at, &mut branch) {
                    return true;
                }
            }
            self.take_tuple(step, frame, out, last);
        }
        self.tables.frames.push(*frame);
        run.just_one
    }

    #[inline]
    fn take_tuple(&mut self, step: &Step, frame: &mut Frame, out: Register, tuple: &[Cell; 3]) {
        frame.write(out, tuple);
        if self.trace.is_some() {
            frame.support = self.trace_base(step, frame);
        }
    }

    /// Runs a step that has one outcome at most.
    #[inline]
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
            Step::Shorter { rest, subject, by } => {
                let length = |register: &Register| {
                    let linear = self.terms.linear(Term(frame[*register]));
                    linear.parts.len() + usize::from(linear.constant != 0)
                };
                length(rest) + by <= length(subject)
            }
            Step::Assume { scope, condition } => {
                assuming && self.assume(Scope(frame[*scope]), Term(frame[*condition]), frame)
            }
            Step::Absent { plan, .. } => self.solution(plan, frame, false).is_none() && !self.is_starved(),
            Step::Either(plans) => {
                // An alternative that needs no assumption is better than an earlier one that does.
                let modes = [false, true].into_iter().take(1 + usize::from(assuming));
                let mut attempts = modes.flat_map(|assuming| plans.iter().map(move |plan| (plan, assuming)));
                let found = attempts.find_map(|(plan, assuming)| self.solution(plan, frame, assuming));
                found.map(|found| *frame = found).is_some()
            }
            Step::Fold { each, body, excuse, gather } => {
                self.fold([each, body], excuse.as_ref(), *gather, frame, assuming).is_some()
            }
            Step::Join { .. } | Step::Unpack { .. } | Step::Base { .. } => {
                unreachable!("this step may have several outcomes")
            }
        }
    }

    fn solution(&mut self, plan: &Plan, frame: &Frame, assuming: bool) -> Option<Frame> {
        let first = self.tables.frames.len();
        self.solve(plan, &mut { *frame }, assuming, true);
        self.tables.frames.drain(first..).next()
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

    fn fold(
        &mut self,
        [each, body]: [&Plan; 2],
        excuse: Option<&Plan>,
        gather: Option<(Combine, Register, Register)>,
        frame: &mut Frame,
        assuming: bool,
    ) -> Option<()> {
        let first = self.tables.frames.len();
        self.solve(each, &mut { *frame }, false, false);
        let mut items = SmallVec::<[Cell; 4]>::new();
        let holds = (first..self.tables.frames.len()).try_for_each(|index| {
            let case = Frame { assumed: frame.assumed, support: frame.support, ..self.tables.frames[index] };
            self.trace_case();
            let found = self.solution(body, &case, assuming);
            items.extend(found.zip(gather).map(|(found, (_, item, _))| found[item]));
            if matches!(gather, Some((Combine::Same, ..))) && items.first() != items.last() {
                return None;
            }
            let found = found.or_else(|| self.solution(excuse?, &case, assuming))?;
            (frame.assumed, frame.support) = (found.assumed, found.support);
            Some(())
        });
        self.tables.frames.truncate(first);
        // With the budget spent, some cases may be missing.
        holds.filter(|()| !self.is_starved())?;
        if let Some((combine, _, out)) = gather {
            frame.cells[usize::from(out)] = self.combine(combine, &items)?;
        }
        Some(())
    }

    pub(super) fn combine(&mut self, how: Combine, items: &[Cell]) -> Option<Cell> {
        let mut numbers = items.iter().map(|&item| &self.numbers[NumberId(item)]);
        let total = match how {
            Combine::Same => return items.first().copied(),
            Combine::Terms(operator) => {
                let terms: Operands = items.iter().copied().map(Term).collect();
                return self.combine_counts(operator, &terms).map(|total| total.0);
            }
            Combine::Sum => {
                numbers.try_fold(Number::default(), |total, item| Number::sum(0, &[(1, &total), (1, item)]))?
            }
            Combine::Gcd => Number::constant(
                numbers.try_fold(0, |all, item| Some(gcd(all, item.as_constant()?.unsigned_abs())))?.try_into().ok()?,
            ),
            Combine::Extreme { least } => {
                let constants = numbers.map(Number::as_constant).collect::<Option<SmallVec<[i128; 4]>>>()?.into_iter();
                Number::constant(if least { constants.min()? } else { constants.max()? })
            }
        };
        Some(self.numbers.intern(total).0)
    }
}
