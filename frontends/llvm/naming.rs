//! A copy of a module in which nothing local is numbered. LLVM numbers a whole module again for each numbered value
//! that it prints, so its printers are quadratic on the original.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::lexer::Token;
use super::module::Module;
use super::{Arena, Span};

impl Module<'_> {
    /// A prefix that turns numbers into names that the module does not have.
    pub fn unused_prefix(&self) -> String {
        let mut candidates = (1..).map(|attempt| format!("slot{attempt}_."));
        candidates.find(|prefix| memmem::find(self.text, prefix.as_bytes()).is_none()).unwrap_or_default()
    }

    /// The text with `prefix` before each local number, written or implied. A function that is not `wanted`, or cannot
    /// be read, has its body emptied where that keeps the module valid.
    pub fn with_names(&self, prefix: &str, wanted: impl Fn(usize) -> bool) -> Vec<u8> {
        let addressed: FxHashSet<&[u8]> = memmem::find_iter(self.text, "blockaddress")
            .map(|at| {
                let mut lexer = self.lexer(at..self.text.len());
                lexer.advance();
                lexer.advance();
                lexer.text()
            })
            .collect();
        let (mut copy, mut arena) = (Vec::with_capacity(self.text.len()), Arena::new());
        let mut done = if self.text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        for (index, place) in self.functions.iter().enumerate() {
            arena.reset();
            let is_kept = wanted(index) || addressed.contains(&self.text[place.name.clone()]);
            let Some((_, body)) = is_kept.then(|| self.function(index, &arena).ok()).flatten() else {
                self.copy_named(&mut copy, done..place.body.start, prefix);
                copy.extend(b" unreachable ");
                done = place.body.end;
                continue;
            };
            let labels = body.outline.labels.iter().filter_map(|label| match self.text[label.start as usize] {
                _ if label.start == label.end => Some((label.start, format!("\n{prefix}{}: ", label.number))),
                b'0'..=b'9' if self.text[label.start as usize..label.end as usize].iter().all(u8::is_ascii_digit) => {
                    Some((label.start, prefix.into()))
                }
                _ => None,
            });
            let arguments = body.signature.parameters.len();
            let unnamed = body.outline.items.iter().enumerate().filter_map(|(index, item)| {
                let is_unnamed =
                    item.number != u32::MAX && (item.start == item.end || self.text[item.start as usize] != b'%');
                is_unnamed.then(|| {
                    (item.start, format!(" %{prefix}{}{}", item.number, if index < arguments { "" } else { " = " }))
                })
            });
            let mut insertions: Vec<_> = labels.chain(unnamed).collect();
            insertions.sort_by_key(|insertion| insertion.0);
            for (at, insertion) in insertions {
                self.copy_named(&mut copy, std::mem::replace(&mut done, at as usize)..at as usize, prefix);
                copy.extend(insertion.bytes());
            }
        }
        self.copy_named(&mut copy, done..self.text.len(), prefix);
        copy
    }

    fn copy_named(&self, copy: &mut Vec<u8>, span: Span, prefix: &str) {
        let (mut lexer, mut done) = (self.lexer(span.clone()), span.start);
        while !lexer.is(Token::End) {
            if let [b'%', b'0'..=b'9', ..] = lexer.text() {
                copy.extend(&self.text[std::mem::replace(&mut done, lexer.start + 1)..=lexer.start]);
                copy.extend(prefix.bytes());
            }
            lexer.advance();
        }
        copy.extend(&self.text[done..span.end]);
    }
}
