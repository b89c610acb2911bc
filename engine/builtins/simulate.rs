//! Runs the test of a constant loop round by round.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::engine::Analysis;
use crate::engine::int::{Int, Sign};
use crate::engine::interpret::{Datum, scalar};
use crate::engine::ir::{Block, Definition, Flags, Loop, Op, Type, Value};
use crate::engine::terms::Term;

/// The instructions that one run may execute.
const MAX_STEPS: usize = 4096;
/// The values that the test may depend on.
const MAX_VALUES: usize = 48;

/// A number, or an offset into a global.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    bits: Int,
    global: Option<Value>,
}

/// The values that a test depends on, operands first, with what each is in the current round.
type Slice = IndexMap<Value, Option<Known>, FxBuildHasher>;

fn width(ty: Type) -> Option<u8> {
    match ty {
        Type::Float => Some(32),
        Type::Double => Some(64),
        _ => ty.width(),
    }
}

impl Analysis<'_, '_> {
    /// The first round in which the exit would be taken.
    pub(super) fn simulate(&mut self, id: Loop, exit: Block) -> Option<Term> {
        let (round, _) = self.run_to_exit(id, exit, None)?;
        Some(self.constant(Int::new(round as u128, 32)))
    }

    /// That round, and the number that `watched` is in it.
    pub(super) fn run_to_exit(
        &mut self,
        id: Loop,
        exit: Block,
        watched: Option<Value>,
    ) -> Option<(usize, Option<Int>)> {
        let (&[latch], terminator) = (self.flow.latches(id), self.function.definition(self.function.terminator(exit)))
        else {
            return None;
        };
        let tested = *terminator.operands.first().filter(|_| matches!(terminator.op, Op::Branch | Op::Switch))?;
        let (mut slice, mut phis) = (Slice::default(), SmallVec::<[(Value, Value); 4]>::new());
        self.add_to_slice(id, tested, &mut slice, &mut phis, 0)?;
        watched.into_iter().try_for_each(|value| self.add_to_slice(id, value, &mut slice, &mut phis, 0))?;
        for index in 0.. {
            let Some(&(phi, _)) = phis.get(index) else { break };
            phis[index].1 = self.function.incoming(phi, latch)?;
            self.add_to_slice(id, phis[index].1, &mut slice, &mut phis, 0)?;
        }
        let varying: SmallVec<[usize; 8]> = (0..slice.len()).filter(|&index| slice[index].is_none()).collect();
        for round in 0..MAX_STEPS / (varying.len() + phis.len()).max(1) {
            for &index in &varying {
                slice[index] = self.compute_known(self.function.definition(*slice.get_index(index)?.0), &slice);
            }
            let outcome = slice[&tested]?.bits;
            let taken = match terminator.op {
                Op::Branch => outcome.is_zero().into(),
                _ => terminator
                    .operands
                    .iter()
                    .skip(1)
                    .position(|&case| self.function.constant(case) == Some(outcome))
                    .map_or(0, |case| case + 1),
            };
            if !self.flow.contains(id, self.function.successors(exit)[taken]) {
                let known = watched.and_then(|value| slice[&value]).filter(|known| known.global.is_none());
                return Some((round, known.map(|known| known.bits)));
            }
            let next: SmallVec<[Option<Known>; 4]> = phis.iter().map(|(_, next)| slice[next]).collect();
            if phis.iter().zip(&next).all(|((phi, _), next)| slice[phi] == *next) {
                break;
            }
            phis.iter().zip(next).for_each(|((phi, _), next)| slice[phi] = next);
        }
        None
    }

    /// Adds `value` after its operands. Constants and header phis come with their first values.
    fn add_to_slice(
        &mut self,
        id: Loop,
        value: Value,
        slice: &mut Slice,
        phis: &mut SmallVec<[(Value, Value); 4]>,
        depth: usize,
    ) -> Option<()> {
        if slice.contains_key(&value) {
            return Some(());
        }
        let definition = self.function.definition(value);
        let width = width(definition.ty).filter(|_| slice.len() + depth < MAX_VALUES)?;
        let known = match definition.op {
            Op::Constant(bits) => Some(Known { bits: Int::new(bits, width), global: None }),
            Op::Global(global) if global.constant => Some(Known { bits: Int::new(0, width), global: Some(value) }),
            Op::Phi(_) if self.loop_headed_by(value) == Some(id) => {
                let (start, mut before) = (self.start_value(id, value)?, Slice::default());
                self.add_to_slice(id, start, &mut before, &mut SmallVec::new(), depth + 1)?;
                for index in 0..before.len() {
                    before[index] = before[index]
                        .or_else(|| self.compute_known(self.function.definition(*before.get_index(index)?.0), &before));
                }
                phis.push((value, value));
                Some(before[&start]?)
            }
            Op::Phi(&[_])
            | Op::Copy
            | Op::Binary(_)
            | Op::Compare(_)
            | Op::Extend(_)
            | Op::Trunc
            | Op::Select
            | Op::Offset(_)
            | Op::Real(_)
            | Op::Load(_)
            | Op::Call(_) => {
                (!matches!(definition.op, Op::Call(call) if call.intrinsic.is_none() || definition.operands.is_empty())).then_some(())?;
                definition
                    .operands
                    .iter()
                    .try_for_each(|&operand| self.add_to_slice(id, operand, slice, phis, depth + 1))?;
                None
            }
            _ => return None,
        };
        slice.insert(value, known);
        Some(())
    }

    /// The result of an instruction, unless it is poison or is not modelled.
    fn compute_known(&self, definition: &Definition, slice: &Slice) -> Option<Known> {
        if let (Op::Select, &[test, yes, no]) = (definition.op, definition.operands) {
            return slice[if slice[&test]?.bits.is_zero() { &no } else { &yes }];
        }
        let operands: SmallVec<[Known; 3]> =
            definition.operands.iter().map(|operand| slice[operand]).collect::<Option<_>>()?;
        let bits: SmallVec<[Int; 3]> = operands.iter().map(|operand| operand.bits).collect();
        let (flags, width, global) = (definition.flags, width(definition.ty)?, operands.first()?.global);
        let result = match definition.op {
            Op::Phi(_) | Op::Copy => return Some(operands[0]),
            Op::Offset(scales) if scales.iter().all(|scale| !scale.scalable) => {
                let offsets = scales
                    .iter()
                    .zip(&bits[1..])
                    .map(|(scale, index)| (index.signed() as u128).wrapping_mul(scale.bytes.into()));
                return Some(Known {
                    bits: Int::new(offsets.fold(bits[0].unsigned(), u128::wrapping_add), width),
                    global,
                });
            }
            Op::Load(access) if access.simple => {
                let offset = bits[0].unsigned().try_into().ok()?;
                Datum::Bits(Int::new(
                    self.function.source.read_constant(self.function, global?, offset, definition.ty)?,
                    width,
                ))
            }
            Op::Compare(predicate)
                if global == operands[1].global && (global.is_none() || self.are_inside(global?, &bits)) =>
            {
                scalar::compare(predicate, flags, bits[0], bits[1])
            }
            _ if operands.iter().any(|operand| operand.global.is_some()) || flags.contains(Flags::FAST_MATH) => {
                return None;
            }
            Op::Binary(operation) => scalar::binary(operation, flags, bits[0], bits[1]),
            Op::Extend(sign) => scalar::cast(sign, flags, bits[0], width),
            Op::Trunc => scalar::cast(Sign::Unsigned, flags, bits[0], width),
            Op::Real(operation) => scalar::real(operation, definition.ty, &bits),
            Op::Call(call) => scalar::intrinsic(call.intrinsic?, flags, &bits),
            _ => return None,
        };
        result.int().map(|bits| Known { bits, global: None })
    }

    /// Whether addresses at these offsets into a global are ordered as the offsets are.
    fn are_inside(&self, global: Value, offsets: &[Int]) -> bool {
        self.memory
            .object_size(global)
            .is_some_and(|size| offsets.iter().all(|offset| offset.unsigned() <= size.into()))
    }
}
