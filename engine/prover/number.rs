//! Linear expressions in unbounded integers.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::engine::Analysis;
use crate::engine::int::Sign;
use crate::engine::small::copied;
use crate::engine::terms::Term;

/// A term, read as unsigned or signed.
pub(crate) type Atom = (Term, Sign);

/// A constant plus multiples of terms, in integers that do not wrap. Arithmetic that exceeds an `i128` fails.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Number {
    pub(crate) constant: i128,
    /// In order, with coefficients that are not zero.
    pub(crate) parts: SmallVec<[(Atom, i128); 3]>,
}

// A derived clone would copy the parts one by one.
impl Clone for Number {
    #[inline]
    fn clone(&self) -> Number {
        Number { constant: self.constant, parts: copied(&self.parts) }
    }
}

impl Number {
    /// A constant.
    #[inline]
    pub fn constant(constant: i128) -> Number {
        Number { constant, parts: SmallVec::new() }
    }

    #[inline]
    pub(crate) fn atom(atom: Atom) -> Number {
        let mut number = Number::constant(0);
        number.parts.push((atom, 1));
        number
    }

    /// The value, if there are no terms.
    pub fn as_constant(&self) -> Option<i128> {
        self.parts.is_empty().then_some(self.constant)
    }

    /// The constant part.
    pub fn offset(&self) -> i128 {
        self.constant
    }

    /// Each term, with how it is read and its coefficient.
    pub fn parts(&self) -> impl Iterator<Item = (Term, Sign, i128)> {
        self.parts.iter().map(|&((term, sign), coefficient)| (term, sign, coefficient))
    }

    pub(crate) fn coefficient(&self, atom: Atom) -> i128 {
        self.parts.iter().find(|part| part.0 == atom).map_or(0, |part| part.1)
    }

    /// Adds `factor` times `other`.
    pub fn add(&mut self, factor: i128, other: &Number) -> Option<()> {
        self.constant = self.constant.checked_add(multiply(factor, other.constant)?)?;
        let mut at = 0;
        for &(atom, coefficient) in other.parts.iter().filter(|_| factor != 0) {
            let coefficient = multiply(factor, coefficient)?;
            at += self.parts[at..].iter().take_while(|part| part.0 < atom).count();
            match self.parts.get_mut(at) {
                None => self.parts.push((atom, coefficient)),
                Some(part) if part.0 != atom => self.parts.insert(at, (atom, coefficient)),
                Some(part) => match part.1.checked_add(coefficient)? {
                    0 => drop(self.parts.remove(at)),
                    total => part.1 = total,
                },
            }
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
    match factor {
        1 => Some(value),
        -1 => value.checked_neg(),
        _ => factor.checked_mul(value),
    }
}

/// A [`Number`] of one [`Analysis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NumberId(pub(crate) u32);

/// Most numbers in rules are these constants, which have the first ids and need no search.
const SMALL: std::ops::Range<i128> = -2..66;
const SMALL_COUNT: usize = (SMALL.end - SMALL.start) as usize;

pub(crate) struct Numbers(IndexSet<Number, FxBuildHasher>);

impl Default for Numbers {
    fn default() -> Self {
        Numbers(SMALL.map(Number::constant).collect())
    }
}

impl Numbers {
    #[inline]
    pub(crate) fn intern(&mut self, number: Number) -> NumberId {
        match number.as_constant() {
            Some(small) if SMALL.contains(&small) => NumberId((small - SMALL.start) as u32),
            _ => NumberId(self.0.insert_full(number).0 as u32),
        }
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
