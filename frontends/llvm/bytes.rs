//! Runs of bytes in LLVM IR: names, numbers, strings, comments and blanks.

use memchr::memmem;
use wide::u8x16;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Other,
    Name,
    MaybeBlank,
}

static CLASSES: [Class; 256] = {
    let (mut table, mut byte) = ([Class::Other; 256], 0);
    while byte < 128u8 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_' => Class::Name,
            b' ' | b'\n' | b'\t' | b'\r' | b';' | b'/' => Class::MaybeBlank,
            _ => Class::Other,
        };
        byte += 1;
    }
    table
};

/// Whether `byte` may be in a name without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == Class::Name
}

/// The end of the run of bytes from `at` that pass `test`.
#[inline]
pub(super) fn run_end(text: &[u8], mut at: usize, test: impl Fn(u8) -> bool) -> usize {
    while at < text.len() && test(text[at]) {
        at += 1;
    }
    at
}

/// The start of the run of bytes before `end` that pass `test`.
#[inline]
pub(super) fn run_start(text: &[u8], mut end: usize, test: impl Fn(u8) -> bool) -> usize {
    while end > 0 && test(text[end - 1]) {
        end -= 1;
    }
    end
}

/// For each of the bytes, a bit that is set if [`is_name_byte`] holds.
#[inline(always)]
pub(super) fn name_bits(bytes: &[u8; 16]) -> u16 {
    let (bytes, all) = (u8x16::from_array(*bytes), u8x16::splat);
    let within = |bytes: u8x16, first: u8, last: u8| {
        // Shifted so that `first` is the least signed byte, since vectors have no unsigned order everywhere.
        let shifted = (bytes + all(0x80 - first)).cast_signed();
        shifted.simd_lt(all(0x81 + (last - first)).cast_signed()).cast_unsigned()
    };
    let letters_and_digits = within(bytes | all(0x20), b'a', b'z') | within(bytes, b'0', b'9');
    let others = within(bytes, b'-', b'.') | bytes.simd_eq(all(b'_')) | bytes.simd_eq(all(b'$'));
    (letters_and_digits | others).to_bitmask() as u16
}

/// How many of the bytes belong to a name that starts with the first.
#[inline(always)]
pub(super) fn name_length(bytes: &[u8; 16]) -> usize {
    u32::from(name_bits(bytes)).trailing_ones() as usize
}

/// The end of the name without quotes that starts at `at`. A short one is found without a loop, whose end a processor
/// could not predict.
#[inline(always)]
pub(super) fn name_end(text: &[u8], at: usize) -> usize {
    match text[at..].first_chunk().map(name_length) {
        Some(length @ ..16) => at + length,
        _ => long_name_end(text, at),
    }
}

#[inline(never)]
fn long_name_end(text: &[u8], at: usize) -> usize {
    let whole_chunks = text[at..].as_chunks().0.iter().take_while(|bytes| name_bits(bytes) == u16::MAX).count();
    let at = at + 16 * whole_chunks;
    match text[at..].first_chunk() {
        Some(bytes) => at + name_length(bytes),
        None => run_end(text, at, is_name_byte),
    }
}

/// The start of the name without quotes that ends at `end`.
#[inline]
pub(super) fn name_start(text: &[u8], end: usize) -> usize {
    match text[..end].last_chunk().map(|bytes| name_bits(bytes).leading_ones()) {
        Some(length @ ..16) => end - length as usize,
        Some(_) => long_name_start(text, end),
        None => run_start(text, end, is_name_byte),
    }
}

#[inline(never)]
fn long_name_start(text: &[u8], end: usize) -> usize {
    let whole_chunks = text[..end].as_rchunks().1.iter().rev().take_while(|bytes| name_bits(bytes) == u16::MAX).count();
    name_start(text, end - 16 * whole_chunks)
}

/// The end of the string or comment that starts at `at`; if none does, the next position.
#[inline(never)]
pub(super) fn past_string_or_comment(text: &[u8], at: usize) -> usize {
    let is = |bytes: u8x16, byte| bytes.simd_eq(u8x16::splat(byte));
    match text[at..] {
        [b'"', ..] => text.len().min(find(text, at + 1, |bytes| is(bytes, b'"')) + 1),
        [b';', ..] => find(text, at + 1, |bytes| is(bytes, b'\n') | is(bytes, b'\r')),
        [b'/', b'*', ref rest @ ..] => memmem::find(rest, b"*/").map_or(text.len(), |star| at + star + 4),
        _ => at + 1,
    }
}

/// The first position from `at` with a bracket, or with a byte that may start a string or a comment.
#[inline]
pub(super) fn next_bracket_or_opener(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| {
        b"()[]{}<>\";/".iter().fold(u8x16::splat(0), |any, &byte| any | bytes.simd_eq(u8x16::splat(byte)))
    })
}

/// Whether `byte` is white space or may start a comment.
#[inline(always)]
pub(super) fn may_be_blank(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == Class::MaybeBlank
}

/// The first position from `at` whose byte passes `test`, or else the end of the text.
#[inline(always)]
fn find(text: &[u8], mut at: usize, test: impl Fn(u8x16) -> u8x16) -> usize {
    while at < text.len() {
        match test(u8x16::from_array(sixteen(text, at))).to_bitmask() {
            0 => at += 16,
            bits => return text.len().min(at + bits.trailing_zeros() as usize),
        }
    }
    text.len()
}

/// The bytes from `at`, padded with zeros.
#[inline(always)]
pub(super) fn sixteen(text: &[u8], at: usize) -> [u8; 16] {
    #[cold]
    fn padded(short: &[u8]) -> [u8; 16] {
        std::array::from_fn(|at| short.get(at).copied().unwrap_or(0))
    }
    let spare;
    *match text[at..].first_chunk() {
        Some(bytes) => bytes,
        None => {
            spare = padded(&text[at..]);
            &spare
        }
    }
}

/// The first position from `at` that is not a space. It suits long runs.
#[inline]
pub(super) fn past_spaces(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| !bytes.simd_eq(u8x16::splat(b' ')))
}

/// The first position from `at` that is neither white space nor in a comment.
#[inline]
pub(super) fn past_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(b'<'..) => return at,
            Some(b' ' | b'\n' | b'\t' | b'\r') => at += 1,
            Some(b';') => at = past_string_or_comment(text, at),
            Some(b'/') if text.get(at + 1) == Some(&b'*') => at = past_string_or_comment(text, at),
            _ => return at,
        }
    }
}

/// The value of a run of decimal digits.
#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    let mut sum = 0u64;
    for byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        sum = sum.checked_mul(10)?.checked_add(digit.into())?;
    }
    if digits.is_empty() { None } else { Some(sum) }
}

/// One in each byte.
const EACH: u64 = u64::MAX / 255;

/// The values of eight digits, each in its byte.
#[inline(always)]
fn digit_values(bytes: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'))
}

/// The top bit of the first byte that is above 9, and perhaps of later ones.
#[inline(always)]
fn not_digits(values: u64) -> u64 {
    // Such a byte gets its top bit from the sum, unless it has it already.
    (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80)
}

#[inline(always)]
fn number_of(values: u64) -> u32 {
    let pairs = values.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
}

/// The value and the start of the name that ends at `end`, if it is up to seven digits. It may miss one.
#[inline(always)]
pub(super) fn short_number_before(text: &[u8], end: usize) -> Option<(u32, usize)> {
    let bytes = text.get(..end)?.last_chunk()?;
    let values = digit_values(bytes);
    // The byte before the digits is tested again, in case it is a digit that was marked by a carry.
    let last_other = (not_digits(values).checked_ilog2()? / 8) as usize;
    (last_other < 7 && !is_name_byte(bytes[last_other]))
        .then(|| (number_of(values & u64::MAX << 8 << (8 * last_other)), end - 7 + last_other))
}

/// The value and the end of the name at `at`, if it is up to seven digits and not near the end of the text.
#[inline(always)]
pub(super) fn short_number(text: &[u8], at: usize) -> Option<(u32, usize)> {
    let bytes = text.get(at..)?.first_chunk()?;
    let values = digit_values(bytes);
    let length = std::num::NonZeroU64::new(not_digits(values))?.trailing_zeros() as usize / 8;
    (length > 0 && !is_name_byte(bytes[length])).then(|| (number_of(values << (64 - 8 * length)), at + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixteen_bytes_at_once_are_classed_as_each_alone() {
        for byte in 0..=255 {
            assert_eq!(name_bits(&[byte; 16]), if is_name_byte(byte) { u16::MAX } else { 0 }, "{byte}");
        }
    }

    #[test]
    fn eight_digits_at_once_are_read_as_one_by_one() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: [u8; 12] =
                std::array::from_fn(|_| if dice.u8(..8) == 0 { dice.u8(..) } else { dice.u8(b'0'..=b'9') });
            let at = dice.usize(..=12);
            let expected = |name: std::ops::Range<usize>| decimal(&text[name.clone()]).filter(|_| name.len() < 8);
            let (start, end) = (name_start(&text, at), name_end(&text, at));
            let after = expected(at..end).filter(|_| at + 8 <= text.len()).map(|number| (number as u32, end));
            assert_eq!(short_number(&text, at), after, "{text:?}");
            let before = expected(start..at).filter(|_| at >= 8).map(|number| (number as u32, start));
            let found = short_number_before(&text, at);
            assert!(found == before || (found.is_none() && !text.is_ascii()), "{text:?}");
        }
    }
}
