//! Sets of wrapping integers, and what each operator does to them.
//!
//! Arithmetic on 128 bits makes long code, so it is kept out of line: one copy stays in the cache.

use super::int::{Int, Sign, Width, mask};
use super::operator::Operator;

/// Unsigned bounds, ends included.
type Interval = (u128, u128);

/// The one empty interval. With these ends, a hull is the least start and the greatest end.
const NOTHING: Interval = (u128::MAX, 0);

/// A set of integers of one width: an interval of non-negative ones and an interval of negative ones, all with some
/// low bits clear. That says exactly as much as an unsigned range and a signed range together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    halves: [Interval; 2],
    width: Width,
    zeros: u8,
}

fn interval(low: u128, high: u128) -> Interval {
    if low <= high { (low, high) } else { NOTHING }
}

/// All ones up to the highest set bit.
fn smeared(bits: u128) -> u128 {
    u128::MAX.unbounded_shr(bits.leading_zeros())
}

impl Range {
    /// Every integer of this width.
    #[inline]
    pub fn full(width: Width) -> Range {
        Range { halves: [(0, mask(width - 1)), (mask(width - 1) + 1, mask(width))], width, zeros: 0 }
    }

    /// No integer.
    pub fn empty(width: Width) -> Range {
        Range { halves: [NOTHING; 2], width, zeros: width }
    }

    /// One integer.
    #[inline(never)]
    pub fn only(value: Int) -> Range {
        Range {
            zeros: value.trailing_zeros() as u8,
            ..Range::unsigned(value.unsigned(), value.unsigned(), value.width())
        }
    }

    /// The values of a condition whose outcome may be known.
    #[inline]
    pub fn of_truth(outcome: Option<bool>) -> Range {
        outcome.map_or(Range::full(1), |holds| Range::only(Int::truth(holds)))
    }

    /// The integers from `low` to `high`, read as unsigned.
    pub fn unsigned(low: u128, high: u128, width: Width) -> Range {
        let top = mask(width) >> 1;
        Range {
            halves: [interval(low, high.min(top)), interval(low.max(top + 1), high.min(mask(width)))],
            width,
            zeros: 0,
        }
    }

    /// The integers from `low` to `high` under `sign`.
    #[inline(never)]
    pub fn between(sign: Sign, low: Int, high: Int) -> Range {
        if low.compare(sign, high).is_gt() {
            return Range::empty(low.width());
        }
        Range::wrapping(low.unsigned(), high.unsigned().wrapping_sub(low.unsigned()) & mask(low.width()), low.width())
    }

    /// The integers whose value under `sign` is within bounds that may be missing or exceed the type.
    #[inline(never)]
    pub fn within(sign: Sign, low: Option<i128>, high: Option<i128>, width: Width) -> Range {
        let (least, greatest) = (Int::smallest(sign, width), Int::largest(sign, width));
        let (floor, ceiling) = (least.read(sign).unwrap_or(0), greatest.read(sign).unwrap_or(i128::MAX));
        if low.is_some_and(|low| low > ceiling) || high.is_some_and(|high| high < floor) {
            return Range::empty(width);
        }
        let low = low.map_or(least, |low| Int::new(low.max(floor) as u128, width));
        Range::between(sign, low, high.map_or(greatest, |high| Int::new(high.min(ceiling) as u128, width)))
    }

    /// `start` and the `span` integers after it, modulo 2^`width`.
    #[inline(never)]
    pub fn wrapping(start: u128, span: u128, width: Width) -> Range {
        let (start, room) = (start & mask(width), !start & mask(width));
        if span >= mask(width) {
            Range::full(width)
        } else if span <= room {
            Range::unsigned(start, start + span, width)
        } else {
            Range::unsigned(start, mask(width), width).union(&Range::unsigned(0, span - room - 1, width))
        }
    }

    /// The width of the members.
    pub fn width(&self) -> Width {
        self.width
    }

    /// The least member under `sign`, or zero if there is none.
    pub fn lowest(&self, sign: Sign) -> Int {
        let (first, second) = self.in_order(sign);
        Int::new(
            if first != NOTHING {
                first.0
            } else if second != NOTHING {
                second.0
            } else {
                0
            },
            self.width,
        )
    }

    /// The greatest member under `sign`, or zero if there is none.
    pub fn highest(&self, sign: Sign) -> Int {
        let (first, second) = self.in_order(sign);
        Int::new(if second != NOTHING { second.1 } else { first.1 }, self.width)
    }

    fn in_order(&self, sign: Sign) -> (Interval, Interval) {
        let [positive, negative] = self.halves;
        if sign == Sign::Signed { (negative, positive) } else { (positive, negative) }
    }

    /// Whether there is no member: the value is never computed, or always poison.
    pub fn is_empty(&self) -> bool {
        self.halves == [NOTHING; 2]
    }

    /// Whether every integer of the width is a member.
    pub fn is_full(&self) -> bool {
        let [positive, negative] = self.halves;
        self.zeros == 0 && positive.0 == 0 && positive.1.wrapping_add(1) == negative.0 && negative.1 == mask(self.width)
    }

    /// Whether no member has its top bit set.
    pub fn is_non_negative(&self) -> bool {
        self.halves[1] == NOTHING
    }

    /// The member, if there is just one.
    pub fn single(&self) -> Option<Int> {
        let [positive, negative] = self.halves;
        let low = positive.0.min(negative.0);
        (low == positive.1.max(negative.1)).then(|| Int::new(low, self.width))
    }

    /// How many low bits are clear in every member.
    pub fn zeros(&self) -> u8 {
        self.zeros
    }

    /// Whether `value` is a member.
    pub fn contains(&self, value: Int) -> bool {
        value.trailing_zeros() >= self.zeros.into()
            && self.halves.iter().any(|&(low, high)| (low..=high).contains(&value.unsigned()))
    }

    /// The members whose low `zeros` bits are clear.
    #[inline]
    pub fn aligned(mut self, zeros: u32) -> Range {
        self.zeros = self.zeros.max(zeros.min(self.width.into()) as u8);
        if self.zeros > 0 {
            self.round_ends();
        }
        self
    }

    #[inline(never)]
    fn round_ends(&mut self) {
        let spare = mask(self.zeros);
        for (low, high) in &mut self.halves {
            (*low, *high) = low.checked_add(spare).map_or(NOTHING, |low| interval(low & !spare, *high & !spare));
        }
    }

    /// At least the members that leave `remainder` when divided by `divisor`, which is not zero.
    #[inline(never)]
    pub fn congruent(mut self, divisor: u128, remainder: u128) -> Range {
        let first_from = |low: u128| {
            low.checked_add(if low % divisor <= remainder {
                remainder - low % divisor
            } else {
                divisor - (low % divisor - remainder)
            })
        };
        self.halves = self.halves.map(|(low, high)| match first_from(low) {
            Some(first) if first <= high => (first, high - (high - first) % divisor),
            _ => NOTHING,
        });
        self.aligned(0)
    }

    /// The members of both.
    #[inline(never)]
    pub fn intersect(&self, other: &Range) -> Range {
        let common = |half: usize| {
            let (a, b) = (self.halves[half], other.halves[half]);
            interval(a.0.max(b.0), a.1.min(b.1))
        };
        Range { halves: [common(0), common(1)], ..*self }.aligned(other.zeros.into())
    }

    /// At least the members of either.
    pub fn union(&self, other: &Range) -> Range {
        let hull = |half: usize| {
            let (a, b) = (self.halves[half], other.halves[half]);
            (a.0.min(b.0), a.1.max(b.1))
        };
        Range { halves: [hull(0), hull(1)], width: self.width, zeros: self.zeros.min(other.zeros) }
    }

    /// At least the members other than `value`.
    #[inline(never)]
    pub fn without(mut self, value: Int) -> Range {
        let bits = value.unsigned();
        self.halves = self.halves.map(|(low, high)| match (low == bits, high == bits) {
            _ if low > high => NOTHING,
            (true, true) => NOTHING,
            (true, false) => (low + 1, high),
            (false, true) => (low, high - 1),
            (false, false) => (low, high),
        });
        self.aligned(0)
    }

    fn intervals(&self) -> impl Iterator<Item = Interval> + use<> {
        self.halves.into_iter().filter(|&half| half != NOTHING)
    }

    /// The union of `image` over the intervals.
    #[inline(never)]
    fn map(&self, width: Width, image: &dyn Fn(Interval) -> Range) -> Range {
        match self.halves {
            [NOTHING, NOTHING] => Range::empty(width),
            [only, NOTHING] | [NOTHING, only] => image(only),
            [positive, negative] => image(positive).union(&image(negative)),
        }
    }

    /// The union of `image` over all pairs of intervals.
    #[inline(never)]
    fn combine(&self, other: &Range, image: &dyn Fn(Interval, Interval) -> Range) -> Range {
        self.map(self.width, &|a| other.map(self.width, &|b| image(a, b)))
    }

    /// The sums of members.
    #[inline(never)]
    pub fn plus(&self, other: &Range) -> Range {
        if (self.is_full() || other.is_full()) && !self.is_empty() && !other.is_empty() {
            return Range::full(self.width);
        }
        let sum = |a: Interval, b: Interval| {
            Range::wrapping(a.0.wrapping_add(b.0), (a.1 - a.0).saturating_add(b.1 - b.0), self.width)
        };
        self.combine(other, &sum).aligned(self.zeros.min(other.zeros).into())
    }

    /// The members, each with `offset` added.
    #[inline(never)]
    pub fn shifted(&self, offset: Int) -> Range {
        if offset.is_zero() || self.is_full() {
            return *self;
        }
        let moved =
            |(low, high): Interval| Range::wrapping(low.wrapping_add(offset.unsigned()), high - low, self.width);
        self.map(self.width, &moved).aligned(offset.trailing_zeros().min(self.zeros.into()))
    }

    /// `whole` less each member.
    #[inline(never)]
    pub fn taken_from(&self, whole: Int) -> Range {
        let rest = |(low, high): Interval| Range::wrapping(whole.unsigned().wrapping_sub(high), high - low, self.width);
        self.map(self.width, &rest).aligned(whole.trailing_zeros().min(self.zeros.into()))
    }

    /// The members, each multiplied by `factor`.
    pub fn times(&self, factor: Int) -> Range {
        if factor.unsigned() == 1 || self.is_full() {
            return self.aligned(factor.trailing_zeros());
        }
        let scaled = |(low, high): Interval| {
            let first = if factor.signed() < 0 { high } else { low };
            let span = (high - low).saturating_mul(factor.signed().unsigned_abs());
            Range::wrapping(first.wrapping_mul(factor.unsigned()), span, self.width)
        };
        self.map(self.width, &scaled).aligned(u32::from(self.zeros) + factor.trailing_zeros())
    }

    /// The least and greatest member under `sign` as numbers. The greatest is missing if it exceeds an `i128`.
    #[inline]
    pub fn bounds(&self, sign: Sign) -> (i128, Option<i128>) {
        (self.lowest(sign).read(sign).unwrap_or(i128::MAX), self.highest(sign).read(sign))
    }

    /// The least and greatest product of members in unbounded integers, if an `i128` holds them.
    #[inline(never)]
    pub fn product_bounds(&self, sign: Sign, other: &Range) -> Option<(i128, i128)> {
        let ((a, b), (c, d)) = (self.bounds(sign), other.bounds(sign));
        let corners = [a.checked_mul(c)?, a.checked_mul(d?)?, b?.checked_mul(c)?, b?.checked_mul(d?)?];
        Some((*corners.iter().min()?, *corners.iter().max()?))
    }

    /// At least the results of `operator` on members of `operands`. `width` is that of the result.
    pub fn apply(operator: Operator, width: Width, operands: &[Range]) -> Range {
        let first = &operands[0];
        match operator {
            Operator::Select => match first.single() {
                Some(choice) => operands[if choice.is_zero() { 2 } else { 1 }],
                None => operands[1].union(&operands[2]),
            },
            _ if operands.iter().any(Range::is_empty) => Range::empty(width),
            _ if operator.compares() => Range::of_truth(first.decide(operator, &operands[1])),
            Operator::Extend(_) | Operator::Trunc => {
                let sign = if let Operator::Extend(sign) = operator { sign } else { Sign::Unsigned };
                let start = |low| Int::new(low, first.width).resize(sign, width).unsigned();
                first
                    .map(width, &|(low, high)| Range::wrapping(start(low), high - low, width))
                    .aligned(first.zeros.into())
            }
            Operator::Ctlz | Operator::Cttz | Operator::Ctpop => first.bit_counts(operator),
            _ => operands[1..].iter().fold(*first, |left, right| left.binary(operator, right)),
        }
    }

    #[cold]
    fn bit_counts(&self, operator: Operator) -> Range {
        let (least, greatest) = (self.lowest(Sign::Unsigned), self.highest(Sign::Unsigned));
        let (low, high) = match operator {
            Operator::Ctlz => (greatest.leading_zeros(), least.leading_zeros()),
            Operator::Cttz if least.is_zero() => (self.zeros.into(), self.width.into()),
            Operator::Cttz => (self.zeros.into(), greatest.unsigned().ilog2()),
            _ => ((!least.is_zero()).into(), smeared(greatest.unsigned()).count_ones()),
        };
        Range::unsigned(low.into(), high.into(), self.width)
    }

    #[inline(never)]
    fn binary(&self, operator: Operator, other: &Range) -> Range {
        use {Operator::*, Sign::*};
        let width = self.width;
        let at = |a: u128, b: u128| operator.apply(width, &[Int::new(a, width), Int::new(b, width)]);
        // For an operator that is monotonic in each operand while neither changes its sign.
        let by_corners = |sign: Sign, a: Interval, b: Interval| {
            let mut corners = [at(a.0, b.0), at(a.0, b.1), at(a.1, b.0), at(a.1, b.1)];
            corners.sort_unstable_by(|x, y| x.compare(sign, *y));
            Range::between(sign, corners[0], corners[3])
        };
        let shared_zeros = self.zeros.min(other.zeros).into();
        let top = mask(width) - (mask(width) >> 1);
        let by_zero = other.contains(Int::new(0, width));
        match operator {
            Add => self.plus(other),
            Mul => {
                let by = |sign| match self.product_bounds(sign, other) {
                    Some((low, high)) => Range::wrapping(low as u128, high.abs_diff(low), width),
                    None => Range::full(width),
                };
                by(Unsigned).intersect(&by(Signed)).aligned(u32::from(self.zeros) + u32::from(other.zeros))
            }
            Div(Signed) if self.contains(Int::new(top, width)) && other.contains(Int::new(u128::MAX, width)) => {
                Range::full(width)
            }
            Div(Unsigned) if let Some(by) = other.single().filter(|by| !by.is_zero()) => {
                self.map(width, &|(low, high)| Range::unsigned(low / by.unsigned(), high / by.unsigned(), width))
            }
            Div(sign) => {
                let quotients = self.combine(&other.without(Int::new(0, width)), &|a, b| by_corners(sign, a, b));
                if by_zero { quotients.union(&self.map(width, &|a| Range::only(at(a.0, 0)))) } else { quotients }
            }
            Rem(sign) => {
                let magnitude =
                    |bits: u128| if sign == Signed { Int::new(bits, width).signed().unsigned_abs() } else { bits };
                let divisor = other.intervals().map(|(low, high)| magnitude(low).max(magnitude(high))).max();
                let limit = if by_zero { u128::MAX } else { divisor.unwrap_or(1) - 1 };
                let remainders = |(low, high): Interval| match sign == Signed && low >= top {
                    true => Range::wrapping(magnitude(low).min(limit).wrapping_neg(), magnitude(low).min(limit), width),
                    false => Range::unsigned(0, high.min(limit), width),
                };
                let by_constant = |(low, high): Interval| match other.single().map(Int::unsigned) {
                    Some(by) if sign == Unsigned && by > 0 && low / by == high / by => {
                        Range::unsigned(low % by, high % by, width)
                    }
                    _ => remainders((low, high)),
                };
                self.map(width, &by_constant).aligned(shared_zeros)
            }
            Min(sign) | Max(sign) => {
                self.combine(other, &|a, b| Range::between(sign, at(a.0, b.0), at(a.1, b.1))).aligned(shared_zeros)
            }
            MinSeq => self.binary(Min(Unsigned), other),
            And => {
                // Leading ones that both have survive.
                let ones = |low: u128| mask(width) & !smeared(!low & mask(width));
                let masked = |a: Interval, b: Interval| Range::unsigned(ones(a.0) & ones(b.0), a.1.min(b.1), width);
                self.combine(other, &masked).aligned(self.zeros.max(other.zeros).into())
            }
            Or => {
                let high = |a: u128, b: u128| (a.max(b) | smeared(a.min(b))).min(a.saturating_add(b));
                self.combine(other, &|a, b| Range::unsigned(a.0.max(b.0), high(a.1, b.1), width)).aligned(shared_zeros)
            }
            Xor => {
                let mixed = |a: Interval, b: Interval| {
                    let loose = smeared((a.0 ^ a.1) | (b.0 ^ b.1));
                    Range::unsigned((a.0 ^ b.0) & !loose, (a.0 ^ b.0) | loose, width)
                };
                self.combine(other, &mixed).aligned(shared_zeros)
            }
            Shl => {
                let (least, most) = (other.lowest(Unsigned).unsigned(), other.highest(Unsigned).unsigned());
                let leading_ones = Int::new(!self.lowest(Unsigned).unsigned(), width).leading_zeros();
                // Either no set bit is lost, or the value stays negative, as the mask `-1 << n` does.
                let fits = most <= self.highest(Unsigned).leading_zeros().into() || most < leading_ones.into();
                let shifted =
                    if fits { self.combine(other, &|a, b| by_corners(Unsigned, a, b)) } else { Range::full(width) };
                shifted.aligned(u32::from(self.zeros) + least.min(128) as u32)
            }
            Shr(sign) => self.combine(other, &|a, b| by_corners(sign, a, b)),
            Log if self.lowest(Unsigned).unsigned() < 2 => Range::unsigned(0, u128::from(width) - 1, width),
            Log => self.combine(other, &|a, b| by_corners(Unsigned, a, b)),
            _ => Range::full(width),
        }
    }

    /// The outcome of a comparison, if it is the same for all members.
    pub fn decide(&self, comparison: Operator, other: &Range) -> Option<bool> {
        match comparison {
            Operator::Eq | Operator::Ne if self.is_full() && !other.is_empty() => None,
            Operator::Eq if self.intersect(other).is_empty() => Some(false),
            Operator::Eq => self.single().and(other.single()).map(|_| true),
            Operator::Ne => self.decide(Operator::Eq, other).map(|equal| !equal),
            Operator::Less(sign) if self.highest(sign).compare(sign, other.lowest(sign)).is_lt() => Some(true),
            Operator::Less(sign) if self.lowest(sign).compare(sign, other.highest(sign)).is_ge() => Some(false),
            Operator::AtMost(sign) => other.decide(Operator::Less(sign), self).map(|greater| !greater),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Operator::*;

    fn members(range: &Range) -> Vec<Int> {
        (0..=mask(range.width)).map(|bits| Int::new(bits, range.width)).filter(|&value| range.contains(value)).collect()
    }

    fn samples(width: Width) -> Vec<Range> {
        let plain =
            (0..=mask(width)).flat_map(|start| (0..=mask(width)).map(move |span| Range::wrapping(start, span, width)));
        plain.flat_map(|range| [range, range.aligned(1)]).collect()
    }

    #[test]
    fn every_result_is_in_the_range_of_its_operator() {
        let signed = Sign::BOTH.into_iter().flat_map(|s| [Div(s), Rem(s), Min(s), Max(s), Shr(s), Less(s), AtMost(s)]);
        for operator in signed.chain([Add, Mul, MinSeq, And, Or, Xor, Shl, Eq, Ne, Log, Pow]) {
            for width in 1..=3 {
                let ranges: Vec<_> = samples(width).into_iter().map(|range| (range, members(&range))).collect();
                for ((left, xs), (right, ys)) in
                    ranges.iter().flat_map(|left| ranges.iter().map(move |right| (left, right)))
                {
                    let result = Range::apply(operator, width, &[*left, *right]);
                    for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                        assert!(result.contains(operator.apply(width, &[x, y])), "{operator:?} {x:?} {y:?} {result:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn casts_counts_and_scaling_keep_every_member() {
        let unary =
            [(Extend(Sign::Signed), 6), (Extend(Sign::Unsigned), 6), (Trunc, 2), (Ctlz, 4), (Cttz, 4), (Ctpop, 4)];
        for range in samples(4) {
            for value in members(&range) {
                for (operator, width) in unary {
                    assert!(
                        Range::apply(operator, width, &[range]).contains(operator.apply(width, &[value])),
                        "{operator:?}"
                    );
                }
                for factor in members(&Range::full(4)) {
                    assert!(range.times(factor).contains(Mul.apply(4, &[value, factor])));
                    assert!(range.shifted(factor).contains(Add.apply(4, &[value, factor])));
                }
            }
        }
    }
}
