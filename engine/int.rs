//! Wrapping integers of 1 to 128 bits.

/// The number of bits in an integer, from 1 to [`MAX_WIDTH`].
pub type Width = u8;

/// The widest integer that the analysis reasons about. Wider values are opaque.
pub const MAX_WIDTH: Width = 128;

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sign {
    /// From 0 to 2^w - 1.
    Unsigned,
    /// Two's complement.
    Signed,
}

impl Sign {
    /// Both readings, unsigned first.
    pub const BOTH: [Sign; 2] = [Sign::Unsigned, Sign::Signed];

    /// The other reading.
    pub fn opposite(self) -> Sign {
        match self {
            Sign::Unsigned => Sign::Signed,
            Sign::Signed => Sign::Unsigned,
        }
    }
}

/// All ones in the low `width` bits.
#[inline]
pub fn mask(width: Width) -> u128 {
    // A table is faster than a shift of two words.
    static MASKS: [u128; 256] = {
        let (mut masks, mut width) = ([u128::MAX; 256], 0);
        while width < 128 {
            masks[width] = (1 << width) - 1;
            width += 1;
        }
        masks
    };
    MASKS[usize::from(width)]
}

/// The low `width` bits of `bits`, read as signed.
#[inline]
pub fn signed(bits: u128, width: Width) -> i128 {
    let (all, lower) = (mask(width), mask(width.wrapping_sub(1)));
    ((bits & lower) as i128).wrapping_sub((bits & all & !lower) as i128)
}

/// A bit pattern with a width. The bits above the width are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Int {
    bits: u128,
    width: Width,
}

impl Int {
    /// The low `width` bits of `bits`.
    #[inline]
    pub fn new(bits: u128, width: Width) -> Int {
        Int { bits: bits & mask(width), width }
    }

    /// An `i1`.
    pub fn truth(holds: bool) -> Int {
        Int::new(holds.into(), 1)
    }

    /// The least integer of this width under `sign`.
    pub fn smallest(sign: Sign, width: Width) -> Int {
        Int::new(if sign == Sign::Signed { !mask(width - 1) } else { 0 }, width)
    }

    /// The greatest integer of this width under `sign`.
    pub fn largest(sign: Sign, width: Width) -> Int {
        Int::new(!Int::smallest(sign, width).bits, width)
    }

    /// The value read as unsigned.
    #[inline]
    pub fn unsigned(self) -> u128 {
        self.bits
    }

    /// The value read as signed.
    #[inline]
    pub fn signed(self) -> i128 {
        signed(self.bits, self.width)
    }

    /// The value under `sign`, if an `i128` holds it.
    #[inline]
    pub fn read(self, sign: Sign) -> Option<i128> {
        if sign == Sign::Signed { Some(self.signed()) } else { self.bits.try_into().ok() }
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> Width {
        self.width
    }

    /// Whether no bit is set.
    pub fn is_zero(self) -> bool {
        self.bits == 0
    }

    /// Truncates, or extends by `sign`.
    pub fn resize(self, sign: Sign, width: Width) -> Int {
        Int::new(if sign == Sign::Signed { self.signed() as u128 } else { self.bits }, width)
    }

    /// Orders two integers of one width under `sign`.
    pub fn compare(self, sign: Sign, other: Int) -> std::cmp::Ordering {
        match sign {
            Sign::Unsigned => self.bits.cmp(&other.bits),
            Sign::Signed => self.signed().cmp(&other.signed()),
        }
    }

    /// The number of zero bits below the lowest one; the width for zero.
    pub fn trailing_zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.width.into())
    }

    /// The number of zero bits above the highest one; the width for zero.
    pub fn leading_zeros(self) -> u32 {
        self.bits.leading_zeros() - (128 - u32::from(self.width))
    }

    /// The multiplicative inverse modulo 2^w, which only odd numbers have.
    pub fn inverse(self) -> Option<Int> {
        // An odd number is its own inverse to 3 bits, and each Newton step doubles the bits that are right.
        let newton = |guess: u128, _| guess.wrapping_mul(2u128.wrapping_sub(self.bits.wrapping_mul(guess)));
        (self.bits % 2 == 1).then(|| Int::new((0..6).fold(self.bits, newton), self.width))
    }
}
