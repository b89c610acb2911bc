//! Gives closed forms to the values that are used after a loop, and removes the loops that are then idle.

use rustc_hash::FxHashSet;

use super::editor::Editor;
use super::edits::{Jump, Place, Use};
use crate::engine::Term;
use crate::engine::ir::{Block, Kind, Loop, Op, Value};

/// The users that are followed to see whether a loop needs a value.
const MAX_FOLLOWED: usize = 64;

impl Editor<'_, '_> {
    /// Outer loops go first, since a closed form for a whole nest is the better one.
    pub(super) fn replace_exit_values(&mut self) {
        for id in self.flow.loops() {
            let escaping: Vec<Value> = self.instructions(id).filter(|&value| self.escapes(id, value)).collect();
            let budgets =
                if escaping.is_empty() { None } else { self.facts(self.questions.exit_budgets, &[id.0]).pop() };
            let Some([Some(to_delete), Some(to_free), Some(beside)]) = budgets.map(|it| it.map(|it| self.number(it)))
            else {
                continue;
            };
            let all = |this: &mut Self| escaping.iter().try_for_each(|&value| this.close(id, value, to_delete));
            if self.holds(self.questions.idle_loop, &[id.0]) && self.attempt(all).is_some() {
                continue;
            }
            for &value in &escaping {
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
        let mut uses = Vec::new();
        for &user in self.users(value).iter().filter(|&&user| !self.is_in(id, user)) {
            let definition = self.function.definition(user);
            let Op::Phi(sources) = definition.op else {
                uses.push(Use::Operand { user, value });
                continue;
            };
            let inputs = sources.iter().zip(definition.operands);
            let inputs = inputs.filter(|input| *input.1 == value && self.flow.is_reachable(*input.0));
            uses.extend(inputs.map(|input| Use::Incoming { phi: user, from: *input.0 }));
        }
        let (term, count) = (self.term(value)?, uses.len());
        uses.retain(|&one| self.attempt(|this| this.close_use(id, value, term, one, budget)).is_none());
        if uses.len() < count {
            self.did(id, Some(value), "is replaced by its closed form after the loop");
        }
        uses.is_empty().then_some(())
    }

    fn close_use(&mut self, id: Loop, value: Value, term: Term, one: Use, budget: i128) -> Option<()> {
        let (place, exit, sole) = match one {
            _ if self.edits.uses.contains_key(&one) => return Some(()),
            Use::Incoming { phi, .. } if self.edits.replaced.contains_key(&phi) => return Some(()),
            Use::Operand { user, .. } => {
                (Some(Place::Before(user)), self.exit_above(id, self.function.block_of(user)?), None)
            }
            Use::Incoming { phi, from } => {
                let to = self.function.block_of(phi)?;
                let exit = if self.flow.contains(id, from) { Some(from) } else { self.exit_above(id, from) };
                match self.flow.predecessors(to) {
                    [_] => (Some(self.top_of(to)), exit, Some(phi)),
                    _ => (self.on_edge(from, to), exit, None),
                }
            }
        };
        let place = place?;
        let scope = self.scope_at(place);
        let mut demand = self.demand(scope, value, budget);
        demand.avoid = sole.or(demand.avoid);
        let by_exit =
            exit.map(|exit| self.facts(self.questions.value_at_exit, &[id.0, exit.0, demand.scope.0, term.0]));
        let by_count = self.facts(self.questions.final_value, &[id.0, demand.scope.0, term.0]);
        let mut forms: Vec<Term> = by_exit.into_iter().flatten().chain(by_count).map(|it| Term(it[0])).collect();
        forms.retain(|&form| self.analysis.is_invariant(id, form));
        forms.sort_by_key(|&form| self.analysis.terms[form].height);
        // Neither the value nor a twin of it in the loop is a closed form.
        demand.outside = Some(id);
        let new = forms.into_iter().find_map(|form| self.expand_like(&demand, value, form, place))?;
        match sole {
            Some(phi) => self.replace(phi, new),
            None => Some(self.change(one, new)),
        }
    }

    /// The exiting block by which the loop was last left whenever control is in `block`.
    fn exit_above(&self, id: Loop, block: Block) -> Option<Block> {
        if let &[only] = self.flow.exiting(id) {
            return Some(only);
        }
        let above = std::iter::successors(Some(block), |&below| self.flow.immediate_dominator(below));
        let first = above.take_while(|&above| !self.flow.contains(id, above)).last()?;
        let &[exit] = self.flow.predecessors(first) else { return None };
        Some(exit)
    }

    pub(super) fn remove_idle_loops(&mut self) {
        let mut changed: Option<Loop> = None;
        for id in self.flow.loops() {
            if changed.is_some_and(|outer| self.flow.encloses(outer, id)) {
                continue;
            }
            if !self.holds(self.questions.idle_loop, &[id.0]) {
                self.missed(id, None, "stays, since it has effects or is not known to end");
            } else if let Some(used) = self.instructions(id).find(|&value| self.escapes(id, value)) {
                self.missed(id, Some(used), "is used after the loop, which therefore stays");
            } else if self.skip(id).or_else(|| self.attempt(|this| this.predicate(id))).is_some() {
                changed = Some(id);
            } else {
                self.missed(id, None, "stays, since it decides which exit is taken");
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

    /// Decides before the loop which exit it takes, and takes that in the first round.
    fn predicate(&mut self, id: Loop) -> Option<()> {
        let (&last, earlier) = self.flow.exiting(id).split_last()?;
        for &exit in earlier {
            let [stays, budget, _] = self.facts(self.questions.predicated_test, &[id.0, exit.0]).pop()?;
            // The counts of later exits may name values that are poison here, so nothing is taken to be defined.
            let before = self.before_loop(id)?;
            let demand = self.demand_anywhere(before, self.number(budget)?);
            self.set_test(id, exit, &demand, Term(stays))?;
        }
        self.facts(self.questions.predicated_test, &[id.0, last.0]).pop()?;
        self.branch(last)?;
        let to = *self.function.successors(last).iter().find(|&&to| !self.flow.contains(id, to))?;
        self.edits.jumps.insert(last, Jump { to, like: last });
        self.did(id, None, "has its exits predicated, and ends in its first round");
        Some(())
    }
}
