//! Folds the values and branches of loops, merges counters, and adds flags.

use super::editor::Editor;
use super::edits::{Jump, Operand, Operation, Place};
use crate::engine::Term;
use crate::engine::builtins::Column;
use crate::engine::int::Sign;
use crate::engine::ir::{Binary, Block, Flags, Kind, Loop, Op, Type, Value};
use crate::engine::terms::Head;

impl Editor<'_, '_> {
    pub(super) fn simplify(&mut self) {
        for (id, value) in self.traced() {
            if self.may_be_replaced(value) {
                self.simplify_value(id, value).or_else(|| self.make_unsigned(id, value));
            }
        }
        for &block in self.loops().next().map_or(&[][..], |outermost| self.flow.blocks(outermost)) {
            self.fold_branch(block);
        }
    }

    pub(super) fn reuse_values(&mut self) {
        for (id, value) in self.traced() {
            if self.may_be_replaced(value) {
                let options = self.term(value).filter(|&own| self.is_reusable(value, own)).map(|own| (0, own));
                self.take_cheapest(id, value, Vec::from_iter(options));
            }
        }
    }

    /// What only a branch tests is decided with that branch.
    fn may_be_replaced(&self, value: Value) -> bool {
        let end = self.function.block_of(value).map(|block| self.function.terminator(block));
        let is_for_branch =
            |&user: &Value| Some(user) == end && matches!(self.function.definition(user).op, Op::Branch);
        !self.users(value).iter().all(is_for_branch) && self.function.definition(value).ty.width().is_some()
    }

    /// Whether something other than `value` may have its `term`.
    fn has_twin(&self, value: Value, term: Term) -> bool {
        matches!(self.analysis.terms.head(term), Head::Leaf(_) | Head::Constant)
            || self.by_term.get(&term).is_none_or(|values| values[..] != [value])
    }

    fn is_reusable(&mut self, value: Value, term: Term) -> bool {
        self.has_twin(value, term) && self.holds(self.questions.reusable, &[value.0])
    }

    fn simplify_value(&mut self, id: Loop, value: Value) -> Option<()> {
        let own = self.term(value)?;
        // An address has no simpler form but another value.
        (matches!(self.function.definition(value).ty, Type::Int(_)) || self.has_twin(value, own)).then_some(())?;
        let facts = self.facts(self.questions.replacement, &[value.0]);
        let mut options: Vec<_> = facts.iter().filter_map(|it| Some((self.number(it[1])?, Term(it[0])))).collect();
        options.extend(self.is_reusable(value, own).then_some((0, own)));
        self.take_cheapest(id, value, options)
    }

    /// Replaces `value` by one of some terms, each with what its code may cost. A constant is best.
    fn take_cheapest(&mut self, id: Loop, value: Value, mut options: Vec<(i128, Term)>) -> Option<()> {
        if self.function.kind(value) == Kind::Phi && self.function.definition(value).operands.len() == 1 {
            // Such a phi costs nothing, and LLVM's loop passes would put it back.
            options.retain(|option| self.analysis.as_constant(option.1).is_some());
        }
        options.sort_by_key(|&(budget, term)| (self.analysis.as_constant(term).is_none(), budget));
        let (new, term) = options
            .into_iter()
            .find_map(|(budget, term)| self.recompute(value, term, budget, false).zip(Some(term)))?;
        let is_constant = matches!(new, Operand::Int(_));
        // The prover sees through an extension wherever the rules do.
        let is_extension = matches!(self.function.definition(value).op, Op::Extend(_));
        self.has_news |= is_constant || (!is_extension && self.term(value) != Some(term));
        let text = if is_constant { "is a constant" } else { "has a simpler form" };
        self.did(id, Some(value), text);
        Some(())
    }

    /// Replaces `value` by code for `term`.
    fn recompute(&mut self, value: Value, term: Term, budget: i128, may_weaken: bool) -> Option<Operand> {
        let place = self.place_of(value).filter(|_| self.is_removable(value))?;
        let scope = self.scope_at(place);
        let mut demand = self.demand(scope, value, budget);
        demand.may_weaken = may_weaken;
        self.attempt(|this| {
            let new = this.expand_like(&demand, value, term, place)?;
            this.replace(value, new).map(|()| new)
        })
    }

    fn make_unsigned(&mut self, id: Loop, value: Value) -> Option<()> {
        let definition = self.function.definition(value);
        let operation = match definition.op {
            Op::Binary(Binary::Div(Sign::Signed)) => Binary::Div(Sign::Unsigned),
            Op::Binary(Binary::Rem(Sign::Signed)) => Binary::Rem(Sign::Unsigned),
            _ => return None,
        };
        self.holds(self.questions.sign_is_idle, &[value.0]).then_some(())?;
        let operands = [0, 1].map(|index| self.operand(definition.operands[index]));
        let new = self.add_flagged(
            Place::Before(value),
            Operation::Binary(operation),
            definition.ty,
            definition.flags,
            &operands,
        );
        self.has_news = true;
        self.replace(value, new).map(|()| self.did(id, Some(value), "divides without sign"))
    }

    fn fold_branch(&mut self, block: Block) -> Option<()> {
        let id = self.flow.loop_of(block)?;
        let tested = &self.listing.mentions[self.function.terminator(block).index()];
        tested.iter().all(|&test| self.is_traced(test) || !self.is_in(id, test)).then_some(())?;
        let terminator = self.function.definition(self.function.terminator(block));
        let (Op::Branch, &[first, second]) = (terminator.op, self.function.successors(block)) else { return None };
        let mut sides = [(first, second), (second, first)];
        // If neither edge is ever taken, the one that leaves is the better one to keep.
        sides.sort_by_key(|side| !self.flow.contains(id, side.0));
        let (_, to) =
            sides.into_iter().find(|side| self.holds(self.questions.never_takes, &[id.0, block.0, side.0.0]))?;
        self.edits.jumps.insert(block, Jump { to, like: block });
        self.did(id, Some(terminator.operands[0]), "always sends its branch the same way");
        Some(())
    }

    /// Computes a counter from another. Narrow and late ones go first, so that wide and early ones remain.
    pub(super) fn merge_counters(&mut self) {
        for id in self.loops() {
            let mut phis: Vec<Value> = self.function.phis(self.flow.header(id)).collect();
            phis.retain(|&phi| self.is_traced(phi));
            phis.sort_by_key(|&phi| (self.function.definition(phi).ty.width(), std::cmp::Reverse(phi)));
            for phi in phis {
                if let Some((term, budget)) = self.term(phi).zip(self.ask_number(self.questions.merge_budget, &[phi.0]))
                    && self.recompute(phi, term, budget, true).is_some()
                {
                    self.did(id, Some(phi), "is merged with another counter");
                }
            }
        }
    }

    pub(super) fn add_flags(&mut self) {
        for (id, value) in self.traced() {
            let definition = self.function.definition(value);
            let (Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl), Type::Int(2..)) =
                (definition.op, definition.ty)
            else {
                continue;
            };
            let mut flags = definition.flags;
            for (sign, flag) in [(Sign::Unsigned, Flags::NUW), (Sign::Signed, Flags::NSW)] {
                if !flags.contains(flag) && self.holds(self.questions.deserves_flag, &[value.0, sign.to_cell()]) {
                    flags |= flag;
                }
            }
            if flags != definition.flags {
                self.edits.flags.insert(value, flags);
                self.did(id, Some(value), "is marked as not wrapping");
            }
        }
    }
}
