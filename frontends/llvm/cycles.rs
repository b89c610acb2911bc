//! A quick test that rules out loops, so that most functions are never read.

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::bytes::{is_name_byte, name_end, name_start};
use super::marks::{Lanes, Marks, Test};
use super::module::Module;

/// The colon of a label, and the middle of the word `label`.
struct Labels;

impl Test for Labels {
    const USUAL: usize = 3;

    #[inline(always)]
    fn passes<S: Simd>([first, _, middle, _, last]: [Lanes<S>; 5]) -> u64 {
        ((first.is(b'l') & middle.is(b'b') & last.is(b'l')) | middle.is(b':')).to_bitmask()
    }
}

impl Module<'_> {
    /// False only if every branch of a function goes to a label further down, so that it has no cycle.
    pub fn may_loop(&self, index: usize) -> bool {
        let body = self.functions[index].body.clone();
        let text = &self.text[..body.end];
        let mut is_defined = FxHashMap::<&[u8], bool>::with_capacity_and_hasher(56, Default::default());
        let mut undefined = 0usize;
        for at in Marks::<Labels>::new(text, body.start) {
            match text[at] {
                b':' => {
                    let label = &text[name_start(text, at)..at];
                    undefined -= usize::from(is_defined.insert(label, true) == Some(false));
                }
                _ if text[at - 2..at + 3] != *b"label" || text.get(at + 3).is_some_and(|&byte| is_name_byte(byte)) => {}
                _ => {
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
            }
        }
        undefined > 0
    }
}
