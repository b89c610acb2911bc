//! Gives closed forms to the values that are used after a loop, and removes the loops that are then idle.

use rustc_hash::FxHashSet;

use super::editor::Editor;
use super::edits::{Jump, Use};
use crate::engine::Term;
use crate::engine::ir::{Block, Kind, Loop, Value};

/// The users that are followed to see whether a loop needs a value.
const MAX_FOLLOWED: usize = 64;

/// Whether a value of the loop may be used after `exit`, given the exit before each use if that is known.
fn is_used(exit: Block, used_exits: &[Option<Block>]) -> bool {
    used_exits.iter().any(|used| used.is_none_or(|used| used == exit))
}

impl Editor<'_, '_> {
    /// Outer loops go first, since a closed form for a whole nest is the better one.
    pub(super) fn replace_exit_values(&mut self) {
        for id in self.loops() {
            let escaping: Vec<Value> = self.instructions(id).filter(|&value| self.escapes(id, value)).collect();
            if !escaping.iter().any(|&value| self.is_traced(value)) {
                continue;
            }
            let budgets = self.facts(self.questions.exit_budgets, &[id.0]).pop();
            let Some([Some(to_delete), Some(to_free), Some(beside)]) = budgets.map(|it| it.map(|it| self.number(it)))
            else {
                continue;
            };
            let all = |this: &mut Self| escaping.iter().try_for_each(|&value| this.close(id, value, to_delete));
            let are_traced = escaping.iter().all(|&value| self.is_traced(value));
            if are_traced && self.holds(self.questions.idle_loop, &[id.0]) && self.attempt(all).is_some() {
                continue;
            }
            for &value in &escaping {
                if !self.is_traced(value) {
                    continue;
                }
                let budget = if self.is_needed_inside(id, value) { beside } else { to_free };
                if self.close(id, value, budget).is_none() {
                    self.missed(
                        id,
                        Some(value),
                        "is used after the loop, and has no closed form that is safe and cheap",
                    );
                }
            }
        }
    }

    /// Whether an effect inside the loop depends on `value`.
    fn is_needed_inside(&self, id: Loop, value: Value) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![value]);
        while let Some(next) = pending.pop() {
            if seen.len() == MAX_FOLLOWED || !(self.is_removable(next) || self.function.kind(next) == Kind::Control) {
                return true;
            }
            pending.extend(self.users(next).iter().filter(|&&user| self.is_in(id, user) && seen.insert(user)));
        }
        false
    }

    /// Changes the uses of `value` outside the loop, and succeeds if none is left.
    fn close(&mut self, id: Loop, value: Value, budget: i128) -> Option<()> {
        let mut uses = self.uses(value, |user| !self.is_in(id, user));
        let (term, count) = (self.term(value)?, uses.len());
        uses.retain(|&one| self.attempt(|this| this.close_use(id, value, term, one, budget)).is_none());
        if uses.len() < count {
            self.did(id, Some(value), "is replaced by its closed form after the loop");
        }
        uses.is_empty().then_some(())
    }

    fn close_use(&mut self, id: Loop, value: Value, term: Term, one: Use, budget: i128) -> Option<()> {
        if self.is_changed(one) {
            return Some(());
        }
        let (site, exit) = (self.site(id, one)?, self.exit_before(id, one));
        let place = site.place;
        let scope = self.scope_at(place);
        let mut demand = self.demand(scope, value, budget);
        demand.avoid = site.whole_phi.or(demand.avoid);
        let by_exit =
            exit.map(|exit| self.facts(self.questions.value_at_exit, &[id.0, exit.0, demand.scope.0, value.0]));
        let by_count = self.facts(self.questions.final_value, &[id.0, demand.scope.0, term.0]);
        let mut forms: Vec<Term> = by_exit.into_iter().flatten().chain(by_count).map(|it| Term(it[0])).collect();
        forms.retain(|&form| self.analysis.is_invariant(id, form));
        forms.sort_by_key(|&form| self.analysis.terms[form].height);
        // Neither the value nor a twin of it in the loop is a closed form.
        demand.outside = Some(id);
        let new = forms.into_iter().find_map(|form| self.expand_like(&demand, value, form, place))?;
        self.set(site, new)
    }

    /// The exiting block by which the loop was last left whenever a use outside it is made.
    fn exit_before(&self, id: Loop, one: Use) -> Option<Block> {
        let block = match one {
            Use::Operand { user, .. } => self.function.block_of(user)?,
            Use::Incoming { from, .. } if self.flow.contains(id, from) => return Some(from),
            Use::Incoming { from, .. } => from,
        };
        if let &[only] = self.flow.exiting(id) {
            return Some(only);
        }
        let above = std::iter::successors(Some(block), |&below| self.flow.immediate_dominator(below));
        let first = above.take_while(|&above| !self.flow.contains(id, above)).last()?;
        let &[exit] = self.flow.predecessors(first) else { return None };
        Some(exit)
    }

    /// For each use of a value of the loop outside it, the exit that comes before, if that is known.
    fn used_exits(&self, id: Loop) -> impl Iterator<Item = Option<Block>> {
        let uses = self.instructions(id).flat_map(move |value| self.uses(value, |user| !self.is_in(id, user)));
        uses.map(move |one| self.exit_before(id, one))
    }

    pub(super) fn remove_idle_loops(&mut self) {
        let mut changed: Option<Loop> = None;
        for id in self.loops() {
            if changed.is_some_and(|outer| self.flow.encloses(outer, id)) {
                continue;
            }
            let first_exit = self.flow.exiting(id).first();
            if first_exit.is_some_and(|&exit| self.used_exits(id).any(|used| is_used(exit, &[used]))) {
                self.missed(id, None, "stays, for the values that it computes");
            } else if !self.holds(self.questions.idle_loop, &[id.0]) {
                self.missed(id, None, "stays, since it has effects or is not known to end");
            } else if (self.used_exits(id).next().is_none() && self.skip(id).is_some()) || self.predicate(id) {
                changed = Some(id);
            } else {
                self.missed(id, None, "stays, for the exit that it chooses");
            }
        }
    }

    /// Leaves from the header, if all exits come to the same.
    fn skip(&mut self, id: Loop) -> Option<()> {
        let (function, flow, header) = (self.function, self.flow, self.flow.header(id));
        let mut edges = flow.exiting(id).iter().flat_map(|&from| {
            function.successors(from).iter().filter(|&&to| !flow.contains(id, to)).map(move |&to| (from, to))
        });
        let (like, to) = edges.next()?;
        let is_alike = |from| function.phis(to).all(|phi| function.incoming(phi, from) == function.incoming(phi, like));
        edges.all(|edge| edge.1 == to && is_alike(edge.0)).then_some(())?;
        self.edits.jumps.insert(header, Jump { to, like });
        self.did(id, None, "is deleted");
        Some(())
    }

    /// Decides before the loop whether it leaves by each of its first exits, and if so leaves in the first round. That
    /// stops at an exit after which a value of the loop may be used.
    fn predicate(&mut self, id: Loop) -> bool {
        let used_exits: &Vec<_> = &self.used_exits(id).collect();
        let exits = self.flow.exiting(id).iter().copied();
        let unused = exits.take_while(|&exit| !is_used(exit, used_exits));
        unused.map_while(|exit| self.predicate_exit(id, exit)).count() > 0
    }

    fn predicate_exit(&mut self, id: Loop, exit: Block) -> Option<()> {
        let [stays, budget, _] = self.facts(self.questions.predicated_test, &[id.0, exit.0]).pop()?;
        let (_, test) = self.branch(exit)?;
        if self.flow.exiting(id).last() == Some(&exit) {
            let to = *self.function.successors(exit).iter().find(|&&to| !self.flow.contains(id, to))?;
            self.edits.jumps.insert(exit, Jump { to, like: exit });
            self.did(id, None, "ends in its first round");
            return Some(());
        }
        // The counts of later exits may name values that are poison here, so nothing is taken to be defined.
        let demand = self.demand_anywhere(self.before_loop(id)?, self.number(budget)?);
        self.set_test(id, exit, &demand, Term(stays))?;
        self.did(id, Some(test), "is predicated: it is decided before the loop");
        Some(())
    }
}
