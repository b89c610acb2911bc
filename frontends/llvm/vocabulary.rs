//! A fixed set of words, looked up by a perfect hash. A `match` would branch on each letter, which costs more where
//! the words come in no order.

use wide::u8x16;

use super::bytes::{is_name_byte, sixteen};

const SLOTS: usize = 512;

/// Words of up to 15 small letters and underscores that differ in their first eight, each with a meaning.
pub(super) struct Vocabulary<T: 'static> {
    factor: u64,
    /// For each hash, the only entry that may have it.
    slots: [u8; SLOTS],
    entries: &'static [Entry<T>],
}

pub(super) struct Entry<T> {
    word: u128,
    meaning: T,
}

/// A word and its meaning.
pub(super) const fn entry<T>(word: &str, meaning: T) -> Entry<T> {
    assert!(word.len() < 16);
    let mut bytes = [0; 16];
    bytes.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
    Entry { word: u128::from_le_bytes(bytes), meaning }
}

const fn slot(word: u128, factor: u64) -> usize {
    ((word as u64).wrapping_mul(factor) >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// For each length, the bits of that many bytes.
static MASKS: [u128; 16] = {
    let (mut masks, mut length) = ([0; 16], 1);
    while length < 16 {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};

impl<T> Vocabulary<T> {
    /// Tries factors until one gives each word a slot of its own.
    pub const fn new(entries: &'static [Entry<T>]) -> Self {
        let mut factor = 1u64;
        loop {
            factor = factor.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let (mut slots, mut is_taken, mut placed) = ([0; SLOTS], [false; SLOTS], 0);
            while placed < entries.len() && !is_taken[slot(entries[placed].word, factor)] {
                let slot = slot(entries[placed].word, factor);
                (slots[slot], is_taken[slot]) = (placed as u8, true);
                placed += 1;
            }
            if placed == entries.len() {
                return Vocabulary { factor, slots, entries };
            }
        }
    }

    #[cfg(test)]
    pub fn words(&self) -> impl Iterator<Item = String> {
        self.entries.iter().map(|entry| String::from_utf8_lossy(&entry.word.to_le_bytes()).replace('\0', ""))
    }

    /// The meaning and the end of the word that starts at `start`.
    #[inline(always)]
    pub fn get(&self, text: &[u8], start: usize) -> Option<(&'static T, usize)> {
        let bytes = sixteen(text, start);
        let letters = (u8x16::from_array(bytes) - u8x16::splat(b'_')).simd_le(u8x16::splat(b'z' - b'_'));
        let length = (letters.to_bitmask() & 0x7fff).trailing_ones() as usize;
        let word = u128::from_le_bytes(bytes) & MASKS[length];
        let entry = &self.entries[usize::from(self.slots[slot(word, self.factor)])];
        (entry.word == word && !is_name_byte(bytes[length])).then_some((&entry.meaning, start + length))
    }
}
