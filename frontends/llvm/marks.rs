//! A scan that stops only at the bytes that a test picks out.
//!
//! The test runs on 64 positions at a time, and compiles to vector instructions if it has no branch.

const CHUNK: usize = 64;

/// The byte before a position, the byte at it, and the two after it.
pub(super) type Around = [u8; 4];

/// A chunk, with one byte before it and two after.
type Window = [u8; CHUNK + 3];

/// The positions of a text that pass a test, in order.
pub(super) struct Marks<'t, Test> {
    text: &'t [u8],
    test: Test,
    /// The position of bit 0 of `pending`.
    base: usize,
    pending: u64,
}

impl<'t, Test: Fn(Around) -> bool> Marks<'t, Test> {
    /// The marks from `start` on. It is not 0, and `test` must fail on zero bytes.
    #[inline]
    pub fn new(text: &'t [u8], start: usize, test: Test) -> Self {
        let mut marks = Marks { text, test, base: start, pending: 0 };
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
        let rest = self.text.get(base - 1..).unwrap_or_default();
        let mut padded;
        let window: &Window = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; CHUNK + 3];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        self.pending = classify(window, &self.test);
        self.base = base;
    }
}

impl<Test: Fn(Around) -> bool> Iterator for Marks<'_, Test> {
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
fn outcomes(window: &Window, test: impl Fn(Around) -> bool) -> [u8; CHUNK] {
    let mut outcomes = [0; CHUNK];
    for (at, outcome) in outcomes.iter_mut().enumerate() {
        *outcome = u8::from(test([window[at], window[at + 1], window[at + 2], window[at + 3]])).wrapping_neg();
    }
    outcomes
}

/// For each position of the chunk, a bit that is set if it passes.
#[inline]
fn classify(window: &Window, test: impl Fn(Around) -> bool) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { classify_with_avx2(window, test) };
    }
    classify_anywhere(window, test)
}

#[inline(never)]
fn classify_anywhere(window: &Window, test: impl Fn(Around) -> bool) -> u64 {
    // Keeps bit i of byte i; the product then adds the eight bytes up in its top byte.
    let gather =
        |bytes: &[u8; 8]| (u64::from_le_bytes(*bytes) & 0x8040_2010_0804_0201).wrapping_mul(u64::MAX / 255) >> 56;
    let outcomes = outcomes(window, test);
    std::hint::black_box(&outcomes).as_chunks().0.iter().rev().fold(0, |bits, bytes| bits << 8 | gather(bytes))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn classify_with_avx2(window: &Window, test: impl Fn(Around) -> bool) -> u64 {
    use std::arch::x86_64::{__m256i, _mm256_movemask_epi8};
    // SAFETY: any 64 bytes are two vectors.
    let [low, high]: [__m256i; 2] = unsafe { std::mem::transmute(outcomes(window, test)) };
    u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
}

/// Whether `byte` may start a string or a comment.
#[inline]
pub(super) fn opens_string_or_comment(byte: u8) -> bool {
    (byte == b'"') | (byte == b';') | (byte == b'/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_classifying_gives_the_bits_of_the_test() {
        let mut dice = fastrand::Rng::with_seed(1);
        let test = |[a, b, c, d]: Around| (a < b) ^ (c < d);
        for _ in 0..100 {
            let window: Window = std::array::from_fn(|_| dice.u8(..));
            let bits = window.array_windows().rev().fold(0, |bits, around| bits << 1 | u64::from(test(*around)));
            assert_eq!((classify(&window, test), classify_anywhere(&window, test)), (bits, bits));
        }
    }
}
