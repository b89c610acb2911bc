//! Base facts that the rules of transformations need.

use crate::engine::Analysis;
use crate::engine::int::{Int, Sign};
use crate::engine::ir::{Binary, Block, Effects, Intrinsic, Kind, Loop, Op, Predicate, Real, Type, Value};
use crate::engine::prover::{Number, NumberId, Scope};
use crate::engine::terms::Term;

/// An exit is compared with so many before it, and so many after it.
const MAX_RIVALS: usize = 6;

/// A floating-point phi that starts at a whole number, and to which each round adds another.
pub(crate) struct RealCounter {
    pub start: i128,
    pub step: i128,
    pub next: Value,
}

/// A comparison of such a phi, or of its next value, with a whole number.
pub(crate) struct RealTest {
    pub value: Value,
    pub is_of_next: bool,
    pub predicate: Predicate,
    pub limit: i128,
}

impl Analysis<'_, '_> {
    /// Whether leaving the instruction out changes nothing but its result.
    pub(crate) fn is_without_effect(&self, value: Value) -> bool {
        let is_last = self.function.block_of(value).is_some_and(|block| self.function.terminator(block) == value);
        let reads = Effects::READS_ARGUMENTS | Effects::READS_HIDDEN | Effects::READS_OTHER;
        match self.function.definition(value).op {
            Op::Jump | Op::Branch | Op::Switch => true,
            _ if is_last => false,
            Op::Load(access) => access.simple,
            Op::Call(call) => match call.intrinsic {
                Some(intrinsic) => !matches!(
                    intrinsic,
                    Intrinsic::Guard | Intrinsic::Lifetime | Intrinsic::Fill | Intrinsic::Decrement
                ),
                None => reads.contains(call.effects) || call.effects == Effects::SYNCHRONISES,
            },
            Op::Opaque => false,
            _ => matches!(self.function.kind(value), Kind::Phi | Kind::Pure | Kind::Division),
        }
    }

    /// The one value with which a header phi enters its loop, and the one that it takes over every backedge.
    pub(crate) fn start_and_next(&self, id: Loop, phi: Value) -> Option<(Value, Value)> {
        let only = |blocks: &[Block]| {
            let mut inputs = blocks.iter().map(|&block| self.function.incoming(phi, block));
            inputs.next()?.filter(|&first| inputs.all(|other| other == Some(first)))
        };
        only(self.flow.entries(id)).zip(only(self.flow.latches(id)))
    }

    /// The whole number that a floating-point literal is. Negative zero is none.
    fn whole_real(&self, value: Value) -> Option<i128> {
        let definition = self.function.definition(value);
        let real = match (definition.op, definition.ty) {
            (Op::Constant(bits), Type::Float) => f32::from_bits(bits as u32).into(),
            (Op::Constant(bits), Type::Double) => f64::from_bits(bits as u64),
            _ => return None,
        };
        Some(real as i64)
            .filter(|&whole| (whole as f64).to_bits() == real.to_bits() && whole.unsigned_abs() < 1 << 60)
            .map(i128::from)
    }

    pub(crate) fn real_counter(&self, id: Loop, phi: Value) -> Option<RealCounter> {
        let (start, next) = self.start_and_next(id, phi)?;
        let definition = self.function.definition(next);
        let step = match (definition.op, definition.operands) {
            (Op::Real(Real::Add), &[own, step] | &[step, own]) if own == phi => self.whole_real(step)?,
            (Op::Real(Real::Sub), &[own, step]) if own == phi => -self.whole_real(step)?,
            _ => return None,
        };
        Some(RealCounter { start: self.whole_real(start)?, step, next })
    }

    pub(crate) fn real_test(&self, exit: Block, phi: Value, next: Value) -> Option<RealTest> {
        let branch = self.function.definition(self.function.terminator(exit));
        let (Op::Branch, &[value]) = (branch.op, branch.operands) else { return None };
        let test = self.function.definition(value);
        let (Op::Real(Real::Compare(outcomes)), &[tested, limit]) = (test.op, test.operands) else { return None };
        let predicate = match outcomes & 7 {
            1 => Predicate::Eq,
            2 => Predicate::Greater(Sign::Signed),
            3 => Predicate::AtLeast(Sign::Signed),
            4 => Predicate::Less(Sign::Signed),
            5 => Predicate::AtMost(Sign::Signed),
            6 => Predicate::Ne,
            _ => return None,
        };
        let limit = self.whole_real(limit).filter(|_| tested == phi || tested == next)?;
        Some(RealTest { value, is_of_next: tested == next, predicate, limit })
    }

    fn exact_magnitude(&mut self, real: Value) -> NumberId {
        let is_single = self.function.definition(real).ty == Type::Float;
        self.whole_number(1 << if is_single { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS })
    }

    fn whole_test(&mut self, id: Loop, exit: Block, phi: Value) -> Option<(Term, NumberId)> {
        let counter = self.real_counter(id, phi)?;
        let test = self.real_test(exit, phi, counter.next)?;
        let first = counter.start + if test.is_of_next { counter.step } else { 0 };
        let [first, step, limit] = [first, counter.step, test.limit].map(|it| self.constant(Int::new(it as u128, 64)));
        let tested = self.recurrence(id, first, step)?;
        let holds = self.compare(test.predicate, tested, limit)?;
        let stays = if self.flow.contains(id, self.function.successors(exit)[0]) { holds } else { self.negated(holds) };
        Some((stays, self.whole_number(test.limit)))
    }

    fn true_result(&mut self, value: Value, of_left: Sign, of_right: Sign) -> Option<Number> {
        let definition = self.function.definition(value);
        let (Op::Binary(operation), &[left, right]) = (definition.op, definition.operands) else { return None };
        let (left, right) = (self.term(left)?, self.term(right)?);
        let bits = self.terms.width(left).min(100);
        let (left, right) = (self.int(of_left, left), self.int(of_right, right));
        match (operation, right.as_constant()) {
            (Binary::Add, _) => Number::sum(0, &[(1, &left), (1, &right)]),
            (Binary::Sub, _) => Number::sum(0, &[(1, &left), (-1, &right)]),
            (Binary::Mul, Some(factor)) => Number::sum(0, &[(factor, &left)]),
            (Binary::Mul, None) => Number::sum(0, &[(left.as_constant()?, &right)]),
            (Binary::Shl, Some(amount)) if (0..bits.into()).contains(&amount) => {
                Number::sum(0, &[(1 << amount, &left)])
            }
            _ => None,
        }
    }
}

builtins! { this;
    /// The moments just after the instruction has given a result that is not poison.
    function Analysis "where-computed"(value: Value) -> (scope: Scope) { Some(this.where_computed(value)) }

    /// The terminator of the first block goes to the second exactly when the condition holds.
    relation Analysis "goes-to"(from: Block, to: Block) -> (condition: Term) { this.goes_to(from, |successor| successor == to) }

    /// The block ends in a jump to the other, and every instruction of it passes control on.
    test Exact "falls-to"(from: Block, to: Block) {
        this.function.successors(from) == [to] && this.function.instructions(from).all(|value| this.conduct.passes_on(value))
    }

    /// The block has a successor outside the loop.
    test Exact "leaves-loop"(id: Loop, block: Block) { this.function.successors(block).iter().any(|&to| !this.flow.contains(id, to)) }

    /// A few other exiting blocks of the loop: those just before this one, and the last ones.
    relation Exact "rival-exit"(id: Loop, exit: Block) -> (other: Block) {
        let exits = this.flow.exiting(id);
        let (before, after) = exits.split_at(exits.partition_point(|&it| this.flow.preorder(it) < this.flow.preorder(exit)));
        let [before, after] = [before, after].map(|run| &run[run.len().saturating_sub(MAX_RIVALS)..]);
        before.iter().chain(after).copied().filter(move |&other| other != exit)
    }

    /// The value depends only on constants too, and is this in the round that `fails-when-run` finds.
    relation Analysis "value-when-run"(id: Loop, exit: Block, value: Value) -> (last: Term) {
        this.run_to_exit(id, exit, Some(value))?.1.map(|last| this.constant(last))
    }

    /// Throughout a visit of the loop, the address may access only one object.
    test Analysis "one-object"(id: Loop, address: Value) {
        this.function.block_of(this.memory.object_of(address)?).is_none_or(|block| !this.flow.contains(id, block))
    }

    /// The value is the integer, read under the sign, in a floating-point type that holds all whole numbers up to the
    /// magnitude.
    relation Analysis "converts"(value: Value) -> (sign: Sign, integer: Value, magnitude: NumberId) {
        let definition = this.function.definition(value);
        let (Op::Real(Real::FromInt(sign)), &[integer]) = (definition.op, definition.operands) else { return None };
        Some((sign, integer, this.exact_magnitude(value)))
    }

    /// No instruction of the loop writes memory, or may fail to pass control on.
    test Exact "without-effects"(id: Loop) {
        this.flow.blocks(id).iter().flat_map(|&block| this.function.instructions(block)).all(|value| this.is_without_effect(value))
    }

    /// The instruction is an `add`, a `sub`, a `mul` or a `shl`.
    test Exact "may-wrap"(value: Value) {
        matches!(this.function.definition(value).op, Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl))
    }

    /// The instruction is a division or a remainder.
    test Exact "is-division"(value: Value) { this.function.kind(value) == Kind::Division }

    /// The value is a field of the result of a call.
    relation Exact "field-of"(value: Value) -> (whole: Value) {
        let definition = this.function.definition(value);
        definition.operands.first().copied().filter(|_| matches!(definition.op, Op::Field(_)))
    }

    /// What an `add`, a `sub`, or a `mul` or `shl` by a constant, would give in unbounded integers, with its operands
    /// read under these signs.
    function Analysis "true-result"(value: Value, left: Sign, right: Sign) -> (result: NumberId) {
        this.true_result(value, left, right).map(|result| this.numbers.intern(result))
    }

    /// What an `add` or a `sub` adds to the phi, if its other operand is read under the sign.
    function Analysis "gain-as-read"(sum: Value, phi: Value, sign: Sign) -> (gain: NumberId) {
        let definition = this.function.definition(sum);
        let (factor, other) = match (definition.op, definition.operands) {
            (Op::Binary(Binary::Add), &[own, other] | &[other, own]) if own == phi => (1, other),
            (Op::Binary(Binary::Sub), &[own, other]) if own == phi => (-1, other),
            _ => return None,
        };
        let other = this.term(other)?;
        Number::sum(0, &[(factor, &this.int(sign, other))]).map(|gain| this.numbers.intern(gain))
    }

    /// The floating-point phi starts at a whole number and each round adds another. Its type holds all whole numbers
    /// up to the magnitude.
    relation Analysis "real-counter"(id: Loop, phi: Value) -> (start: NumberId, step: NumberId, magnitude: NumberId) {
        let counter = this.real_counter(id, phi)?;
        Some((this.whole_number(counter.start), this.whole_number(counter.step), this.exact_magnitude(phi)))
    }

    /// The exit compares such a phi with the limit. Until the phi is first rounded, it stays while the condition holds.
    relation Analysis "whole-test-of"(id: Loop, exit: Block, phi: Value) -> (condition: Term, limit: NumberId) { this.whole_test(id, exit, phi) }
}
