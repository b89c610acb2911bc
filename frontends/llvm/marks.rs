//! A scan that stops only at the bytes that a test picks out.
//!
//! The test runs on 64 positions at a time, and compiles to vector instructions if it has no branch.

const CHUNK: usize = 64;

/// The byte before a position, the byte at it, and the two after it.
pub(super) type Around = [u8; 4];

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
        let window: &[u8; CHUNK + 3] = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; CHUNK + 3];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let mut passed = [0u8; CHUNK];
        for (at, passed) in passed.iter_mut().enumerate() {
            *passed = (self.test)([window[at], window[at + 1], window[at + 2], window[at + 3]]).into();
        }
        // The product gathers the low bit of each of eight bytes in its top byte.
        let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let groups = std::hint::black_box(&passed).as_chunks().0;
        self.pending = groups.iter().rev().fold(0, |bits, bytes| bits << 8 | gather(bytes));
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

/// Whether `byte` may start a string or a comment.
#[inline]
pub(super) fn opens_string_or_comment(byte: u8) -> bool {
    (byte == b'"') | (byte == b';') | (byte == b'/')
}
