//! What the flags of an instruction say when its result is not poison.

use super::number::Number;
use super::scope::Scope;
use crate::engine::Analysis;
use crate::engine::int::{Int, Sign};
use crate::engine::ir::{Binary, Flags, Intrinsic, Kind, Op, Value};
use crate::engine::lower::promised_range;
use crate::engine::range::Range;
use crate::engine::terms::Term;

fn promises_no_wrap(flags: Flags, sign: Sign) -> bool {
    flags.intersects(Flags::DISJOINT | if sign == Sign::Signed { Flags::NSW } else { Flags::NUW })
}

impl Analysis<'_, '_> {
    /// The number that `value`, read under `sign`, equals unless it is poison.
    pub(crate) fn equation(&mut self, value: Value, sign: Sign) -> Option<Number> {
        let definition = self.function.definition(value);
        if let Op::Offset(scales) = definition.op {
            // An address is unsigned. `nuw` reads the indexes as unsigned too, and `nusw` as signed.
            let index_sign = Sign::BOTH
                .into_iter()
                .find(|&reading| sign == Sign::Unsigned && promises_no_wrap(definition.flags, reading))?;
            let base = self.term(definition.operands[0])?;
            let (mut total, width) = (self.int(sign, base), self.terms.width(base));
            for (scale, &index) in scales.iter().zip(&definition.operands[1..]) {
                let index = self.term(index).filter(|_| {
                    !scale.scalable && Int::new(scale.bytes.into(), width).signed() == scale.bytes.into()
                })?;
                let index = self.resize(Sign::Signed, index, width);
                total.add(scale.bytes.into(), &self.int(index_sign, index))?;
            }
            return Some(total);
        }
        if !promises_no_wrap(definition.flags, sign) && !matches!(definition.op, Op::Copy) {
            return None;
        }
        let (left, right) = (self.term(*definition.operands.first()?)?, self.term(*definition.operands.last()?)?);
        let (left, right) = (self.int(sign, left), self.int(sign, right));
        match definition.op {
            Op::Binary(Binary::Add | Binary::Or) => Number::sum(0, &[(1, &left), (1, &right)]),
            Op::Binary(Binary::Sub) => Number::sum(0, &[(1, &left), (-1, &right)]),
            Op::Binary(Binary::Mul) => match right.as_constant() {
                Some(factor) => Number::sum(0, &[(factor, &left)]),
                None => Number::sum(0, &[(left.as_constant()?, &right)]),
            },
            Op::Binary(Binary::Shl) => {
                Number::sum(0, &[(1 << right.as_constant().filter(|shift| (0..127).contains(shift))?, &left)])
            }
            Op::Trunc | Op::Copy => Some(left),
            _ => None,
        }
    }

    /// The factors of a product that is poison if it wraps under `sign`.
    pub(crate) fn exact_factors(&mut self, value: Value, sign: Sign) -> Option<[Term; 2]> {
        let definition = self.function.definition(value);
        let (Op::Binary(Binary::Mul), &[left, right]) = (definition.op, definition.operands) else { return None };
        promises_no_wrap(definition.flags, sign).then(|| Some([self.term(left)?, self.term(right)?]))?
    }

    /// Narrows the range of `term` by the flags and attributes of the instructions that compute or use it.
    #[inline]
    pub(super) fn narrow_by_flags(&mut self, scope: Scope, term: Term, range: &mut Range) {
        for origin in self.origins(term) {
            // A phi has no flags.
            if self.function.kind(origin) == Kind::Phi {
                continue;
            }
            let narrower = range.intersect(&self.range_unless_poison(scope, origin, term));
            if narrower != *range && self.is_defined(scope, origin) {
                *range = narrower;
            }
        }
        if self.shifts_by(term).into_iter().any(|shift| self.is_defined(scope, shift)) {
            *range = range.intersect(&Range::unsigned(0, u128::from(range.width()) - 1, range.width()));
        }
    }

    #[inline(never)]
    fn range_unless_poison(&mut self, scope: Scope, origin: Value, term: Term) -> Range {
        let (definition, width) = (self.function.definition(origin), self.terms.width(term));
        let non_negative = Range::within(Sign::Signed, Some(0), None, width);
        if definition.flags.contains(Flags::NON_NEGATIVE) {
            return non_negative;
        }
        if definition.flags.contains(Flags::EXACT) {
            return Range::full(width)
                .aligned(self.exact_divisor(origin).map_or(0, |(divisor, _)| divisor.trailing_zeros()));
        }
        let mut range = promised_range(definition.promises, width);
        match definition.op {
            Op::Call(call) if definition.flags.contains(Flags::EDGE_IS_POISON) => {
                let is_abs = call.intrinsic == Some(Intrinsic::Abs);
                range.intersect(&if is_abs { non_negative } else { Range::unsigned(0, u128::from(width) - 1, width) })
            }
            Op::Binary(_) | Op::Offset(_) | Op::Trunc => {
                for sign in Sign::BOTH {
                    let (low, high) = if let Some(number) = self.equation(origin, sign) {
                        self.interval(scope, &number)
                    } else if let Some([left, right]) = self.exact_factors(origin, sign) {
                        self.range(scope, left).product_bounds(sign, &self.range(scope, right)).unzip()
                    } else {
                        continue;
                    };
                    range = range.intersect(&Range::within(sign, low, high, width));
                }
                range
            }
            _ => range,
        }
    }

    /// The constant that an `exact` division or shift divides by, and how it reads its dividend.
    pub(super) fn exact_divisor(&self, value: Value) -> Option<(u128, Sign)> {
        let definition = self.function.definition(value);
        let by =
            self.function.constant(*definition.operands.get(1)?).filter(|_| definition.flags.contains(Flags::EXACT))?;
        match definition.op {
            Op::Binary(Binary::Div(sign)) => Some((by.read(sign).filter(|&by| by != 0)?.unsigned_abs(), sign)),
            Op::Binary(Binary::Shr(sign)) => Some((1u128.checked_shl(by.unsigned().try_into().ok()?)?, sign)),
            _ => None,
        }
    }
}
