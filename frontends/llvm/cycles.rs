//! A quick test that rules out loops, so that most functions are never read.

use rustc_hash::FxHashMap;

use super::bytes::{is_name_byte, name_end, name_start, past_string_or_comment};
use super::marks::{Around, Marks, Test, opens_string_or_comment};
use super::module::Module;

/// The colon of a label, the middle of the word `label`, and what may hide one.
struct Labels;

impl Test for Labels {
    #[inline(always)]
    fn passes([l, _, b, _, last]: Around) -> bool {
        // Tests of adjacent bytes would be merged into wider ones, which vectorise badly.
        let is_word = (l == b'l') & (b == b'b') & (last == b'l');
        is_word | (b == b':') | opens_string_or_comment(b)
    }
}

impl Module<'_> {
    /// False only if every branch of a function goes to a label further down, so that it has no cycle.
    pub fn may_loop(&self, index: usize) -> bool {
        let body = self.functions[index].body.clone();
        let text = &self.text[..body.end];
        let mut marks = Marks::<Labels>::new(text, body.start);
        let mut is_defined = FxHashMap::<&[u8], bool>::with_capacity_and_hasher(56, Default::default());
        let mut undefined = 0usize;
        while let Some(at) = marks.next() {
            match text[at] {
                b':' => {
                    let label = &text[name_start(text, at)..at];
                    undefined -= usize::from(is_defined.insert(label, true) == Some(false));
                }
                b'b' if text[at - 2..at + 3] != *b"label"
                    || text.get(at + 3).is_some_and(|&byte| is_name_byte(byte)) => {}
                b'b' => {
                    // Only the spelling that LLVM prints, without quotes, is followed here.
                    let [b' ', b'%', first, ..] = text[at + 3..] else { return true };
                    let label = &text[at + 5..name_end(text, at + 5)];
                    match is_defined.insert(label, false) {
                        _ if first == b'"' => return true,
                        Some(true) => return true,
                        Some(false) => {}
                        None => undefined += 1,
                    }
                }
                _ => marks.seek(past_string_or_comment(text, at)),
            }
        }
        undefined > 0
    }
}
