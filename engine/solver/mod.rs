//! Evaluates derivation rules on demand, to a fixpoint.
//!
//! A goal is a relation with values for its given columns. Its rules run once, as datafrog joins over the facts of the
//! goals that their premises name, and again if those led back to the goal and it has gained a fact since.

mod assumptions;
pub(crate) mod cycles;
mod expressions;
mod fold;
mod frame;
mod join;
#[cfg(test)]
mod naive;
pub(crate) mod probe;
mod runaway;
pub mod trace;
mod views;

use datafrog::Relation;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

pub(crate) use self::assumptions::AssumptionSets;
use self::cycles::{Depth, Ticket};
pub(crate) use self::frame::Frame;
use self::join::Waiting;
use super::Analysis;
use super::answer::RuleFault;
use super::builtins::Column;
use super::int::Sign;
use super::ir::Value;
use super::operator::Operator;
use super::prover::NumberId;
use super::rules::plan::{Cell, MAX_FOUND, MAX_GIVEN, Register};
use super::rules::{Merge, RelationId, RuleId, Type};
use super::small::room_after;
use super::terms::{Shapes, Term};

/// How many goals may be open at once.
const MAX_OPEN_GOALS: usize = 200;

/// How often the rules of a goal run if its facts are bounds that could keep narrowing.
const MAX_PASSES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Goal {
    pub(crate) given: [Cell; MAX_GIVEN],
    pub(crate) relation: RelationId,
    /// Whether its facts may rest on assumptions.
    pub(crate) assuming: bool,
}

// A derived hash would read the columns as a string of bytes.
impl std::hash::Hash for Goal {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.given.iter().for_each(|&cell| state.write_u32(cell));
        state.write_u16(self.relation.0);
    }
}

/// The found columns of a fact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Row {
    pub(crate) cells: [Cell; MAX_FOUND],
    /// The set of assumptions that it rests on. Set 0 is empty.
    pub(crate) assumed: u32,
}

/// The rows of a goal at one time: a stretch of [`Tables::rows`], where its start is the key of each row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Table {
    start: u32,
    length: u32,
}

#[derive(Clone, Copy)]
enum Progress {
    Open(Depth),
    Closed(Ticket),
}

pub(crate) struct Tables {
    goals: IndexMap<Goal, (Table, Progress), FxBuildHasher>,
    /// The rows of all tables. A table that changes is written anew at the end, which keeps the relation sorted.
    rows: Relation<(u32, Row)>,
    /// The rules that are running, outermost first, each with the index of its goal.
    running: Vec<(RuleId, usize)>,
    /// Partial solutions of the rules that are running, which have come to a join.
    waiting: Vec<Waiting>,
    /// Solutions of the plans that are running.
    frames: Vec<Frame>,
    /// The left side of the latest join: the table that each partial solution names, and its position.
    keyed: Relation<(u32, u32)>,
}

impl Default for Tables {
    fn default() -> Self {
        Tables {
            goals: IndexMap::default(),
            rows: Relation::from_vec(Vec::new()),
            running: Vec::new(),
            frames: Vec::new(),
            waiting: Vec::new(),
            keyed: Relation::from_vec(Vec::new()),
        }
    }
}

impl Tables {
    pub(crate) fn clear(&mut self) {
        let wanted = room_after(self.goals.len());
        self.goals.clear();
        self.goals.shrink_to(wanted);
        self.rows.elements.clear();
    }

    fn rows(&self, table: Table) -> impl ExactSizeIterator<Item = Row> {
        self.rows[table.start as usize..][..table.length as usize].iter().map(|keyed| keyed.1)
    }

    fn publish(&mut self, rows: &[Row]) -> Table {
        let start = self.rows.len() as u32;
        self.rows.elements.extend(rows.iter().map(|&row| (start, row)));
        Table { start, length: rows.len() as u32 }
    }
}

impl Goal {
    #[inline]
    pub(crate) fn new(relation: RelationId, cells: &[Cell], assuming: bool) -> Goal {
        Goal { given: std::array::from_fn(|column| cells.get(column).copied().unwrap_or(0)), relation, assuming }
    }
}

impl Analysis<'_, '_> {
    /// The facts of a relation that the engine asks about, if the rules declare it.
    pub(crate) fn facts(&mut self, hook: Option<RelationId>, given: &[Cell], assuming: bool) -> SmallVec<[Row; 2]> {
        let Some(relation) = hook else { return SmallVec::new() };
        let goal = Goal::new(relation, given, assuming && self.rules[relation].may_assume);
        let table = self.demand(goal);
        self.trace_consulted(goal, table);
        self.tables.rows(table).collect()
    }

    /// The first column of the first such fact that rests on no assumption.
    #[inline]
    pub(crate) fn ask<T: Column>(&mut self, hook: Option<RelationId>, given: &[Cell]) -> Option<T> {
        let goal = Goal::new(hook?, given, false);
        let table = self.demand(goal);
        self.trace_consulted(goal, table);
        self.tables.rows(table).next().map(|row| T::from_cell(row.cells[0]))
    }

    /// Derives the facts of `goal`, unless that is done or under way.
    fn demand(&mut self, goal: Goal) -> Table {
        let entry = self.tables.goals.entry(goal);
        let (index, mut table) = (entry.index(), Table::default());
        if let indexmap::map::Entry::Occupied(known) = &entry {
            match *known.get() {
                (table, Progress::Open(depth)) => {
                    self.cycles.read_open(depth);
                    return table;
                }
                (table, Progress::Closed(ticket)) if self.cycles.reuse(ticket) => return table,
                // Old facts are still true, but an old first fact would keep a better one out.
                (old, _) if self.rules[goal.relation].merge != Merge::First => table = old,
                _ => {}
            }
        }
        let (depth, outer) = self.cycles.open();
        entry.insert_entry((table, Progress::Open(depth)));
        if self.cycles.depth() > MAX_OPEN_GOALS {
            self.starve();
        }
        let table = self.derive(&goal, index, table);
        self.tables.goals[index] = (table, Progress::Closed(self.cycles.close(outer)));
        table
    }

    /// Runs the rules of an open goal, whose facts so far are in `table`, until they add nothing that was missed.
    #[inline]
    fn derive(&mut self, goal: &Goal, index: usize, mut table: Table) -> Table {
        let relation = &self.rules[goal.relation];
        if goal.assuming && relation.merge == Merge::First {
            table = self.demand(Goal { assuming: false, ..*goal });
            if table.length > 0 {
                return table;
            }
        }
        // No rule writes to the registers of the given columns, so one frame serves them all.
        let mut frame = Frame::new(&goal.given);
        let (mut grown_by, mut seen) = (None, (Register::MAX, 0));
        for pass in 1.. {
            let mut again = false;
            for trial in &relation.rules {
                if let Some((column, needed)) = trial.filter {
                    if seen.0 != column {
                        seen = (column, self.shapes_in(relation.columns[usize::from(column)].1, frame[column]));
                    }
                    if seen.1 & needed == 0 {
                        self.trace_mismatch(trial, goal);
                        continue;
                    }
                }
                if (trial.assumes && !goal.assuming) || self.is_stopped(trial.rule) {
                    continue;
                }
                let Some(grown) = self.apply_rule(trial.rule, goal, index, &mut frame, table) else { continue };
                (table, grown_by) = (grown, Some(trial.rule));
                self.tables.goals[index].0 = table;
                again |= self.cycles.changed();
                if relation.merge == Merge::First {
                    return table;
                }
            }
            if let Some(rule) = grown_by.filter(|_| pass > 1) {
                self.watch_passes(rule, goal.relation, pass, table.length);
            }
            if !again || (pass == MAX_PASSES && relation.merge != Merge::All) {
                break;
            }
        }
        table
    }

    #[inline]
    fn shapes_in(&self, ty: Type, cell: Cell) -> Shapes {
        match ty {
            Type::Term => self.terms[Term(cell)].shapes,
            _ => self.instruction_shape(Value(cell)),
        }
    }

    /// Runs one rule for `goal`. Returns the goal's table if that has changed.
    #[inline]
    fn apply_rule(&mut self, id: RuleId, goal: &Goal, index: usize, frame: &mut Frame, table: Table) -> Option<Table> {
        let (rule, first) = (&self.rules[id], self.tables.frames.len());
        self.tables.running.push((id, index));
        self.watch_depth();
        self.trace_begin(id, Some(goal));
        (frame.assumed, frame.support) = (0, 0);
        if self.rules[goal.relation].merge == Merge::First {
            let found = self.first_solution(&rule.plan, frame, goal.assuming);
            self.trace_first(found.then_some(frame));
            self.tables.running.pop();
            return found.then(|| self.tables.publish(&[frame.row(&rule.results)]));
        }
        self.all_solutions(&rule.plan, frame, goal.assuming);
        self.trace_all(first);
        self.tables.running.pop();
        if self.tables.frames.len() == first {
            return None;
        }
        let mut derived = SmallVec::<[Row; 4]>::new();
        self.tables.frames[first..].iter().for_each(|frame| derived.push(frame.row(&rule.results)));
        self.tables.frames.truncate(first);
        self.merge_rows(goal.relation, table, &derived)
    }

    fn merge_rows(&mut self, relation: RelationId, table: Table, derived: &[Row]) -> Option<Table> {
        let relation = &self.rules[relation];
        match relation.merge {
            Merge::All if table.length == 0 && derived.len() == 1 => Some(self.tables.publish(derived)),
            Merge::All | Merge::First => {
                let all = Relation::from_iter(self.tables.rows(table)).merge(Relation::from_vec(derived.to_vec()));
                (all.len() > table.length as usize).then(|| self.tables.publish(&all))
            }
            Merge::Least | Merge::Greatest => {
                let old = self.tables.rows(table).next();
                let is_term = relation.columns[relation.given].1 == Type::Term;
                let rows = old.into_iter().chain(derived.iter().copied());
                let best = self.extreme(rows.collect(), relation.merge == Merge::Least, is_term)?;
                (Some(best) != old).then(|| self.tables.publish(&[best]))
            }
        }
    }

    /// The least or the greatest of some terms or constant numbers.
    fn extreme(&mut self, rows: SmallVec<[Row; 4]>, least: bool, is_term: bool) -> Option<Row> {
        if !is_term {
            let ranked =
                rows.into_iter().filter_map(|row| Some((self.numbers[NumberId(row.cells[0])].as_constant()?, row)));
            return ranked
                .min_by_key(|&(value, row)| (if least { value } else { !value }, row.assumed))
                .map(|best| best.1);
        }
        let terms: SmallVec<[Term; 4]> = rows.iter().map(|row| Term(row.cells[0])).collect();
        let term = self.combine_counts(if least { Operator::MinSeq } else { Operator::Max(Sign::Unsigned) }, &terms)?;
        let alone = rows.iter().find(|row| row.cells[0] == term.0).copied();
        let assumed = rows.iter().fold(0, |all, row| self.assumptions.union(all, row.assumed));
        Some(alone.unwrap_or(Row { cells: [term.0, 0, 0], assumed }))
    }

    /// `operator` on unsigned terms, at the width of the widest.
    pub(crate) fn combine_counts(&mut self, operator: Operator, counts: &[Term]) -> Option<Term> {
        if let [only] = counts {
            return Some(*only);
        }
        let width = counts.iter().map(|&count| self.terms.width(count)).max()?;
        let counts: SmallVec<[Term; 4]> =
            counts.iter().map(|&count| self.resize(Sign::Unsigned, count, width)).collect();
        self.apply(operator, &counts)
    }

    /// What the rewrite makes of `term`, if it applies.
    pub(crate) fn run_rewrite(&mut self, id: RuleId, term: Term) -> Option<Term> {
        let (rule, mut frame) = (&self.rules[id], Frame::new(&[term.0]));
        self.trace_begin(id, None);
        let found = self.first_solution(&rule.plan, &mut frame, false);
        self.trace_first(found.then_some(&frame));
        found.then(|| Term(frame[rule.results[0]]))
    }

    #[inline]
    pub(crate) fn is_stopped(&self, rule: RuleId) -> bool {
        self.stopped.iter().any(|stopped| stopped.0 == rule)
    }

    pub(crate) fn stop_rule(&mut self, rule: RuleId, fault: fn(std::sync::Arc<str>) -> RuleFault) {
        if !self.is_stopped(rule) {
            self.stopped.push((rule, fault(self.rules[rule].name.clone())));
        }
    }
}
