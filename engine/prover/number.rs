//! Linear expressions in unbounded integers.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::engine::Analysis;
use crate::engine::int::Sign;
use crate::engine::terms::Term;

/// A term, read as unsigned or signed.
pub(crate) type Atom = (Term, Sign);

/// A number has at most this many terms.
const MAX_PARTS: usize = 6;

/// A constant plus multiples of terms, in integers that do not wrap. Arithmetic fails if the constant exceeds an `i128`,
/// if a coefficient exceeds an `i64`, or with more than six terms.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub(crate) constant: i128,
    /// The first `count` are in order, with coefficients that are not zero.
    parts: [(Atom, i64); MAX_PARTS],
    count: usize,
}

impl Default for Number {
    fn default() -> Number {
        Number::constant(0)
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        (self.constant, self.atoms()) == (other.constant, other.atoms())
    }
}

impl Eq for Number {}

impl std::hash::Hash for Number {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_i128(self.constant);
        self.atoms().iter().for_each(|&((term, _), coefficient)| (term, coefficient).hash(state));
    }
}

impl Number {
    /// A constant.
    #[inline]
    pub fn constant(constant: i128) -> Number {
        Number { constant, parts: [((Term(0), Sign::Unsigned), 0); MAX_PARTS], count: 0 }
    }

    #[inline]
    pub(crate) fn atom(atom: Atom) -> Number {
        let mut number = Number::constant(0);
        (number.parts[0], number.count) = ((atom, 1), 1);
        number
    }

    /// The value, if there are no terms.
    #[inline]
    pub fn as_constant(&self) -> Option<i128> {
        (self.count == 0).then_some(self.constant)
    }

    /// The constant part.
    pub fn offset(&self) -> i128 {
        self.constant
    }

    #[inline]
    pub(crate) fn atoms(&self) -> &[(Atom, i64)] {
        &self.parts[..self.count]
    }

    /// Each term, with how it is read and its coefficient.
    #[inline]
    pub fn parts(&self) -> impl Iterator<Item = (Term, Sign, i128)> {
        self.atoms().iter().map(|&((term, sign), coefficient)| (term, sign, coefficient.into()))
    }

    #[inline]
    pub(crate) fn coefficient(&self, atom: Atom) -> i64 {
        self.atoms().iter().find(|part| part.0 == atom).map_or(0, |part| part.1)
    }

    /// Drops the term at this position.
    pub(crate) fn remove(&mut self, at: usize) {
        self.count -= 1;
        (at..self.count).for_each(|at| self.parts.swap(at, at + 1));
    }

    /// Adds `factor` times `other`.
    #[inline(never)]
    pub fn add(&mut self, factor: i128, other: &Number) -> Option<()> {
        self.constant = self.constant.checked_add(multiply(factor, other.constant)?)?;
        if self.count == 0 && factor == 1 {
            (self.parts, self.count) = (other.parts, other.count);
            return Some(());
        }
        let mut at = 0;
        for &(atom, coefficient) in other.atoms().iter().filter(|_| factor != 0) {
            let coefficient = coefficient.checked_mul(factor.try_into().ok()?)?;
            at += self.atoms()[at..].iter().take_while(|part| part.0 < atom).count();
            if at < self.count && self.parts[at].0 == atom {
                self.parts[at].1 = self.parts[at].1.checked_add(coefficient)?;
                if self.parts[at].1 == 0 {
                    self.remove(at);
                }
                continue;
            }
            *self.parts.get_mut(self.count)? = (atom, coefficient);
            (at..self.count).rev().for_each(|at| self.parts.swap(at, at + 1));
            self.count += 1;
        }
        Some(())
    }

    /// `constant` plus multiples of numbers.
    #[inline]
    pub fn sum(constant: i128, parts: &[(i128, &Number)]) -> Option<Number> {
        let mut total = Number::constant(constant);
        parts.iter().try_for_each(|(factor, part)| total.add(*factor, part))?;
        Some(total)
    }
}

/// A checked product. Most factors are 1 or -1, and the general check is slow.
#[inline]
pub(super) fn multiply(factor: i128, value: i128) -> Option<i128> {
    #[inline(never)]
    fn in_general(factor: i128, value: i128) -> Option<i128> {
        factor.checked_mul(value)
    }
    match factor {
        1 => Some(value),
        -1 => value.checked_neg(),
        _ => in_general(factor, value),
    }
}

/// A [`Number`] of one [`Analysis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NumberId(pub(crate) u32);

/// Most numbers in rules are these constants, which have the first ids and need no search.
const SMALL: std::ops::Range<i128> = -2..66;
const SMALL_COUNT: usize = (SMALL.end - SMALL.start) as usize;

impl NumberId {
    /// The id that a small constant has in every analysis.
    #[inline]
    pub(crate) fn of_small(value: i128) -> Option<NumberId> {
        SMALL.contains(&value).then(|| NumberId((value - SMALL.start) as u32))
    }
}

pub(crate) struct Numbers(IndexSet<Number, FxBuildHasher>);

impl Default for Numbers {
    fn default() -> Self {
        Numbers(SMALL.map(Number::constant).collect())
    }
}

impl Numbers {
    #[inline(never)]
    pub(crate) fn intern(&mut self, number: Number) -> NumberId {
        let small = number.as_constant().and_then(NumberId::of_small);
        small.unwrap_or_else(|| NumberId(self.0.insert_full(number).0 as u32))
    }

    pub(crate) fn clear(&mut self) {
        self.0.truncate(SMALL_COUNT);
    }
}

impl std::ops::Index<NumberId> for Numbers {
    type Output = Number;

    #[inline]
    fn index(&self, id: NumberId) -> &Number {
        &self.0[id.0 as usize]
    }
}

impl Analysis<'_, '_> {
    /// The value of `term` under `sign`.
    pub fn int(&self, sign: Sign, term: Term) -> Number {
        self.terms
            .value(term)
            .and_then(|value| value.read(sign))
            .map_or_else(|| Number::atom((term, sign)), Number::constant)
    }

    /// The number behind an id.
    pub fn number(&self, id: NumberId) -> &Number {
        &self.numbers[id]
    }
}
