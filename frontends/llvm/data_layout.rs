//! The sizes and alignments that `target datalayout` sets.

use super::bytes::decimal;
use super::error::excerpt;
use super::{ReadError, Result, Span};
use crate::engine::ir::Type;

#[derive(Clone, Copy, Debug)]
pub(super) struct PointerLayout {
    pub bits: u32,
    pub align: u64,
    index_bits: u16,
}

/// Alignments are in bytes. In each list a later entry replaces an earlier one.
#[derive(Debug)]
pub(super) struct DataLayout {
    pub big_endian: bool,
    pub native_widths: Vec<u32>,
    pub aggregate_align: u64,
    pub program_space: u32,
    /// The type `ptr`.
    plain_pointer: Type,
    /// The alignment of `i1`, `i2`, `i4` and so on, up to `i128`.
    usual_aligns: [u64; 8],
    pointers: Vec<(u32, PointerLayout)>,
    non_integral: Vec<u32>,
    /// The letter of the kind of type, its bits and its alignment.
    alignments: Vec<(u8, u64, u64)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        DataLayout {
            big_endian: false,
            native_widths: Vec::new(),
            aggregate_align: 1,
            program_space: 0,
            plain_pointer: Type::Pointer { space: 0, index_width: 64, plain: true },
            usual_aligns: [1, 1, 1, 1, 2, 4, 4, 4],
            pointers: vec![(0, PointerLayout { bits: 64, align: 8, index_bits: 64 })],
            non_integral: Vec::new(),
            alignments: vec![(b'i', 8, 1), (b'i', 16, 2), (b'i', 32, 4), (b'i', 64, 4)],
        }
    }
}

impl DataLayout {
    pub fn parse(text: &[u8], span: Span) -> Result<Self> {
        let mut layout = DataLayout::default();
        for item in text[span.clone()].split(|&byte| byte == b'-').filter(|item| !item.is_empty()) {
            let malformed =
                || ReadError::new(span.clone(), format!("`{}` is not valid in a data layout", excerpt(item)));
            layout.set(item).ok_or_else(malformed)?;
        }
        layout.plain_pointer = layout.listed_pointer_type(0);
        layout.usual_aligns = std::array::from_fn(|log2| layout.listed_integer_align(1 << log2));
        Ok(layout)
    }

    fn set(&mut self, item: &[u8]) -> Option<()> {
        let (letters, fields) = item.split_at(item.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let number = |field: &[u8]| if field.is_empty() { Some(0) } else { u32::try_from(decimal(field)?).ok() };
        let numbers: Option<Vec<u32>> = fields.split(|&byte| byte == b':').map(number).collect();
        let bytes = |bits: u32| Some(u64::from(bits / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        match (letters, numbers.as_deref()) {
            (b"e" | b"E", _) => self.big_endian = letters == b"E",
            (b"n", widths) => self.native_widths = widths?.to_vec(),
            (b"ni", spaces) => self.non_integral.extend(&spaces?[1..]),
            (b"a", Some(&[_, align, ..])) => self.aggregate_align = bytes(align)?,
            (b"P", Some(&[space])) => self.program_space = space,
            (&[kind @ (b'i' | b'f' | b'v')], Some(&[bits, align, ..])) => {
                self.alignments.push((kind, bits.into(), bytes(align)?));
            }
            ([b'p', flags @ ..], Some(&[space, bits, align, ref rest @ ..])) => {
                let index_bits = u16::try_from(*rest.get(1).unwrap_or(&bits)).ok().filter(|&bits| bits > 0)?;
                self.pointers.push((space, PointerLayout { bits, align: bytes(align)?, index_bits }));
                self.non_integral.extend((!flags.is_empty()).then_some(space));
            }
            (b"i" | b"f" | b"v" | b"p", _) => return None,
            _ => {}
        }
        Some(())
    }

    /// An address space that is not mentioned is laid out as space 0.
    #[inline]
    pub fn pointer(&self, space: u32) -> PointerLayout {
        let find = |space| self.pointers.iter().rfind(|entry| entry.0 == space);
        find(space).or_else(|| find(0)).unwrap_or(&self.pointers[0]).1
    }

    #[inline]
    pub fn pointer_type(&self, space: u32) -> Type {
        if space == 0 { self.plain_pointer } else { self.listed_pointer_type(space) }
    }

    #[inline(never)]
    fn listed_pointer_type(&self, space: u32) -> Type {
        let PointerLayout { bits, index_bits, .. } = self.pointer(space);
        let plain = bits == u32::from(index_bits) && !self.non_integral.contains(&space);
        Type::Pointer { space, index_width: index_bits, plain }
    }

    #[inline]
    pub fn integer_align(&self, bits: u64) -> u64 {
        let usual = self.usual_aligns.get(bits.trailing_zeros() as usize).filter(|_| bits.is_power_of_two());
        usual.copied().unwrap_or_else(|| self.listed_integer_align(bits))
    }

    /// That of the narrowest listed integer that is as wide, or else of the widest.
    fn listed_integer_align(&self, bits: u64) -> u64 {
        let integers = || self.alignments.iter().filter(|entry| entry.0 == b'i');
        let wider = integers().rev().filter(|entry| entry.1 >= bits).min_by_key(|entry| entry.1);
        wider.or_else(|| integers().max_by_key(|entry| entry.1)).map_or(1, |entry| entry.2)
    }

    /// That of a floating-point (`f`) or vector (`v`) type: as listed, or else its size rounded up to a power of two.
    pub fn natural_align(&self, kind: u8, bits: u64) -> u64 {
        let listed = self.alignments.iter().rfind(|entry| (entry.0, entry.1) == (kind, bits));
        listed.map_or_else(|| bits.div_ceil(8).next_power_of_two(), |entry| entry.2)
    }
}
