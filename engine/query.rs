//! Questions about loops and values, which the rules answer.

use super::Analysis;
use super::builtins::Column;
use super::int::{Int, Sign, Width};
use super::ir::{Block, Loop, Value};
use super::prover::{Guard, NumberId, Scope};
use super::range::Range;
use super::rules::RelationId;
use super::rules::plan::Cell;
use super::terms::{Head, Term};

/// How a condition changes over the rounds of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Monotonicity {
    /// Once true, it stays true.
    StaysTrue,
    /// Once false, it stays false.
    StaysFalse,
}

impl Analysis<'_, '_> {
    /// A count, which may name only what is fixed when the loop is entered.
    pub(crate) fn count(&mut self, id: Loop, hook: Option<RelationId>, given: &[Cell]) -> Option<Term> {
        self.within_budget(Some(id), |this| this.ask(hook, given)).0.filter(|&count| self.is_invariant(id, count))
    }

    pub(crate) fn natural(&mut self, id: Loop, hook: Option<RelationId>, given: &[Cell]) -> Option<u128> {
        let number: NumberId = self.within_budget(Some(id), |this| this.ask(hook, given)).0?;
        self.numbers[number].as_constant().map(|value| value.max(0) as u128)
    }

    pub(crate) fn is_fact(&mut self, hook: Option<RelationId>, given: &[Cell]) -> bool {
        self.within_budget(None, |this| !this.facts(hook, given, false).is_empty()).0
    }

    /// The number of backedges that a visit takes before it leaves.
    pub fn exact_count(&mut self, id: Loop) -> Option<Term> {
        self.count(id, self.rules.hooks.exact_count, &[id.0])
    }

    /// A number of backedges that no visit exceeds.
    pub fn symbolic_max(&mut self, id: Loop) -> Option<Term> {
        self.count(id, self.rules.hooks.symbolic_max, &[id.0])
    }

    /// A constant number of backedges that no visit exceeds.
    pub fn constant_max(&mut self, id: Loop) -> Option<u128> {
        self.natural(id, self.rules.hooks.constant_max, &[id.0])
    }

    /// The number of backedges that no visit exceeds, and that a visit which leaves by `exit` takes.
    pub fn exit_count(&mut self, id: Loop, exit: Block) -> Option<Term> {
        self.count(id, self.rules.hooks.exit_count, &[id.0, exit.0])
    }

    /// The value of `term` at the moments of `scope` in the last round of a visit that leaves, over what is fixed on
    /// entry.
    pub fn exit_value(&mut self, id: Loop, scope: Scope, term: Term) -> Option<Term> {
        self.count(id, self.rules.hooks.exit_value, &[id.0, scope.0, term.0])
    }

    /// A term that equals `term` in `scope`, with extensions moved inside recurrences and decided choices made.
    pub fn simplified(&mut self, scope: Scope, term: Term) -> Term {
        let simpler = self.within_budget(None, |this| this.ask(this.rules.hooks.simplified, &[scope.0, term.0])).0;
        simpler.filter(|&simpler| self.terms.width(simpler) == self.terms.width(term)).unwrap_or(term)
    }

    /// The start and the step of `term`, if it is a recurrence of the loop. The step may be one too.
    pub fn start_and_step(&mut self, id: Loop, term: Term) -> Option<(Term, Term)> {
        self.as_recurrence(id, term).map(|found| (found.start, found.step))
    }

    /// Whether `start + round * step` is the value of `term` in `scope`, with all three read under `sign`.
    pub fn has_no_wrap(&mut self, id: Loop, scope: Scope, sign: Sign, term: Term) -> bool {
        self.is_fact(self.rules.hooks.no_wrap, &[id.0, scope.0, sign.to_cell(), term.0])
    }

    /// The moments just after an instruction has given a result that is not poison.
    pub fn where_computed(&mut self, value: Value) -> Scope {
        let scope = self.in_block(self.function.block_of(value).unwrap_or(Block(0)));
        self.narrowed(scope, Guard::Defined(value))
    }

    /// Whether `condition` holds at every moment of `scope`, going by cases where that helps.
    pub fn is_known(&mut self, scope: Scope, condition: Term) -> bool {
        let scope = self.exhaustive(scope);
        self.within_budget(None, |this| this.proves(scope, condition)).0
    }

    /// Whether `condition` holds whenever control is in `block`.
    pub fn is_known_at(&mut self, block: Block, condition: Term) -> bool {
        let scope = self.in_block(block);
        self.is_known(scope, condition)
    }

    /// Whether `condition` holds in the first round of every visit.
    pub fn is_known_on_entry(&mut self, id: Loop, condition: Term) -> bool {
        let scope = self.on_entry(id);
        self.in_first_round(id, condition).is_some_and(|first| self.is_known(scope, first))
    }

    /// Whether `condition` holds whenever a backedge is taken.
    pub fn is_known_on_backedge(&mut self, id: Loop, condition: Term) -> bool {
        let flow = self.flow;
        flow.latches(id).iter().all(|&latch| {
            let scope = self.on_edge(latch, flow.header(id));
            self.is_known(scope, condition)
        })
    }

    /// Whether `condition` holds at the start of every round: directly, or by induction.
    pub fn is_known_in_every_round(&mut self, id: Loop, condition: Term) -> bool {
        // The counter of an inner loop has no value in the header, where the question is asked.
        let mut is_available = true;
        let finished = self.walk(condition, |part| {
            is_available &= !matches!(self.terms.head(part), Head::Round(counted, _) if counted != id)
                || self.is_invariant(id, part);
            is_available
        });
        if !(is_available && finished) {
            return false;
        }
        self.is_known_at(self.flow.header(id), condition)
            || self.is_fact(self.rules.hooks.by_induction, &[id.0, condition.0])
    }

    /// How `condition` changes from one moment of `scope` to a later one in the same visit.
    pub fn monotonicity(&mut self, id: Loop, scope: Scope, condition: Term) -> Option<Monotonicity> {
        let lasting = self
            .within_budget(Some(id), |this| this.ask(this.rules.hooks.monotonic, &[id.0, scope.0, condition.0]))
            .0?;
        self.terms
            .value(lasting)
            .map(|truth| if truth.is_zero() { Monotonicity::StaysFalse } else { Monotonicity::StaysTrue })
    }

    /// The number of bits of `term`.
    pub fn width(&self, term: Term) -> Width {
        self.terms.width(term)
    }

    /// The value of `term`, if it is a constant.
    pub fn as_constant(&self, term: Term) -> Option<Int> {
        self.terms.value(term)
    }

    /// The values that `term` may have anywhere.
    pub fn range_everywhere(&self, term: Term) -> Range {
        *self.terms.range(term)
    }

    /// Every node of the e-graph, with the normal form of its class and its operands.
    pub fn all_nodes(&self) -> Vec<(Term, Term, Vec<Term>)> {
        let nodes = (0..self.terms.len() as u32).map(Term);
        nodes.map(|node| (node, self.terms[node].normal, self.terms.operands(node).to_vec())).collect()
    }
}
