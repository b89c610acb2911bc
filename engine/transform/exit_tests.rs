//! Replaces the tests of exits: by invariant ones, or by a counter against its limit.

use super::editor::{Counter, Editor};
use super::edits::{Operand, Operation, Place, Use};
use super::reuse::Demand;
use crate::engine::Term;
use crate::engine::builtins::Column;
use crate::engine::int::Sign;
use crate::engine::ir::{Block, Loop, Op, Predicate, Type, Value};
use crate::engine::operator::Operator;
use crate::engine::terms::Head;

impl Editor<'_, '_> {
    /// Whether the branch of `exit` stays in the loop when its test is true.
    pub(super) fn stays_if_true(&self, id: Loop, exit: Block) -> bool {
        self.flow.contains(id, self.function.successors(exit)[0])
    }

    /// Makes `exit` stay in the loop exactly if the invariant `stays` holds.
    pub(super) fn set_test(&mut self, id: Loop, exit: Block, demand: &Demand, stays: Term) -> Option<()> {
        let (user, value) = self.branch(exit)?;
        let test = if self.stays_if_true(id, exit) { stays } else { self.analysis.negated(stays) };
        (self.analysis.width(test) == 1).then_some(())?;
        let new = self.expand(demand, test, self.before_loop(id)?)?;
        self.change(Use::Operand { user, value }, new);
        Some(())
    }

    /// The exits of the loop that are in no inner loop, and test one of its traced values.
    pub(super) fn varying_exits(&self, id: Loop) -> Vec<(Block, Value)> {
        let own = self.flow.exiting(id).iter().filter(|&&exit| self.flow.loop_of(exit) == Some(id));
        let is_varying = |&test: &Value| self.is_traced(test) && self.is_in(id, test);
        let tests = |exit: Block| self.listing.mentions[self.function.terminator(exit).index()].iter();
        let varying = own.filter(|&&exit| tests(exit).any(is_varying));
        varying.filter_map(|&exit| Some((exit, self.branch(exit)?.1))).collect()
    }

    pub(super) fn hoist_tests(&mut self) {
        for id in self.loops() {
            for (exit, test) in self.varying_exits(id) {
                let Some([stays, budget, _]) = self.facts(self.questions.invariant_test, &[id.0, exit.0]).pop() else {
                    continue;
                };
                let scope = self.analysis.at_end_of(exit);
                let demand = self.demand(scope, test, self.number(budget).unwrap_or(0));
                match self.set_test(id, exit, &demand, Term(stays)) {
                    Some(()) => self.did(id, Some(test), "is tested once, before the loop"),
                    None => self.missed(id, Some(test), "is invariant, but not safe and cheap to test before the loop"),
                }
            }
        }
    }

    pub(super) fn replace_tests(&mut self) {
        for id in self.loops() {
            for (exit, test) in self.varying_exits(id) {
                self.replace_test(id, exit, test);
            }
        }
    }

    pub(super) fn remove_maxima(&mut self) {
        for id in self.loops() {
            for (exit, test) in self.varying_exits(id) {
                if self.attempt(|this| this.remove_max(id, exit, test)).is_some() {
                    self.did(id, Some(test), "no longer needs a maximum");
                }
            }
        }
    }

    /// Whether a test of the nest, or a count that `lsr` may have put in one, has a maximum in it.
    pub(super) fn may_test_maximum(&mut self) -> bool {
        self.loops().filter(|&id| self.counts(id)).collect::<Vec<_>>().into_iter().any(|id| {
            self.varying_exits(id).into_iter().any(|(exit, test)| {
                let terms = [self.term(test), self.ask(self.questions.fails_in, &[id.0, exit.0])];
                let mut is_found = false;
                for term in terms.into_iter().flatten() {
                    self.analysis.walk(term, |part| {
                        is_found |= matches!(self.analysis.terms.head(part), Head::Apply(Operator::Max(_)));
                        !is_found
                    });
                }
                is_found
            })
        })
    }

    fn remove_max(&mut self, id: Loop, exit: Block, test: Value) -> Option<()> {
        let [sign, counter, limit] = self.facts(self.questions.test_without_max, &[id.0, exit.0]).pop()?;
        let definition = self.function.definition(test);
        let is_only_for_test = |&operand: &Value| !self.is_in(id, operand) && self.users(operand) == [test];
        definition.operands.iter().any(is_only_for_test).then_some(())?;
        let (scope, place) = (self.analysis.at_end_of(exit), Place::Before(self.function.terminator(exit)));
        let demand = self.demand(scope, test, 0);
        let operands = [self.expand(&demand, Term(counter), place)?, self.expand(&demand, Term(limit), place)?];
        self.compare_at_exit(id, exit, Predicate::Less(Sign::from_cell(sign)), operands)
    }

    /// Whether anything but `test` keeps the counter alive.
    fn has_other_use(&self, counter: Counter, test: Value) -> bool {
        let is_other = |&user: &Value| {
            let only_feeds_test = self.is_removable(user) && self.users(user) == [test];
            ![counter.phi, counter.next, test].contains(&user) && !only_feeds_test
        };
        self.users(counter.phi).iter().chain(self.users(counter.next)).any(is_other)
    }

    fn replace_test(&mut self, id: Loop, exit: Block, test: Value) -> Option<()> {
        self.counts(id).then_some(())?;
        let Some([to_free, in_place, _]) = self.facts(self.questions.test_budgets, &[id.0, exit.0]).pop() else {
            self.missed(id, Some(test), "is not replaced by `!=`, since its exit has no count");
            return None;
        };
        let (to_free, in_place) = (self.number(to_free)?, self.number(in_place)?);
        let scope = self.analysis.at_end_of(exit);
        let mut demand = self.demand(scope, test, 0);
        let is_tested = |counter: &Counter| demand.defined.contains(&counter.phi);
        let mut counters: Vec<_> =
            self.counters(id).into_iter().map(|it| (!self.has_other_use(it, test), !is_tested(&it), it)).collect();
        // A counter that lives anyway is best, and of those the one that is tested now.
        counters.sort_by_key(|&(is_idle, is_other, _)| (is_idle, is_other));
        let frees_one = counters.iter().any(|&(is_idle, is_other, _)| is_idle && !is_other);
        let definition = self.function.definition(test);
        for (is_idle, is_other, counter) in counters {
            let is_direct = definition.operands.iter().any(|it| [counter.phi, counter.next].contains(it));
            if is_direct && matches!(definition.op, Op::Compare(Predicate::Eq | Predicate::Ne)) {
                return None;
            }
            if is_other && (is_idle || !frees_one) {
                continue;
            }
            demand.budget = if is_other || !is_direct { to_free } else { in_place };
            demand.may_weaken = true;
            if self.attempt(|this| this.test_counter(exit, counter, &demand)).is_some() {
                self.did(id, Some(test), "is replaced by `!=` on a counter");
                return Some(());
            }
        }
        self.missed(id, Some(test), "is not replaced by `!=`, since no counter has a limit that is safe and cheap");
        None
    }

    fn test_counter(&mut self, exit: Block, counter: Counter, demand: &Demand) -> Option<()> {
        let (id, place) = (counter.id, Place::Before(self.function.terminator(exit)));
        let tested = if self.is_available(counter.next, place) { counter.next } else { counter.phi };
        (!matches!(self.function.definition(tested).ty, Type::Pointer { plain: false, .. })).then_some(())?;
        let term = self.term(tested)?;
        let limit: Term = self.ask(self.questions.equality_test, &[id.0, exit.0, term.0])?;
        self.rely_on(demand, tested)?;
        let limit = self.expand_like(demand, tested, limit, self.before_loop(id)?)?;
        self.compare_at_exit(id, exit, Predicate::Ne, [Operand::Old(tested), limit])
    }

    /// Makes `exit` stay in the loop while the operands stand in this relation.
    pub(super) fn compare_at_exit(
        &mut self,
        id: Loop,
        exit: Block,
        stays: Predicate,
        operands: [Operand; 2],
    ) -> Option<()> {
        let (user, value) = self.branch(exit)?;
        let predicate = if self.stays_if_true(id, exit) { stays } else { stays.negated() };
        let new = self.add(Place::Before(user), Operation::Compare(predicate), &operands);
        self.change(Use::Operand { user, value }, new);
        Some(())
    }
}
