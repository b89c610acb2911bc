//! Intervals of wrapping integers.

use super::int::{Int, Sign, Width, mask, signed};

/// The integers of one width that lie in an unsigned interval and in a signed one, ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    width: Width,
    unsigned: (u128, u128),
    signed: (i128, i128),
}

impl Range {
    /// Every integer of this width.
    pub fn full(width: Width) -> Range {
        let top = (mask(width) >> 1) as i128;
        Range { width, unsigned: (0, mask(width)), signed: (-top - 1, top) }
    }

    /// The least member under `sign`.
    pub fn lowest(&self, sign: Sign) -> Int {
        Int::new(if sign == Sign::Signed { self.signed.0 as u128 } else { self.unsigned.0 }, self.width)
    }

    /// The greatest member under `sign`.
    pub fn highest(&self, sign: Sign) -> Int {
        Int::new(if sign == Sign::Signed { self.signed.1 as u128 } else { self.unsigned.1 }, self.width)
    }

    /// Whether there is no member: the value is never computed, or always poison.
    pub fn is_empty(&self) -> bool {
        self.unsigned.0 > self.unsigned.1 || self.signed.0 > self.signed.1
    }

    /// Whether `value` is a member.
    pub fn contains(&self, value: Int) -> bool {
        (self.unsigned.0..=self.unsigned.1).contains(&value.unsigned())
            && (self.signed.0..=self.signed.1).contains(&signed(value.unsigned(), self.width))
    }
}
