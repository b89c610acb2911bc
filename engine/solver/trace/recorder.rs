//! Fills a [`Trace`] while the solver runs.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::{Derivation, Effort, Fact, Failure, Lowering, Question, Rewritten, Support, Trace};
use crate::engine::Analysis;
use crate::engine::builtins::Datum;
use crate::engine::ir::Value;
use crate::engine::rules::plan::{Cell, Step};
use crate::engine::rules::{RuleId, Trial, Type};
use crate::engine::solver::{Frame, Goal, Row, Table};
use crate::engine::terms::{Node, Term};

/// A trace, and what is under way.
#[derive(Default)]
pub(crate) struct Recorder {
    trace: Trace,
    /// Lists of supports: each link names the one before it, counted from 1.
    links: Vec<(u32, Support)>,
    running: Vec<Attempt>,
    /// For each running rule, what its current step has used, and for each running lowering, all that it has.
    used: Vec<Vec<Support>>,
    /// What the latest rewrite to succeed has used.
    used_by_rewrite: Vec<Support>,
    lowering_of: FxHashMap<Value, usize>,
    rewrite_of: FxHashMap<Node, usize>,
}

struct Attempt {
    rule: RuleId,
    goal: Option<Goal>,
    /// The step of the rule's own plan that is running.
    step: usize,
    /// The furthest such step, and the first frame that reached it.
    furthest: Option<(usize, Frame)>,
    /// The goals without facts that the furthest step has named.
    unmet: Vec<Goal>,
    began: Instant,
    inner_time: Duration,
}

impl Attempt {
    fn is_at_furthest(&self) -> bool {
        self.furthest.is_some_and(|furthest| furthest.0 == self.step)
    }
}

impl Recorder {
    fn link(&mut self, previous: u32, support: Support) -> u32 {
        self.links.push((previous, support));
        self.links.len() as u32
    }

    fn supports(&self, last: u32) -> Vec<Support> {
        let link = |number: u32| number.checked_sub(1).map(|index| &self.links[index as usize]);
        let mut supports: Vec<_> =
            std::iter::successors(link(last), |later| link(later.0)).map(|link| link.1.clone()).collect();
        supports.reverse();
        supports
    }

    fn note_use(&mut self, supports: impl IntoIterator<Item = Support>) {
        if let Some(used) = self.used.last_mut() {
            used.extend(supports);
        }
    }

    #[cold]
    fn begin(&mut self, rule: RuleId, goal: Option<Goal>) {
        let (began, inner_time) = (Instant::now(), Duration::ZERO);
        self.running.push(Attempt { rule, goal, step: 0, furthest: None, unmet: Vec::new(), began, inner_time });
        self.used.push(Vec::new());
    }

    #[cold]
    fn passed(&mut self, frame: &mut Frame) {
        let used = self.used.last_mut().map(std::mem::take).unwrap_or_default();
        frame.support = used.into_iter().fold(frame.support, |previous, support| self.link(previous, support));
    }

    #[cold]
    fn known_value(&mut self, value: Value) {
        self.note_use(self.lowering_of.get(&value).copied().map(Support::Lowered));
    }

    #[cold]
    fn known_node(&mut self, node: &Node) {
        self.note_use(self.rewrite_of.get(node).copied().map(Support::Rewritten));
    }

    #[cold]
    fn lowered(&mut self, value: Value, term: Term) {
        let supports = self.used.pop().unwrap_or_default();
        self.lowering_of.insert(value, self.trace.lowerings.len());
        self.trace.lowerings.push(Lowering { value, term, supports });
        self.known_value(value);
    }

    #[cold]
    fn rewritten(&mut self, node: &Node, rewritten: Rewritten) {
        self.rewrite_of.insert(node.clone(), self.trace.rewrites.len());
        self.trace.rewrites.push(rewritten);
        self.trace.inside_rewrites.push(std::mem::take(&mut self.used_by_rewrite));
        self.known_node(node);
    }
}

fn data(types: impl Iterator<Item = Type>, cells: impl Iterator<Item = Cell>) -> Vec<Datum> {
    types.zip(cells).map(|(ty, cell)| Datum::new(ty, cell)).collect()
}

impl Analysis<'_, '_> {
    /// Starts to record what the rules do. The answers stay the same.
    pub fn start_trace(&mut self) {
        let trace = Trace { efforts: vec![Effort::default(); self.rules.rules().len()], ..Trace::default() };
        self.trace = Some(Box::new(Recorder { trace, ..Recorder::default() }));
    }

    /// Stops recording, and returns the record.
    pub fn take_trace(&mut self) -> Trace {
        self.trace.take().map(|recorder| recorder.trace).unwrap_or_default()
    }

    pub(crate) fn fact(&self, goal: Goal, row: Row) -> Fact {
        let relation = &self.rules[goal.relation];
        let cells = goal.given[..relation.given].iter().chain(&row.cells).copied();
        let columns = data(relation.columns.iter().map(|column| column.1), cells);
        Fact { relation: goal.relation, columns, assumptions: self.assumptions.members(row.assumed).to_vec() }
    }

    fn question(&self, goal: Goal) -> Question {
        let relation = &self.rules[goal.relation];
        let types = relation.columns[..relation.given].iter().map(|column| column.1);
        Question { relation: goal.relation, given: data(types, goal.given.into_iter()) }
    }

    #[inline]
    fn record(&mut self, note: impl FnOnce(&mut Recorder)) {
        if let Some(recorder) = &mut self.trace {
            note(recorder);
        }
    }

    /// The same, for a note that needs to look at the analysis.
    #[inline]
    fn record_with(&mut self, note: impl FnOnce(&Self, &mut Recorder)) {
        #[cold]
        #[inline(never)]
        fn run<'f, 'a>(analysis: &mut Analysis<'f, 'a>, note: impl FnOnce(&Analysis<'f, 'a>, &mut Recorder)) {
            if let Some(mut recorder) = analysis.trace.take() {
                note(analysis, &mut recorder);
                analysis.trace = Some(recorder);
            }
        }
        if self.trace.is_some() {
            run(self, note);
        }
    }

    #[inline]
    pub(crate) fn trace_begin(&mut self, rule: RuleId, goal: Option<&Goal>) {
        self.record(|recorder| recorder.begin(rule, goal.copied()));
    }

    /// Records the outcome of the running rule, whose solutions are the frames from `first` on.
    #[inline]
    pub(crate) fn trace_all(&mut self, first: usize) {
        self.record_with(|this, recorder| this.record_outcome(recorder, &this.tables.frames[first..]));
    }

    /// Records the outcome of the running rule, of which one solution was wanted.
    #[inline]
    pub(crate) fn trace_first(&mut self, solution: Option<&Frame>) {
        self.record_with(|this, recorder| this.record_outcome(recorder, solution.copied().as_slice()));
    }

    fn record_outcome(&self, recorder: &mut Recorder, solutions: &[Frame]) {
        let Some(attempt) = recorder.running.pop() else { return };
        recorder.used.pop();
        let rule = &self.rules[attempt.rule];
        let effort = &mut recorder.trace.efforts[attempt.rule.index()];
        effort.attempts += 1;
        effort.time += attempt.began.elapsed().saturating_sub(attempt.inner_time);
        let bindings = |frame: &Frame, count: usize| {
            let variables = rule.variables[..count].iter();
            data(variables.clone().map(|variable| variable.ty), variables.map(|variable| frame[variable.register]))
        };
        for frame in solutions {
            let supports = recorder.supports(frame.support);
            let Some(goal) = attempt.goal else {
                recorder.used_by_rewrite = supports;
                break;
            };
            let (fact, bindings) = (
                self.fact(goal, frame.row(&rule.plan.results, rule.plan.results.len())),
                bindings(frame, rule.variables.len()),
            );
            recorder.trace.derivations.push(Derivation { rule: attempt.rule, fact, bindings, supports });
        }
        if let ([], Some((step, frame))) = (solutions, attempt.furthest) {
            let premise = rule.plan.premise_starts.iter().rposition(|start| start.step <= step);
            let bound = premise.map_or(0, |premise| rule.plan.premise_starts[premise].variables);
            recorder.trace.failures.push(Failure {
                rule: attempt.rule,
                given: attempt.goal.map_or_else(|| vec![Datum::Term(Term(frame[0]))], |goal| self.question(goal).given),
                assuming: attempt.goal.is_some_and(|goal| goal.assuming),
                premise,
                bindings: bindings(&frame, bound),
                unmet: attempt.unmet.iter().map(|&goal| self.question(goal)).collect(),
            });
        }
        if let Some(outer) = recorder.running.last_mut() {
            outer.inner_time += attempt.began.elapsed();
        }
    }

    /// The rule was not run, since the goal lacks the shape that it needs.
    #[inline]
    pub(crate) fn trace_mismatch(&mut self, trial: &Trial, goal: &Goal) {
        self.record_with(|this, recorder| {
            let rule = trial.rule;
            if trial.assumes && !goal.assuming {
                return;
            }
            let (given, assuming) = (this.question(*goal).given, goal.assuming);
            let failure = Failure { rule, given, assuming, premise: None, bindings: Vec::new(), unmet: Vec::new() };
            recorder.trace.failures.push(failure);
        });
    }

    /// A step is about to run, which has a number unless it is nested.
    /// What was used since the last one that passed belongs to one that failed.
    #[cold]
    pub(crate) fn trace_step(&mut self, step: Option<usize>, frame: &Frame) {
        let Some(recorder) = &mut self.trace else { return };
        recorder.used.last_mut().map(Vec::clear);
        if let Some((attempt, step)) = recorder.running.last_mut().zip(step) {
            attempt.step = step;
            if attempt.furthest.is_none_or(|furthest| step > furthest.0) {
                attempt.furthest = Some((step, *frame));
                attempt.unmet.clear();
            }
        }
    }

    /// A step has an outcome, which rests on what the step used.
    #[inline]
    pub(crate) fn trace_passed(&mut self, frame: &mut Frame) {
        self.record(|recorder| recorder.passed(frame));
    }

    /// The same, for the only outcome of `step`.
    #[inline]
    pub(crate) fn trace_outcome(&mut self, step: &Step, frame: &mut Frame) {
        if self.trace.is_some() {
            self.trace_passed(frame);
            frame.support = self.trace_base(step, frame);
        }
    }

    /// The join at `step` has no fact for `goal`.
    #[cold]
    pub(crate) fn trace_unmet(&mut self, step: Option<usize>, goal: Goal) {
        let Some(attempt) = self.trace.as_mut().and_then(|recorder| recorder.running.last_mut()) else { return };
        attempt.step = step.unwrap_or(attempt.step);
        if attempt.is_at_furthest() {
            attempt.unmet.push(goal);
        }
    }

    /// A fold goes on to another case, so the earlier ones were not its undoing.
    #[inline]
    pub(crate) fn trace_case(&mut self) {
        self.record(|recorder| {
            if let Some(attempt) = recorder.running.last_mut().filter(|attempt| attempt.is_at_furthest()) {
                attempt.unmet.clear();
            }
        });
    }

    #[cold]
    pub(crate) fn trace_fact(&mut self, previous: u32, goal: Goal, row: Row) -> u32 {
        let support = Support::Fact(self.fact(goal, row));
        self.trace.as_mut().map_or(0, |recorder| recorder.link(previous, support))
    }

    #[cold]
    pub(crate) fn trace_base(&mut self, step: &Step, frame: &Frame) -> u32 {
        let (Step::Test { base, .. } | Step::Find { base, .. }, Some(recorder)) = (step, &mut self.trace) else {
            return frame.support;
        };
        let builtin = base.builtin.get();
        let types = builtin.given.iter().chain(builtin.finds).map(|column| column.1);
        let registers = base.given.into_iter().take(builtin.given.len()).chain(base.out..);
        let cells = registers.take(types.clone().count()).map(|register| frame[register]);
        recorder.link(frame.support, Support::Base(builtin, data(types, cells)))
    }

    #[inline]
    pub(crate) fn trace_consulted(&mut self, goal: Goal, table: Table) {
        self.record_with(|this, recorder| {
            let facts = this.tables.rows(table).map(|row| this.fact(goal, row));
            match recorder.used.last_mut() {
                Some(used) => used.extend(facts.map(Support::Consulted)),
                None => recorder.trace.answers.extend(facts),
            }
        });
    }

    #[inline]
    pub(crate) fn trace_rewrite(&mut self, rule: RuleId, from: Term, to: Term) {
        self.record_with(|this, recorder| recorder.rewritten(this.terms.node(from), Rewritten { rule, from, to }));
    }

    /// The node is made, perhaps once more.
    #[inline]
    pub(crate) fn trace_known_node(&mut self, node: &Node) {
        self.record(|recorder| recorder.known_node(node));
    }

    /// The term of the value is used once more.
    #[inline]
    pub(crate) fn trace_known_value(&mut self, value: Value) {
        self.record(|recorder| recorder.known_value(value));
    }

    #[inline]
    pub(crate) fn trace_lowering(&mut self) {
        self.record(|recorder| recorder.used.push(Vec::new()));
    }

    #[inline]
    pub(crate) fn trace_lowered(&mut self, value: Value, term: Term) {
        self.record(|recorder| recorder.lowered(value, term));
    }
}
