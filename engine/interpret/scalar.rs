//! Instructions that compute a result from their operands alone.

use super::Datum;
use crate::engine::int::{Int, Sign, Width, mask};
use crate::engine::ir::{Binary, Flags, Intrinsic, Predicate, Real, Type};
use crate::engine::operator::Operator;

fn unless(poison: bool, result: Int) -> Datum {
    if poison { Datum::Poison } else { Datum::Bits(result) }
}

fn is_negative(int: Int) -> bool {
    int.signed() < 0
}

/// The result of `binary` without flags.
pub fn wrapping(binary: Binary, a: Int, b: Int) -> Int {
    match binary.operator() {
        Some(operator) => operator.apply(a.width(), &[a, b]),
        None => Int::new(a.unsigned().wrapping_sub(b.unsigned()), a.width()),
    }
}

/// Whether the true result of `binary` differs from the wrapped one, all read under `sign`.
pub fn overflows(binary: Binary, sign: Sign, a: Int, b: Int) -> bool {
    let result = wrapping(binary, a, b);
    match (binary, sign) {
        (Binary::Add, Sign::Unsigned) => a.unsigned().checked_add(b.unsigned()) != Some(result.unsigned()),
        (Binary::Add, Sign::Signed) => a.signed().checked_add(b.signed()) != Some(result.signed()),
        (Binary::Sub, Sign::Unsigned) => a.unsigned() < b.unsigned(),
        (Binary::Sub, Sign::Signed) => a.signed().checked_sub(b.signed()) != Some(result.signed()),
        (Binary::Mul, Sign::Unsigned) => a.unsigned().checked_mul(b.unsigned()) != Some(result.unsigned()),
        (Binary::Mul, Sign::Signed) => a.signed().checked_mul(b.signed()) != Some(result.signed()),
        (Binary::Shl, _) => wrapping(Binary::Shr(sign), result, b) != a,
        _ => false,
    }
}

/// Whether `wraps` holds under a sign for which `flags` rule it out.
pub fn breaks_no_wrap(flags: Flags, wraps: impl Fn(Sign) -> bool) -> bool {
    (flags.contains(Flags::NUW) && wraps(Sign::Unsigned)) || (flags.contains(Flags::NSW) && wraps(Sign::Signed))
}

/// Whether a division or remainder may be undefined behaviour.
pub fn division_traps(sign: Sign, dividend: Datum, divisor: Datum) -> bool {
    divisor.int().is_none_or(|divisor| {
        let may_be_least = dividend.int().is_none_or(|dividend| dividend == Int::smallest(sign, divisor.width()));
        divisor.is_zero() || (sign == Sign::Signed && divisor.signed() == -1 && may_be_least)
    })
}

pub fn binary(binary: Binary, flags: Flags, a: Int, b: Int) -> Datum {
    let result = wrapping(binary, a, b);
    let exact = flags.contains(Flags::EXACT);
    let poison = match binary {
        Binary::Shl | Binary::Shr(_) if b.unsigned() >= a.width().into() => true,
        Binary::Shr(_) => exact && wrapping(Binary::Shl, result, b) != a,
        Binary::Div(sign) => exact && !wrapping(Binary::Rem(sign), a, b).is_zero(),
        Binary::Or => flags.contains(Flags::DISJOINT) && a.unsigned() & b.unsigned() != 0,
        _ => breaks_no_wrap(flags, |sign| overflows(binary, sign, a, b)),
    };
    unless(poison, result)
}

pub fn compare(predicate: Predicate, flags: Flags, a: Int, b: Int) -> Datum {
    let holds = match predicate {
        Predicate::Eq => a == b,
        Predicate::Ne => a != b,
        Predicate::Less(sign) => a.compare(sign, b).is_lt(),
        Predicate::AtMost(sign) => a.compare(sign, b).is_le(),
        Predicate::Greater(sign) => a.compare(sign, b).is_gt(),
        Predicate::AtLeast(sign) => a.compare(sign, b).is_ge(),
    };
    unless(flags.contains(Flags::SAME_SIGN) && is_negative(a) != is_negative(b), Int::truth(holds))
}

/// Extends by `sign`, or truncates.
pub fn cast(sign: Sign, flags: Flags, a: Int, width: Width) -> Datum {
    let result = a.resize(sign, width);
    let loses_bits = breaks_no_wrap(flags, |sign| result.resize(sign, a.width()) != a);
    unless(loses_bits || (flags.contains(Flags::NON_NEGATIVE) && is_negative(a)), result)
}

pub fn intrinsic(intrinsic: Intrinsic, flags: Flags, operands: &[Int]) -> Datum {
    let (a, width) = (operands[0], operands[0].width());
    let edge_is_poison = flags.contains(Flags::EDGE_IS_POISON);
    match intrinsic {
        Intrinsic::Min(sign) => Datum::Bits(Operator::Min(sign).apply(width, operands)),
        Intrinsic::Max(sign) => Datum::Bits(Operator::Max(sign).apply(width, operands)),
        Intrinsic::Abs => unless(
            edge_is_poison && a == Int::smallest(Sign::Signed, width),
            Int::new(a.signed().unsigned_abs(), width),
        ),
        Intrinsic::Ctlz => unless(edge_is_poison && a.is_zero(), Operator::Ctlz.apply(width, operands)),
        Intrinsic::Cttz => unless(edge_is_poison && a.is_zero(), Operator::Cttz.apply(width, operands)),
        Intrinsic::Ctpop => Datum::Bits(Operator::Ctpop.apply(width, operands)),
        Intrinsic::Decrement => Datum::Bits(wrapping(Binary::Sub, a, operands[1])),
        Intrinsic::WithOverflow(binary, sign) => {
            Datum::Pair(wrapping(binary, a, operands[1]), overflows(binary, sign, a, operands[1]))
        }
        Intrinsic::Saturating(binary, sign) if overflows(binary, sign, a, operands[1]) => {
            let falls = if sign == Sign::Signed { is_negative(a) } else { binary == Binary::Sub };
            Datum::Bits(if falls { Int::smallest(sign, width) } else { Int::largest(sign, width) })
        }
        Intrinsic::Saturating(binary, _) => Datum::Bits(wrapping(binary, a, operands[1])),
        _ => Datum::Unknown,
    }
}

/// The bits of `number`, rounded to `ty`.
pub fn from_real(number: f64, ty: Type) -> Datum {
    match ty {
        Type::Float => Datum::Bits(Int::new((number as f32).to_bits().into(), 32)),
        Type::Double => Datum::Bits(Int::new(number.to_bits().into(), 64)),
        _ => Datum::Unknown,
    }
}

fn to_real(bits: Int) -> f64 {
    if bits.width() == 32 {
        f32::from_bits(bits.unsigned() as u32).into()
    } else {
        f64::from_bits(bits.unsigned() as u64)
    }
}

pub fn real(real: Real, ty: Type, operands: &[Int]) -> Datum {
    let (a, b) = (to_real(operands[0]), operands.get(1).map_or(0.0, |&bits| to_real(bits)));
    // A double has more than twice the precision of a float, so rounding a result twice changes nothing.
    let number = match real {
        Real::Add => a + b,
        Real::Sub => a - b,
        Real::Mul => a * b,
        Real::Div => a / b,
        Real::Rem => a % b,
        Real::Neg => -a,
        Real::Convert => a,
        Real::FromInt(Sign::Unsigned) if ty == Type::Float => (operands[0].unsigned() as f32).into(),
        Real::FromInt(Sign::Signed) if ty == Type::Float => (operands[0].signed() as f32).into(),
        Real::FromInt(Sign::Unsigned) => operands[0].unsigned() as f64,
        Real::FromInt(Sign::Signed) => operands[0].signed() as f64,
        Real::Compare(outcomes) => {
            let outcome = [a == b, a > b, a < b].iter().position(|&holds| holds).unwrap_or(3);
            return Datum::Bits(Int::truth(outcomes >> outcome & 1 == 1));
        }
        Real::ToInt(sign) => {
            let Some(width) = ty.width() else { return Datum::Unknown };
            let (least, span) = (Int::smallest(sign, width).signed() as f64, (mask(width) as f64) + 1.0);
            let bits = if sign == Sign::Signed { a as i128 as u128 } else { a as u128 };
            return unless(!(least..least + span).contains(&a.trunc()), Int::new(bits, width));
        }
    };
    from_real(number, ty)
}
