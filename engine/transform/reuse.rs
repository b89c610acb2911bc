//! When a value of the function may be given a new use.
//!
//! A value equals its term only where it is not poison. So it must be known to be defined wherever the new use matters,
//! or be made so by dropping flags.

use rustc_hash::FxHashSet;

use super::editor::Editor;
use super::edits::{Operand, Place, Use, Weakened};
use crate::engine::Scope;
use crate::engine::ir::{Binary, Flags, Intrinsic, Loop, Op, Type, Value, poison_sources};
use crate::engine::prover::Guard;

/// The values that a walk over definitions may visit.
const MAX_WALK: usize = 64;

/// The moments at which the result of new code matters, and what it may cost.
#[derive(Clone)]
pub(super) struct Demand {
    pub scope: Scope,
    /// Values that are not poison at those moments.
    pub defined: FxHashSet<Value>,
    /// The value that is being replaced.
    pub avoid: Option<Value>,
    /// A loop none of whose values may be used.
    pub outside: Option<Loop>,
    /// Whether flags may be dropped.
    pub may_weaken: bool,
    pub budget: i128,
}

impl Editor<'_, '_> {
    /// For code that matters at the moments of `scope` when `value` is not poison.
    pub(super) fn demand(&mut self, scope: Scope, value: Value, budget: i128) -> Demand {
        let (mut defined, mut pending) = (FxHashSet::default(), vec![value]);
        while let Some(next) = pending.pop().filter(|_| defined.len() < MAX_WALK) {
            if defined.insert(next) {
                pending.extend(poison_sources(self.function.definition(next)));
                pending.extend(self.comes_from(next));
                // A long chain of equal values leads straight to its start.
                if let Some(&Operand::Old(equal)) = self.edits.replaced.get(&next) {
                    pending.push(equal);
                }
            }
        }
        let scope = self.analysis.narrowed(scope, Guard::Defined(value));
        Demand { scope, defined, avoid: Some(value), outside: None, may_weaken: false, budget }
    }

    /// For code that matters whenever control is at `place`.
    pub(super) fn demand_anywhere(&mut self, place: Place, budget: i128) -> Demand {
        let scope = self.scope_at(place);
        Demand { scope, defined: FxHashSet::default(), avoid: None, outside: None, may_weaken: false, budget }
    }

    /// The start of a counter, or the only input of a phi.
    fn comes_from(&self, phi: Value) -> Option<Value> {
        let definition = self.function.definition(phi);
        match (definition.op, definition.operands) {
            (Op::Phi(_), &[only]) => Some(only),
            _ => self.counter(phi).map(|counter| counter.start),
        }
    }

    /// `pointer`, and those that it is an offset from. All may access the same objects.
    pub(super) fn ancestors(&self, pointer: Value) -> impl Iterator<Item = Value> {
        let parent = |&value: &Value| match self.function.definition(value) {
            definition if matches!(definition.op, Op::Offset(_) | Op::Copy) => definition.operands.first().copied(),
            _ => self.comes_from(value),
        };
        std::iter::successors(Some(pointer), parent).take(MAX_WALK)
    }

    pub(super) fn is_defined(&mut self, demand: &Demand, value: Value) -> bool {
        demand.defined.contains(&value)
            || self.analysis.conduct.is_never_undefined(value)
            || self.analysis.within_budget(None, |analysis| analysis.is_defined(demand.scope, value)).0
    }

    /// Whether a use at `place` is valid, and keeps no further value alive past its loop.
    pub(super) fn is_at_hand(&self, demand: &Demand, value: Value, place: Place) -> bool {
        let is_left = |id: Loop| self.loops_at(place).all(|around| around != id);
        demand.avoid != Some(value)
            && !self.edits.replaced.contains_key(&value)
            && self.is_available(value, place)
            && demand.outside.is_none_or(|id| !self.is_in(id, value))
            && self.function.block_of(value).is_none_or(|block| self.function.terminator(block) != value)
            && self.loop_of(value).is_none_or(|id| !is_left(id) || self.escapes(id, value))
    }

    /// Makes sure that `value` equals its term wherever that is demanded.
    pub(super) fn rely_on(&mut self, demand: &Demand, value: Value) -> Option<()> {
        (!self.analysis.conduct.may_be_undef(value)).then_some(())?;
        self.attempt(|this| {
            let (mut seen, mut pending) = (FxHashSet::default(), vec![(value, None)]);
            while let Some((next, cycle)) = pending.pop() {
                // Inside a cycle, the results of earlier rounds count too, of which a scope says nothing.
                let is_latest = cycle.is_none_or(|id| !this.is_in(id, next));
                let is_sound = if is_latest {
                    this.is_defined(demand, next)
                } else {
                    this.analysis.conduct.is_never_undefined(next)
                };
                if is_sound {
                    continue;
                }
                if seen.insert(next) {
                    (seen.len() <= MAX_WALK).then_some(())?;
                    let cycle = this.counter(next).map(|counter| counter.id).or(cycle.filter(|_| !is_latest));
                    pending.extend(this.weaken(demand, next)?.into_iter().map(|operand| (operand, cycle)));
                }
            }
            this.edits.pinned.insert(value);
            Some(())
        })
    }

    /// Makes `value` poison only if one of the returned operands is.
    fn weaken(&mut self, demand: &Demand, value: Value) -> Option<Vec<Value>> {
        let definition = self.function.definition(value);
        let is_total = match definition.op {
            Op::Binary(Binary::Shl | Binary::Shr(_)) => {
                let amount = self.function.constant(definition.operands[1])?;
                matches!(definition.ty, Type::Int(bits) if amount.unsigned() < bits.into())
            }
            // Without the flag, an `or` is no longer the sum that its term says.
            Op::Binary(_) => !definition.flags.contains(Flags::DISJOINT),
            Op::Compare(_) | Op::Extend(_) | Op::Trunc | Op::PointerToInt | Op::Offset(_) => true,
            Op::Call(call) => matches!(call.intrinsic, Some(Intrinsic::Min(_) | Intrinsic::Max(_))),
            Op::Phi(_) => self.comes_from(value).is_some(),
            _ => false,
        };
        let is_instruction = self.function.block_of(value).is_some();
        (is_total && is_instruction && definition.promises.is_none() && !self.edits.replaced.contains_key(&value))
            .then_some(())?;
        if !definition.flags.is_empty() {
            (demand.may_weaken && !matches!(definition.op, Op::Call(_))).then_some(())?;
        }
        if demand.may_weaken {
            let is_changed =
                |&operand: &Value| self.edits.uses.contains_key(&Use::Operand { user: value, value: operand });
            (!definition.operands.iter().any(is_changed)).then_some(())?;
            let how = if definition.flags.is_empty() { Weakened::HadNone } else { Weakened::LosesFlags };
            self.edits.weakened.insert(value, how);
        }
        self.edits.pinned.insert(value);
        Some(self.counter(value).map_or(definition.operands.to_vec(), |counter| vec![counter.start, counter.next]))
    }
}
