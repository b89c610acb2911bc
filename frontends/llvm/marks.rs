//! A scan that stops only at the bytes that a test picks out, and passes over strings and comments.
//!
//! The test runs on 64 positions at a time, in the widest vectors that the processor has.

use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x16, i8x64, mask8x64, u8x64};

use super::bytes::past_string_or_comment;

const CHUNK: usize = 64;

/// The most marks that are found ahead of their use.
const ROOM: usize = 256;

/// Picks positions out.
pub(super) trait Test {
    /// Few chunks have more marks than this, which is at most 8. With 0, nothing is read past the next mark.
    const USUAL: usize;

    /// A bit for each position that passes, given the two bytes before it, its own and the two after it. Zero bytes
    /// must not pass, and it must be inlined. Of a string it sees only the opening quote.
    fn passes<S: Simd>(around: [Lanes<S>; 5]) -> u64;
}

/// One byte for each position of a chunk. Those that are not ASCII are less than all that are.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd>(i8x64<S>);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn is(self, byte: u8) -> mask8x64<S> {
        self.0.simd_eq(byte as i8)
    }

    #[inline(always)]
    pub fn is_above(self, byte: u8) -> mask8x64<S> {
        self.0.simd_gt(byte as i8)
    }

    #[inline(always)]
    pub fn is_below(self, byte: u8) -> mask8x64<S> {
        self.0.simd_lt(byte as i8)
    }

    /// What `table` has for the low four bits of each byte.
    #[inline(always)]
    fn looked_up(self, table: Pairs) -> i8x64<S> {
        let table = i8x64::block_splat(i8x16::from_slice(self.0.simd, &table.0));
        table.swizzle_dyn_within_blocks((self.0 & 15).bitcast::<u8x64<S>>())
    }

    /// Whether the byte and that of `second` are one of `pairs`. Of the first, only the low four bits count.
    #[inline(always)]
    pub fn is_paired(self, second: Self, pairs: Pairs) -> mask8x64<S> {
        self.looked_up(pairs).simd_eq(second.0)
    }

    #[inline(always)]
    pub fn is_among(self, set: Pairs) -> mask8x64<S> {
        self.is_paired(self, set)
    }
}

/// Pairs of ASCII bytes, whose first ones differ in their low four bits. One look-up tests for them all.
#[derive(Clone, Copy)]
pub(super) struct Pairs([i8; 16]);

/// Stands for no pair. It matches only the byte 0xff, which no token has.
const UNUSED: i8 = -1;

impl Pairs {
    pub const fn new(firsts: &[u8], seconds: &[u8]) -> Self {
        let (mut table, mut index) = ([UNUSED; 16], 0);
        while index < firsts.len() {
            let place = &mut table[firsts[index] as usize % 16];
            assert!(*place == UNUSED);
            *place = seconds[index] as i8;
            index += 1;
        }
        Pairs(table)
    }

    /// Each byte with itself.
    pub const fn set(bytes: &[u8]) -> Self {
        Pairs::new(bytes, bytes)
    }
}

/// The positions of a text that pass a test, in order.
pub(super) struct Marks<'t, T> {
    text: &'t [u8],
    test: PhantomData<T>,
    /// Where the search goes on.
    base: usize,
    /// Whether that is inside a line comment.
    in_comment: bool,
    found: [u32; ROOM],
    count: usize,
    taken: usize,
}

impl<'t, T: Test> Marks<'t, T> {
    /// The marks from `start` on.
    #[inline]
    pub fn new(text: &'t [u8], start: usize) -> Self {
        Marks { text, test: PhantomData, base: start, in_comment: false, found: [0; ROOM], count: 0, taken: 0 }
    }

    /// Finds the next few marks.
    #[inline(never)]
    fn refill(&mut self) {
        dispatch!(Level::new(), simd => self.refill_with(simd));
    }

    #[inline(always)]
    fn refill_with<S: Simd>(&mut self, simd: S) {
        let (text, mut base, mut in_comment, mut count) = (self.text, self.base, self.in_comment, 0);
        let mut padded;
        while count <= 16 * T::USUAL && base < text.len() {
            let window: &[u8; CHUNK + 4] = match text.get(base.wrapping_sub(2)..).and_then(<[u8]>::first_chunk) {
                Some(window) => window,
                None => {
                    padded = padded_window(text, base);
                    &padded
                }
            };
            let from = |offset: usize| Lanes(u8x64::from_slice(simd, &window[offset..offset + CHUNK]).bitcast());
            let around @ [_, _, byte, ..] = [from(0), from(1), from(2), from(3), from(4)];
            let semicolons = byte.is(b';').to_bitmask() | u64::from(in_comment);
            let in_line = !(byte.is(b'\n') | byte.is(b'\r')).to_bitmask();
            // The carry from a semicolon runs to the end of its line.
            let carried;
            (carried, in_comment) = in_line.overflowing_add(semicolons);
            let outside = !((carried ^ in_line) | semicolons);
            let openers = (byte.is(b'"') | byte.is(b'/')).to_bitmask() & outside;
            let passing = T::passes(around) & outside & (openers ^ openers.wrapping_sub(1));
            count += self.note(count, base as u32, passing);
            (base, in_comment) = match openers {
                0 => (base + CHUNK, in_comment),
                _ => (past_string_or_comment(text, base + openers.trailing_zeros() as usize), false),
            };
        }
        (self.base, self.in_comment, self.count, self.taken) = (base, in_comment, count, 0);
    }

    /// Writes the positions of `bits` after `count` others, and returns how many there are. The first few are written
    /// whether or not they exist, since a processor could not predict their number.
    #[inline(always)]
    fn note(&mut self, count: usize, base: u32, mut bits: u64) -> usize {
        let (places, number) = (&mut self.found[count..count + CHUNK], bits.count_ones() as usize);
        let mut write = |place: &mut u32| {
            *place = base.wrapping_add(bits.trailing_zeros());
            bits &= bits.wrapping_sub(1);
        };
        places[..T::USUAL].iter_mut().for_each(&mut write);
        if number > T::USUAL {
            places[T::USUAL..number].iter_mut().for_each(write);
        }
        number
    }
}

impl<T: Test> Iterator for Marks<'_, T> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.taken == self.count {
            self.refill();
            if self.count == 0 {
                return None;
            }
        }
        self.taken += 1;
        Some(self.found[(self.taken - 1) % ROOM] as usize)
    }
}

/// The chunk at `base` with two bytes on either side, of which those outside the text are zero.
#[inline(never)]
fn padded_window(text: &[u8], base: usize) -> [u8; CHUNK + 4] {
    let (mut window, rest) = ([0; CHUNK + 4], &text[base.saturating_sub(2)..]);
    let places = &mut window[2usize.saturating_sub(base)..];
    let length = places.len().min(rest.len());
    places[..length].copy_from_slice(&rest[..length]);
    window
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Arbitrary;

    impl Test for Arbitrary {
        const USUAL: usize = 8;

        #[inline(always)]
        fn passes<S: Simd>([a, b, c, d, e]: [Lanes<S>; 5]) -> u64 {
            (c.is_above(b'a') & (a.is_below(b'm') ^ b.is_above(b'g') ^ d.is(b'e') ^ e.is_below(b'r'))).to_bitmask()
        }
    }

    fn arbitrary([a, b, c, d, e]: [u8; 5]) -> bool {
        (c > b'a') & ((a < b'm') ^ (b > b'g') ^ (d == b'e') ^ (e < b'r'))
    }

    #[test]
    fn the_marks_are_those_of_a_scan_byte_by_byte() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let rarity = dice.u8(2..);
            let byte = |_| if dice.u8(..rarity) == 0 { b"\";;/*\n\r"[dice.usize(..7)] } else { dice.u8(b'a'..=b'z') };
            let text: Vec<u8> = (0..2 + usize::from(rarity) * 4).map(byte).collect();
            let around =
                |at: usize| std::array::from_fn(|offset| text.get((at + offset).wrapping_sub(2)).copied().unwrap_or(0));
            let outside = std::iter::successors(Some(0), |&at| {
                Some(past_string_or_comment(&text, at)).filter(|&next| next < text.len())
            });
            let expected: Vec<_> = outside.filter(|&at| arbitrary(around(at))).collect();
            assert_eq!(Marks::<Arbitrary>::new(&text, 0).collect::<Vec<_>>(), expected);
        }
    }
}
