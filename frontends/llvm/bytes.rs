//! Runs of bytes in LLVM IR: names, numbers, strings, comments and blanks.

use memchr::{memchr, memchr2, memmem};
use wide::u8x16;

use super::Span;

static NAME_BYTES: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128u8 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

/// Whether `byte` may be in a name without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[byte as usize]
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
    let within = |bytes: u8x16, first: u8, last: u8| (bytes - all(first)).simd_le(all(last - first));
    let letters_and_digits = within(bytes | all(0x20), b'a', b'z') | within(bytes, b'0', b'9');
    let others = within(bytes, b'-', b'.') | bytes.simd_eq(all(b'_')) | bytes.simd_eq(all(b'$'));
    (letters_and_digits | others).to_bitmask() as u16
}

/// The end of the name without quotes that starts at `at`. A short one is found without a loop, whose end a processor
/// could not predict.
#[inline(always)]
pub(super) fn name_end(text: &[u8], at: usize) -> usize {
    match text[at..].first_chunk().map(|bytes| name_bits(bytes).trailing_ones()) {
        Some(length @ ..16) => at + length as usize,
        _ => run_end(text, at, is_name_byte),
    }
}

/// The start of the name without quotes that ends at `end`.
#[inline(always)]
pub(super) fn name_start(text: &[u8], end: usize) -> usize {
    match text[..end].last_chunk().map(|bytes| name_bits(bytes).leading_ones()) {
        Some(length @ ..16) => end - length as usize,
        _ => run_start(text, end, is_name_byte),
    }
}

/// The end of the string or comment that starts at `at`; if none does, the next position.
#[inline]
pub(super) fn past_string_or_comment(text: &[u8], at: usize) -> usize {
    let rest = &text[at + 1..];
    let length = match text[at] {
        b'"' => memchr(b'"', rest).map(|quote| quote + 1),
        b';' => memchr2(b'\n', b'\r', rest),
        b'/' if rest.starts_with(b"*") => memmem::find(&rest[1..], b"*/").map(|star| star + 3),
        _ => Some(0),
    };
    length.map_or(text.len(), |length| at + 1 + length)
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

/// As [`decimal`], for digits inside a longer text. Up to eight are read at once.
#[inline(always)]
pub(super) fn decimal_at(text: &[u8], span: Span) -> Option<u64> {
    const EACH: u64 = u64::MAX / 255;
    let (1..=8, Some(bytes)) = (span.len(), text[..span.end].last_chunk()) else { return decimal(&text[span]) };
    let digits = (u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'))) & u64::MAX << (64 - 8 * span.len());
    // A byte above 9 gets its top bit from the sum, unless it has it already.
    if (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours * 10_000 + (fours >> 32)) & 0xffff_ffff)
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
            let end = dice.usize(..=12);
            let span = dice.usize(..=end)..end;
            assert_eq!(decimal_at(&text, span.clone()), decimal(&text[span]), "{text:?}");
        }
    }
}
