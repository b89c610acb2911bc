//! What the Language Reference says that each instruction computes.

use crate::engine::Analysis;
use crate::engine::int::{Int, Sign, Width};
use crate::engine::ir::{Binary, Definition, Flags, Intrinsic, Op, Size, Type, Value};
use crate::engine::operator::Operator;
use crate::engine::terms::{Linear, Operands, Term};

impl Analysis<'_, '_> {
    fn operand_terms(&mut self, operands: &[Value]) -> Option<Operands> {
        operands.iter().map(|&operand| self.term(operand)).collect()
    }

    pub(super) fn is_plain(&self, value: Value) -> bool {
        !matches!(self.function.definition(value).ty, Type::Pointer { plain: false, .. })
    }

    /// The term of an instruction, from those of its operands.
    pub(super) fn translate(&mut self, definition: &Definition, width: Width) -> Option<Term> {
        let operands = definition.operands;
        match definition.op {
            Op::Constant(bits) => Some(self.constant(Int::new(bits, width))),
            Op::Binary(operation) => self.binary(operation, definition.flags, operands),
            Op::Compare(predicate) => self.comparison(predicate, operands),
            Op::Extend(sign) => self.term(operands[0]).map(|operand| self.resize(sign, operand, width)),
            Op::IntToPointer if matches!(definition.ty, Type::Pointer { plain: false, .. }) => None,
            Op::Trunc | Op::PointerToInt | Op::IntToPointer if self.is_plain(operands[0]) => {
                self.term(operands[0]).map(|operand| self.resize(Sign::Unsigned, operand, width))
            }
            Op::Copy => self.term(operands[0]),
            Op::Select => self.operand_terms(operands).and_then(|terms| self.apply(Operator::Select, &terms)),
            Op::Offset(scales) => {
                let mut address = Linear::zero(width);
                let base = self.term(operands[0]).filter(|&base| self.terms.width(base) == width)?;
                address.add(&self.terms, base, 1);
                self.add_offsets(&mut address, scales, &operands[1..])?;
                Some(self.sum(&address))
            }
            Op::Field(field) => match *self.function.definition(operands[0]) {
                Definition { op: Op::Call(call), operands, .. } => match (call.intrinsic?, field) {
                    (Intrinsic::WithOverflow(operation, _), 0) => self.binary(operation, Flags::empty(), operands),
                    (Intrinsic::WithOverflow(operation, sign), 1) => self.overflows(operation, sign, operands),
                    _ => None,
                },
                _ => None,
            },
            Op::Call(call) => match call.intrinsic {
                Some(intrinsic) => self.intrinsic(intrinsic, operands, width),
                None => self.term(*operands.get(call.returned? as usize)?),
            },
            _ => None,
        }
    }

    pub(crate) fn add_offsets(&mut self, address: &mut Linear, scales: &[Size], indexes: &[Value]) -> Option<()> {
        for (scale, &index) in scales.iter().zip(indexes) {
            let mut index = match self.function.constant(index) {
                Some(constant) if !scale.scalable => {
                    address.add_constant((constant.signed() as u128).wrapping_mul(scale.bytes.into()));
                    continue;
                }
                _ => self.term(index).map(|index| self.resize(Sign::Signed, index, address.width))?,
            };
            if scale.scalable {
                let vscale = self.vscale(address.width);
                index = self.apply(Operator::Mul, &[index, vscale])?;
            }
            address.add(&self.terms, index, scale.bytes.into());
        }
        Some(())
    }

    pub(super) fn binary(&mut self, operation: Binary, flags: Flags, operands: &[Value]) -> Option<Term> {
        let &[left, right] = operands else { return None };
        let (left, right) = (self.term(left)?, self.term(right)?);
        let width = Some(self.terms.width(left)).filter(|&width| width == self.terms.width(right))?;
        Some(match operation.operator() {
            None => self.plus_times(left, -1, right),
            Some(Operator::Add) => self.plus_times(left, 1, right),
            Some(Operator::Or) if flags.contains(Flags::DISJOINT) => self.plus_times(left, 1, right),
            Some(operator) => self.make(operator, width, &[left, right]),
        })
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value], width: Width) -> Option<Term> {
        let (operator, count) = match intrinsic {
            Intrinsic::Min(sign) => (Operator::Min(sign), 2),
            Intrinsic::Max(sign) => (Operator::Max(sign), 2),
            Intrinsic::Ctlz => (Operator::Ctlz, 1),
            Intrinsic::Cttz => (Operator::Cttz, 1),
            Intrinsic::Ctpop => (Operator::Ctpop, 1),
            Intrinsic::VScale => return Some(self.vscale(width)),
            Intrinsic::Identity => return self.term(*operands.first()?),
            Intrinsic::Decrement => return self.binary(Binary::Sub, Flags::empty(), operands),
            Intrinsic::Abs => {
                let operand = self.term(*operands.first()?)?;
                let negative = self.plus_times(operand, -2, operand);
                return self.apply(Operator::Max(Sign::Signed), &[operand, negative]);
            }
            Intrinsic::Saturating(operation, sign) => return self.saturating(operation, sign, operands),
            _ => return None,
        };
        self.operand_terms(operands.get(..count)?).and_then(|terms| self.apply(operator, &terms))
    }

    /// Clamps one operand, so that the plain operation cannot overflow.
    fn saturating(&mut self, operation: Binary, sign: Sign, operands: &[Value]) -> Option<Term> {
        let &[left, right] = &self.operand_terms(operands)?[..] else { return None };
        let width = Some(self.terms.width(left)).filter(|&width| width == self.terms.width(right))?;
        let direction = if operation == Binary::Add { 1 } else { -1 };
        let range = *self.terms.range(right);
        let negative = sign == Sign::Signed && !range.is_non_negative();
        if negative && range.highest(sign).signed() > 0 {
            return None;
        }
        let rises = (direction == 1) != negative;
        let edge = self.constant(if rises { Int::largest(sign, width) } else { Int::smallest(sign, width) });
        let last_safe = self.plus_times(edge, -direction, right);
        let clamped =
            self.make(if rises { Operator::Min(sign) } else { Operator::Max(sign) }, width, &[left, last_safe]);
        Some(self.plus_times(clamped, direction, right))
    }
}
