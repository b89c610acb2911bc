//! Makes the chosen counters, and computes each need from them.
//!
//! A counter serves needs that did not depend on its start, so all integers are set up without poison. A pointer is
//! poison only if its root is, and then so were all the values that it serves.

use super::needs::Affine;
use super::{Candidate, Formula, Need, Source, ValueNeed};
use crate::engine::Term;
use crate::engine::int::{Int, Sign};
use crate::engine::ir::{Block, Loop, Op, Predicate, Type, Value};
use crate::engine::transform::editor::Editor;
use crate::engine::transform::edits::{Map, Operand, Operation};
use crate::engine::transform::reuse::Demand;

/// A counter that has been added.
#[derive(Clone, Copy)]
pub(super) struct Made {
    pub candidate: Candidate,
    pub start: Operand,
    pub phi: Operand,
    next: Operand,
}

impl Editor<'_, '_> {
    /// Whether the loop has just the chosen counters, and uses them as they are.
    pub(super) fn is_in_place(
        &mut self,
        id: Loop,
        needs: &[Need],
        candidates: &[Candidate],
        chosen: &[Formula],
    ) -> bool {
        let counters = self.counters(id);
        let terms: Vec<_> = counters.iter().map(|counter| self.term(counter.phi)).collect();
        needs.iter().zip(chosen).all(|(need, formula)| {
            let Source::Counter(at) = formula.source else { return false };
            let Some(position) = terms.iter().position(|&term| term == Some(candidates[at].term)) else { return false };
            let is_own = |value: &Value| [counters[position].phi, counters[position].next].contains(value);
            match need {
                Need::Value(need) => need.value == counters[position].phi,
                Need::Test { test, .. } => {
                    let test = self.function.definition(*test);
                    matches!(test.op, Op::Compare(Predicate::Eq | Predicate::Ne)) && test.operands.iter().any(is_own)
                }
            }
        })
    }

    /// Code before the loop for an integer, or for a pointer like `model`.
    fn set_up(&mut self, id: Loop, demand: &Demand, model: Option<Value>, term: Term) -> Option<Operand> {
        let before = self.before_loop(id)?;
        let Some(model) = model else { return self.expand(demand, term, before) };
        let mut demand = demand.clone();
        demand.defined.extend(self.root(model));
        self.expand_like(&demand, model, term, before)
    }

    pub(super) fn rewrite(
        &mut self,
        id: Loop,
        affine: &Affine,
        needs: &[Need],
        candidates: &[Candidate],
        chosen: &[Formula],
    ) -> Option<()> {
        let (before, end) = (self.before_loop(id)?, self.end_of_round(id)?);
        let [budget, _, _] = self.facts(self.questions.setup_budgets, &[id.0]).pop()?;
        let mut demand = self.demand_anywhere(before, self.number(budget)?);
        demand.may_weaken = true;
        let mut made = Map::<usize, Made>::default();
        // Tests are last among the needs, and go first here, since their counters must never be poison.
        for (need, formula) in needs.iter().zip(chosen).rev() {
            let Source::Counter(at) = formula.source else { continue };
            if made.contains_key(&at) {
                continue;
            }
            let candidate = candidates[at];
            let mut start = self.set_up(id, &demand, candidate.model, candidate.start)?;
            if let (Need::Test { .. }, Some(root)) = (need, candidate.root)
                && !self.is_defined(&demand, root)
            {
                start = self.add(before, Operation::Freeze, &[start]);
            }
            let step = self.set_up(id, &demand, None, candidate.step)?;
            let [phi, next] = self.add_counter(id, start, |this, phi| this.plus(end, phi, step));
            made.insert(at, Made { candidate, start, phi, next });
        }
        let mut results = Vec::new();
        for (need, formula) in needs.iter().zip(chosen) {
            match (need, formula.source) {
                (&Need::Value(need), source) => {
                    let ValueNeed { value, site, .. } = need;
                    let from = match source {
                        Source::Counter(at) if self.runs_before(end, site.place) => made[&at].next,
                        Source::Counter(at) => made[&at].phi,
                        Source::Chain(at) => results[at],
                    };
                    results.push(self.compute(id, &demand, need, from, formula)?);
                    self.set(site, results[results.len() - 1])?;
                    if let Source::Chain(_) = source {
                        self.did(id, Some(value), "is a link in a chain of increments");
                    }
                }
                (&Need::Test { exit, test }, Source::Counter(at)) => {
                    self.fold_test(id, exit, test, made[&at], formula.base?, demand.budget)?;
                }
                (Need::Test { .. }, Source::Chain(_)) => return None,
            }
        }
        if self.listing.has_debug_records {
            self.describe(id, affine, &Vec::from_iter(made.into_values()));
        }
        self.did(id, None, "has new counters, the cheapest for the target");
        Some(())
    }

    fn compute(
        &mut self,
        id: Loop,
        demand: &Demand,
        need: ValueNeed,
        from: Operand,
        formula: &Formula,
    ) -> Option<Operand> {
        let (width, place) = (formula.factor.width(), need.site.place);
        let is_from_pointer = !matches!(self.type_of(from), Type::Int(_));
        let model = need.root.map(|_| need.value).filter(|_| !is_from_pointer);
        let base = match formula.base {
            Some(base) => self.set_up(id, demand, model, base)?,
            None => Operand::Int(Int::new(0, width)),
        };
        let sum = if is_from_pointer {
            self.plus(place, from, base)
        } else {
            let index = self.resized(place, Sign::Unsigned, from, width);
            match model {
                Some(_) => {
                    let bytes = self.scaled(index, formula.factor, place);
                    self.plus(place, base, bytes)
                }
                None => self.combined(place, index, formula.factor, base),
            }
        };
        Some(self.plus(place, sum, Operand::Int(formula.offset)))
    }

    fn fold_test(
        &mut self,
        id: Loop,
        exit: Block,
        test: Value,
        counter: Made,
        rounds: Term,
        budget: i128,
    ) -> Option<()> {
        let (scope, before) = (self.analysis.at_end_of(exit), self.before_loop(id)?);
        let mut demand = self.demand(scope, test, budget);
        demand.may_weaken = true;
        let distance = self.distance(id, exit, counter.candidate.step, rounds)?;
        let limit = self.analysis.plus_times(counter.candidate.start, 1, distance);
        // A start with a frozen leaf need not equal what the limit is computed from, so the limit is then built on it.
        let is_start_defined = counter.candidate.model.is_none()
            && self.analysis.within_budget(None, |it| it.has_defined_leaves(demand.scope, counter.candidate.start)).0;
        let limit =
            if is_start_defined || (counter.candidate.model.is_none() && self.is_only_distance(counter, distance)) {
                self.expand(&demand, limit, before)?
            } else {
                let distance = self.expand(&demand, distance, before)?;
                self.plus(before, counter.start, distance)
            };
        let tested = if self.tests_after_step(id, exit) { counter.next } else { counter.phi };
        self.compare_at_exit(id, exit, Predicate::Ne, [tested, limit])?;
        self.did(id, Some(test), "is folded onto a new counter");
        Some(())
    }

    /// Whether the counter ends at zero. Its start is then the count, which is right whenever the test is made.
    fn is_only_distance(&mut self, counter: Made, distance: Term) -> bool {
        let limit = self.analysis.plus_times(counter.candidate.start, 1, distance);
        self.analysis.as_constant(limit).is_some_and(Int::is_zero)
    }
}
