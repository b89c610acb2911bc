//! A scan that stops only at the bytes that a test picks out.
//!
//! The test runs on 64 positions at a time, and compiles to vector instructions if it has no branch.

use std::marker::PhantomData;

const CHUNK: usize = 64;

/// The two bytes before a position, the byte at it, and the two after it.
pub(super) type Around = [u8; 5];

/// Picks positions out. It must fail on a zero byte, and be inlined.
pub(super) trait Test {
    fn passes(around: Around) -> bool;
}

/// A chunk, with two bytes on either side.
type Window = [u8; CHUNK + 4];

/// The positions of a text that pass a test, in order.
pub(super) struct Marks<'t, T> {
    text: &'t [u8],
    test: PhantomData<T>,
    /// The position of bit 0 of `pending`.
    base: usize,
    pending: u64,
}

impl<'t, T: Test> Marks<'t, T> {
    /// The marks from `start` on. At least two bytes come before it.
    #[inline]
    pub fn new(text: &'t [u8], start: usize) -> Self {
        let mut marks = Marks { text, test: PhantomData, base: start, pending: 0 };
        marks.load(start);
        marks
    }

    /// Drops the marks before `position`, which is past the last mark that was returned.
    #[inline]
    pub fn seek(&mut self, position: usize) {
        match position - self.base {
            offset @ 0..CHUNK => self.pending &= u64::MAX << offset,
            _ => self.load(position),
        }
    }

    #[inline(never)]
    fn load(&mut self, base: usize) {
        let rest = self.text.get(base - 2..).unwrap_or_default();
        let mut padded;
        let window: &Window = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; CHUNK + 4];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        self.pending = classify::<T>(window);
        self.base = base;
    }
}

impl<T: Test> Iterator for Marks<'_, T> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.pending == 0 {
            if self.base + CHUNK >= self.text.len() {
                return None;
            }
            self.load(self.base + CHUNK);
        }
        let offset = self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        Some(self.base + offset)
    }
}

/// For each position of the chunk, all ones if it passes.
#[inline(always)]
fn outcomes<T: Test>(window: &Window) -> [u8; CHUNK] {
    let mut outcomes = [0; CHUNK];
    for (at, outcome) in outcomes.iter_mut().enumerate() {
        *outcome = u8::from(T::passes([window[at], window[at + 1], window[at + 2], window[at + 3], window[at + 4]]))
            .wrapping_neg();
    }
    outcomes
}

/// For each position of the chunk, a bit that is set if it passes.
#[inline]
fn classify<T: Test>(window: &Window) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { classify_with_avx2::<T>(window) };
    }
    classify_anywhere::<T>(window)
}

#[inline(never)]
fn classify_anywhere<T: Test>(window: &Window) -> u64 {
    // Keeps bit i of byte i; the product then adds the eight bytes up in its top byte.
    let gather =
        |bytes: &[u8; 8]| (u64::from_le_bytes(*bytes) & 0x8040_2010_0804_0201).wrapping_mul(u64::MAX / 255) >> 56;
    let outcomes = outcomes::<T>(window);
    std::hint::black_box(&outcomes).as_chunks().0.iter().rev().fold(0, |bits, bytes| bits << 8 | gather(bytes))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn classify_with_avx2<T: Test>(window: &Window) -> u64 {
    use std::arch::x86_64::{__m256i, _mm256_movemask_epi8};
    // SAFETY: any 64 bytes are two vectors.
    let [low, high]: [__m256i; 2] = unsafe { std::mem::transmute(outcomes::<T>(window)) };
    u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
}

/// Whether `byte` may start a string or a comment.
#[inline(always)]
pub(super) fn opens_string_or_comment(byte: u8) -> bool {
    (byte == b'"') | (byte == b';') | (byte == b'/')
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Arbitrary;

    impl Test for Arbitrary {
        fn passes([a, b, c, d, e]: Around) -> bool {
            (a < b) ^ (c > d.min(e))
        }
    }

    #[test]
    fn every_way_of_classifying_gives_the_bits_of_the_test() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let window: Window = std::array::from_fn(|_| dice.u8(..));
            let bits =
                window.array_windows().rev().fold(0, |bits, around| bits << 1 | u64::from(Arbitrary::passes(*around)));
            assert_eq!((classify::<Arbitrary>(&window), classify_anywhere::<Arbitrary>(&window)), (bits, bits));
        }
    }
}
