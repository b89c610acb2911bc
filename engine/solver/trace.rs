//! A record of what the rules did for one function. Only an analysis that asks for it pays for it.

use std::time::{Duration, Instant};

use super::{Frame, Goal, Row};
use crate::engine::Analysis;
use crate::engine::builtins::{Builtin, Datum};
use crate::engine::rules::plan::{Cell, Plan, Step};
use crate::engine::rules::{RelationId, RuleId, Type};
use crate::engine::terms::Term;

/// A row of a derived relation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    /// The relation.
    pub relation: RelationId,
    /// All columns, the given ones first.
    pub columns: Vec<Datum>,
    /// The conditions that it rests on.
    pub assumptions: Vec<Term>,
}

/// Something that a derivation used.
#[derive(Clone, Debug)]
pub enum Support {
    /// A fact that a premise named.
    Fact(Fact),
    /// A fact that the prover or the lowering of a value asked for on the way.
    Consulted(Fact),
    /// A built-in relation, with all its columns.
    Base(&'static Builtin, Vec<Datum>),
}

/// One solution of a derivation rule.
#[derive(Clone, Debug)]
pub struct Derivation {
    /// The rule.
    pub rule: RuleId,
    /// What it concluded, before any merge.
    pub fact: Fact,
    /// The values of the rule's variables, in their order.
    pub bindings: Vec<Datum>,
    /// What it used, in order.
    pub supports: Vec<Support>,
}

/// A derivation rule that was tried and had no solution.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The rule.
    pub rule: RuleId,
    /// The given columns of the goal.
    pub given: Vec<Datum>,
    /// Whether assumptions were allowed.
    pub assuming: bool,
    /// The last premise that was reached, or none if the goal did not match the conclusion. The number of premises
    /// stands for computing the conclusion.
    pub premise: Option<usize>,
    /// The values of the first few variables: those that were bound before that premise.
    pub bindings: Vec<Datum>,
}

/// One application of a rewrite.
#[derive(Clone, Copy, Debug)]
pub struct Rewritten {
    /// The rewrite.
    pub rule: RuleId,
    /// The node that it matched. It is not a normal form, so no other term contains it.
    pub from: Term,
    /// The normal form that it merged with.
    pub to: Term,
}

/// How much one rule ran.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// How often it was tried.
    pub attempts: u64,
    /// Its time, less that of the rules which ran inside it.
    pub time: Duration,
}

/// What the rules did, in order.
#[derive(Debug, Default)]
pub struct Trace {
    /// Every solution of a derivation rule. The facts that one used come before it.
    pub derivations: Vec<Derivation>,
    /// Every attempt without a solution.
    pub failures: Vec<Failure>,
    /// Every application of a rewrite.
    pub rewrites: Vec<Rewritten>,
    /// The effort of each rule, by [`RuleId::index`].
    pub efforts: Vec<Effort>,
    /// Lists of supports: each link names the one before it, counted from 1.
    links: Vec<(u32, Support)>,
    running: Vec<Attempt>,
}

#[derive(Debug)]
struct Attempt {
    rule: RuleId,
    goal: Option<Goal>,
    furthest: (usize, Frame),
    consulted: Vec<Fact>,
    began: Instant,
    inner_time: Duration,
}

impl Trace {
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
}

fn data(types: impl Iterator<Item = Type>, cells: impl Iterator<Item = Cell>) -> Vec<Datum> {
    types.zip(cells).map(|(ty, cell)| Datum::new(ty, cell)).collect()
}

impl Analysis<'_, '_> {
    /// Starts to record what the rules do. The answers stay the same.
    pub fn start_trace(&mut self) {
        self.trace =
            Some(Box::new(Trace { efforts: vec![Effort::default(); self.rules.rules().len()], ..Trace::default() }));
    }

    /// Stops recording, and returns the record.
    pub fn take_trace(&mut self) -> Trace {
        self.trace.take().map(|trace| *trace).unwrap_or_default()
    }

    fn fact(&self, goal: Goal, row: Row) -> Fact {
        let relation = &self.rules[goal.relation];
        let cells = goal.given[..relation.given].iter().chain(&row.cells).copied();
        let columns = data(relation.columns.iter().map(|column| column.1), cells);
        Fact { relation: goal.relation, columns, assumptions: self.assumptions.members(row.assumed).to_vec() }
    }

    #[inline]
    pub(super) fn trace_begin(&mut self, rule: RuleId, goal: Option<&Goal>) {
        if let Some(trace) = &mut self.trace {
            let (furthest, began) = ((0, Frame::new(&[])), Instant::now());
            trace.running.push(Attempt {
                rule,
                goal: goal.copied(),
                furthest,
                consulted: Vec::new(),
                began,
                inner_time: Duration::ZERO,
            });
        }
    }

    /// Records the outcome of the running rule, whose solutions are the frames from `first` on.
    #[inline]
    pub(super) fn trace_end(&mut self, first: usize) {
        if let Some(mut trace) = self.trace.take() {
            self.record_outcome(&mut trace, first);
            self.trace = Some(trace);
        }
    }

    #[cold]
    fn record_outcome(&self, trace: &mut Trace, first: usize) {
        let Some(attempt) = trace.running.pop() else { return };
        let (rule, solutions) = (&self.rules[attempt.rule], &self.tables.frames[first..]);
        let effort = &mut trace.efforts[attempt.rule.index()];
        effort.attempts += 1;
        effort.time += attempt.began.elapsed().saturating_sub(attempt.inner_time);
        let bindings = |frame: &Frame, count: usize| {
            let variables = rule.variables[..count].iter();
            data(variables.clone().map(|variable| variable.ty), variables.map(|variable| frame[variable.register]))
        };
        if let Some(goal) = attempt.goal {
            for frame in solutions {
                let mut supports = trace.supports(frame.support);
                supports.extend(attempt.consulted.iter().cloned().map(Support::Consulted));
                let (fact, bindings) =
                    (self.fact(goal, frame.row(&rule.results)), bindings(frame, rule.variables.len()));
                trace.derivations.push(Derivation { rule: attempt.rule, fact, bindings, supports });
            }
            if solutions.is_empty() {
                let (step, frame) = attempt.furthest;
                let premise = rule.plan.premise_starts.iter().rposition(|start| start.step <= step);
                let bound = premise.map_or(0, |premise| rule.plan.premise_starts[premise].variables);
                let mut given = self.fact(goal, Row::default()).columns;
                given.truncate(self.rules[goal.relation].given);
                trace.failures.push(Failure {
                    rule: attempt.rule,
                    given,
                    assuming: goal.assuming,
                    premise,
                    bindings: bindings(&frame, bound),
                });
            }
        }
        if let Some(outer) = trace.running.last_mut() {
            outer.inner_time += attempt.began.elapsed();
        }
    }

    #[cold]
    pub(super) fn trace_step(&mut self, plan: &Plan, step: usize, frame: &Frame) {
        let attempt = self.trace.as_mut().and_then(|trace| trace.running.last_mut());
        if let Some(attempt) = attempt.filter(|attempt| !plan.premise_starts.is_empty() && step >= attempt.furthest.0) {
            attempt.furthest = (step, *frame);
        }
    }

    #[cold]
    pub(super) fn trace_fact(&mut self, previous: u32, goal: Goal, row: Row) -> u32 {
        let support = Support::Fact(self.fact(goal, row));
        self.trace.as_mut().map_or(0, |trace| trace.link(previous, support))
    }

    #[cold]
    pub(super) fn trace_base(&mut self, step: &Step, frame: &Frame) -> u32 {
        let (Step::Base { builtin, given, out }, Some(trace)) = (step, &mut self.trace) else { return frame.support };
        let types = builtin.given.iter().chain(builtin.finds).map(|column| column.1);
        let cells = given.iter().copied().chain(*out..).take(types.clone().count()).map(|register| frame[register]);
        trace.link(frame.support, Support::Base(builtin, data(types, cells)))
    }

    #[inline]
    pub(super) fn trace_consulted(&mut self, goal: Goal, rows: &[Row]) {
        if self.trace.is_some() {
            let facts: Vec<_> = rows.iter().map(|&row| self.fact(goal, row)).collect();
            if let Some(attempt) = self.trace.as_mut().and_then(|trace| trace.running.last_mut()) {
                attempt.consulted.extend(facts);
            }
        }
    }

    #[inline]
    pub(crate) fn trace_rewrite(&mut self, rule: RuleId, from: Term, to: Term) {
        if let Some(trace) = &mut self.trace {
            trace.rewrites.push(Rewritten { rule, from, to });
        }
    }
}
