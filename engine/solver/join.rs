//! Premises over derived relations. The partial solutions of a rule wait at one, and datafrog joins all of them at once
//! with the facts of the goals that they name.

use datafrog::Relation;

use super::steps::{Run, Search};
use super::{Frame, Goal, Row, Table};
use crate::engine::Analysis;
use crate::engine::rules::RelationId;
use crate::engine::rules::plan::{Register, Registers, Step};

/// A join with more results is beyond any budget, and is not computed.
const MAX_JOINED: u32 = 1 << 20;

/// The relation of a join, the registers that it is given, and the first that it fills.
type Premise<'p> = (RelationId, &'p Registers, Register);

/// The partial solutions that have come to a join, and room for its two sides.
pub(super) struct Joins {
    frames: Vec<Frame>,
    /// For each of those, the facts of the goal that it names, and how many steps follow the join.
    waiting: Vec<(Table, u32)>,
    /// The goal that each partial solution names, by where its table starts, and the solution's position.
    named: Relation<(u32, u32)>,
    /// The facts of those goals, with the same key.
    facts: Relation<(u32, Row)>,
    /// The results of the joins that are being gone through: the position of a partial solution, and a fact.
    results: Vec<(u32, Row)>,
}

impl Default for Joins {
    fn default() -> Self {
        let (named, facts) = (Relation::from_vec(Vec::new()), Relation::from_vec(Vec::new()));
        Joins { frames: Vec::new(), waiting: Vec::new(), named, facts, results: Vec::new() }
    }
}

impl Joins {
    /// How many partial solutions wait.
    #[inline]
    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Adds to the results each partial solution from `start` on, with each fact of the goal that it names.
    #[inline]
    fn join(&mut self, start: usize, rows: &[Row]) -> Option<()> {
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
        // A relation of the results would be allocated anew for each join.
        let first = self.results.len();
        Relation::from_join(&self.named, &self.facts, |_, &position, &row| self.results.push((position, row)));
        if self.named.len() > 1 {
            self.results[first..].sort_unstable();
        }
        Some(())
    }
}

impl Analysis<'_, '_> {
    /// Lets `frame` wait at the join that has `left` steps after it, if the goal that it names there has facts.
    #[inline(never)]
    pub(super) fn wait(
        &mut self,
        run: &Run,
        left: usize,
        (relation, given, out): Premise,
        frame: &mut Frame,
    ) -> Search {
        let goal = self.goal_of(run, relation, given, frame);
        let table = self.demand(goal);
        if table.length == 0 {
            if self.trace.is_some() {
                self.trace_unmet(run.number(left), goal);
            }
            return Search::Continue;
        }
        if run.just_one && left == 0 {
            // Any fact completes the solution, so there is nothing to join.
            self.take_fact(run, (relation, given, out), self.tables.rows[table.start as usize], frame);
            return Search::Found;
        }
        self.tables.joins.frames.push(*frame);
        self.tables.joins.waiting.push((table, left as u32));
        Search::Continue
    }

    /// Extends `frame` by a fact of the goal that it names.
    #[inline]
    fn take_fact(&mut self, run: &Run, (relation, given, out): Premise, row: Row, frame: &mut Frame) {
        if self.trace.is_some() {
            frame.support = self.trace_fact(frame.support, self.goal_of(run, relation, given, frame), row);
        }
        frame.write(out, &row.cells);
        frame.assumed = self.assumptions.union(frame.assumed, row.assumed);
    }

    /// Joins the partial solutions that wait from `first` on, and goes on until none waits.
    #[inline(never)]
    pub(super) fn join(&mut self, run: &Run, first: usize, frame: &mut Frame) -> bool {
        let (mut start, mut search) = (first, Search::Continue);
        while let Some(&(_, left)) = self.tables.joins.waiting.get(start) {
            let [Step::Join { relation, given, out }, rest @ ..] = &run.steps[run.steps.len() - left as usize - 1..]
            else {
                unreachable!("only joins wait")
            };
            let earlier = self.tables.joins.results.len();
            if self.tables.joins.join(start, &self.tables.rows).is_none() {
                self.starve();
                break;
            }
            start = self.tables.joins.waiting.len();
            for at in earlier..self.tables.joins.results.len() {
                let (position, row) = self.tables.joins.results[at];
                *frame = self.tables.joins.frames[position as usize];
                self.take_fact(run, (*relation, given, *out), row, frame);
                search = self.extend(run, rest, frame);
                if search != Search::Continue {
                    break;
                }
            }
            self.tables.joins.results.truncate(earlier);
        }
        self.tables.joins.waiting.truncate(first);
        self.tables.joins.frames.truncate(first);
        search == Search::Found
    }

    #[inline]
    fn goal_of(&self, run: &Run, relation: RelationId, given: &Registers, frame: &Frame) -> Goal {
        Goal { given: frame.read(given), relation, assuming: run.assuming && self.rules[relation].may_assume }
    }
}
