//! The S-expressions in which patterns, premises and conclusions are written.

use super::error::Checked;
use super::{Place, RuleError};

/// Lists may nest this deeply.
const MAX_DEPTH: usize = 32;

/// A word or a list, with its place in a rule file.
#[derive(Clone, Debug)]
pub struct Sexp {
    /// Where it is written.
    pub place: Place,
    /// The items, if it is a list. A list is not empty, and starts with a word.
    pub items: Box<[Sexp]>,
}

impl Sexp {
    /// Reads the one expression that fills `place`.
    pub(crate) fn parse(place: &Place) -> Checked<Sexp> {
        let mut reader = Reader::new(place);
        let sexp = reader.expression(0)?;
        match reader.peek() {
            None => Ok(sexp),
            Some(b')') => Err(RuleError::at(&reader.since(reader.at, 1), "this `)` closes nothing")),
            Some(_) => Err(RuleError::at(&reader.expression(0)?.place, "one string holds one expression")
                .help("put each premise in a string of its own")),
        }
    }

    /// The text, if it is a word.
    #[inline]
    pub fn word(&self) -> Option<&str> {
        self.items.is_empty().then(|| self.place.text())
    }

    /// The name with its `?`, if it is a variable.
    #[inline]
    pub fn variable(&self) -> Option<&str> {
        (self.place.bytes().first() == Some(&b'?')).then(|| self.place.text())
    }

    /// The value, if it is an integer.
    #[inline]
    pub fn literal(&self) -> Option<i128> {
        let last = self.place.file.text.as_bytes()[self.place.span().end - 1];
        last.is_ascii_digit().then(|| self.word()?.parse().ok())?
    }

    /// Whether it is the word, or has it at any depth.
    pub fn mentions(&self, word: &str) -> bool {
        self.word() == Some(word) || self.items.iter().any(|item| item.mentions(word))
    }

    /// The first word and the other items, if it is a list.
    #[inline]
    pub fn call(&self) -> Option<(&str, &[Sexp])> {
        self.items.split_first().map(|(name, arguments)| (name.place.text(), arguments))
    }
}

impl std::fmt::Display for Sexp {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some((name, arguments)) = self.call() else { return out.write_str(self.place.text()) };
        write!(out, "({name}")?;
        arguments.iter().try_for_each(|argument| write!(out, " {argument}"))?;
        out.write_str(")")
    }
}

struct Reader<'p> {
    place: &'p Place,
    /// The file, up to the end of the place.
    bytes: &'p [u8],
    at: usize,
    /// The items of the lists that are open. Each list then takes only the room that it needs.
    open: Vec<Sexp>,
}

impl<'p> Reader<'p> {
    fn new(place: &'p Place) -> Self {
        Reader {
            place,
            bytes: &place.file.text.as_bytes()[..place.span().end],
            at: place.span().start,
            open: Vec::with_capacity(24),
        }
    }

    #[inline]
    fn skip(&mut self, test: impl Fn(u8) -> bool) {
        let mut at = self.at;
        while self.bytes.get(at).is_some_and(|&byte| test(byte)) {
            at += 1;
        }
        self.at = at;
    }

    #[inline]
    fn peek(&mut self) -> Option<u8> {
        self.skip(|byte| byte.is_ascii_whitespace());
        self.bytes.get(self.at).copied()
    }

    #[inline]
    fn word(&mut self) -> Sexp {
        let start = self.at;
        self.skip(|byte| byte > b')' || !(byte.is_ascii_whitespace() || matches!(byte, b'(' | b')')));
        Sexp { place: self.since(start, self.at - start), items: Box::default() }
    }

    #[inline]
    fn since(&self, start: usize, length: usize) -> Place {
        Place::new(&self.place.file, start..start + length)
    }

    fn expression(&mut self, depth: usize) -> Checked<Sexp> {
        let (first, start) = (self.peek(), self.at);
        let error = |this: &Self, length, message: &str| Err(RuleError::at(&this.since(start, length), message));
        match first {
            None | Some(b')') => return error(self, first.map_or(0, |_| 1), "expected an expression"),
            Some(b'(') if depth == MAX_DEPTH => {
                return error(self, 1, &format!("lists nest more than {MAX_DEPTH} deep"));
            }
            Some(b'(') => self.at += 1,
            Some(_) => return Ok(self.word()),
        }
        let first_item = self.open.len();
        loop {
            match self.peek() {
                None => return error(self, 1, "this `(` is never closed"),
                Some(b')') => break,
                Some(b'(') => self.expression(depth + 1).map(|list| self.open.push(list))?,
                Some(_) => {
                    let word = self.word();
                    self.open.push(word);
                }
            }
        }
        self.at += 1;
        let items: Box<[Sexp]> = self.open.split_off(first_item).into();
        if items.first().and_then(Sexp::word).is_none() {
            return error(self, self.at - start, "a list starts with a name");
        }
        Ok(Sexp { place: self.since(start, self.at - start), items })
    }
}
