//! The tokens of LLVM IR.

use memchr::{memchr, memchr2, memmem};

use super::error::excerpt;
use super::{ReadError, Result, Span};

/// What kind of token some text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// A keyword, or a type such as `i32`.
    Word,
    /// `%name`, `%7` or `%"a b"`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name` or `!7`.
    Metadata,
    /// `#7`, or the start of a debug record.
    Hash,
    /// An integer or a floating-point number.
    Number,
    /// A string with its quotes.
    String,
    /// Any other byte.
    Symbol(u8),
    /// There is no more text.
    End,
}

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

/// A cursor over the tokens of a piece of a module. Positions are those of the whole module.
#[derive(Clone, Debug)]
pub struct Lexer<'t> {
    text: &'t [u8],
    /// The current token.
    pub token: Token,
    /// Where it starts.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
    /// Where the token before it ends.
    pub previous_end: usize,
}

impl<'t> Lexer<'t> {
    /// A cursor at the first token of `text[span]`.
    #[inline]
    pub fn new(text: &'t [u8], span: Span) -> Self {
        let at = span.start;
        let mut lexer = Lexer { text: &text[..span.end], token: Token::End, start: at, end: at, previous_end: at };
        lexer.advance();
        lexer
    }

    /// Moves to the next token.
    pub fn advance(&mut self) {
        let text = self.text;
        self.previous_end = self.end;
        let start = self.end + usize::from(text.get(self.end) == Some(&b' '));
        let is_blank = |byte: &u8| (*byte <= b' ') | (*byte == b';') | (*byte == b'/');
        let start = if text.get(start).is_some_and(is_blank) { past_blanks(text, start) } else { start };
        self.start = start;
        let Some(&first) = text.get(start) else {
            (self.token, self.end) = (Token::End, start);
            return;
        };
        if first == b',' {
            (self.token, self.end) = (Token::Symbol(first), start + 1);
            return;
        }
        let second = text.get(start + 1).copied().unwrap_or(0);
        let bare = || run_end(text, start + 1, is_name_byte);
        let name = || if second == b'"' { past_string_or_comment(text, start + 1) } else { bare() };
        (self.token, self.end) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => (Token::Word, bare()),
            b'%' => (Token::Local, name()),
            b'@' => (Token::Global, name()),
            b'$' => (Token::Comdat, name()),
            b'#' => (Token::Hash, bare()),
            b'!' if is_name_byte(second) || second == b'\\' => {
                (Token::Metadata, run_end(text, start + 1, |byte| is_name_byte(byte) || byte == b'\\'))
            }
            b'0' if second == b'x' => (Token::Number, bare()),
            b'0'..=b'9' | b'-' | b'+' => {
                let digits = run_end(text, start + 1, |byte| byte.is_ascii_digit());
                let is_real = text.get(digits) == Some(&b'.') || (digits == start + 1 && !first.is_ascii_digit());
                (Token::Number, run_end(text, digits, |byte| is_real && (is_name_byte(byte) || byte == b'+')))
            }
            b'"' => (Token::String, past_string_or_comment(text, start)),
            _ => (Token::Symbol(first), start + 1),
        };
    }

    /// Moves to the first token at or after `position`.
    pub fn seek(&mut self, position: usize) {
        self.end = position;
        self.advance();
    }

    /// The text of the current token.
    #[inline]
    pub fn text(&self) -> &'t [u8] {
        &self.text[self.start..self.end]
    }

    /// The current token if it is a word, else nothing.
    #[inline]
    pub fn word(&self) -> &'t [u8] {
        if self.token == Token::Word { self.text() } else { b"" }
    }

    /// Where the current token is.
    #[inline]
    pub fn span(&self) -> Span {
        self.start..self.end
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.text.get(past_blanks(self.text, self.end)).copied()
    }

    /// Returns the text of the current token, and moves on.
    #[inline]
    pub fn take(&mut self) -> &'t [u8] {
        let text = self.text();
        self.advance();
        text
    }

    /// Whether the current token is `symbol`.
    #[inline]
    pub fn at(&self, symbol: u8) -> bool {
        self.token == Token::Symbol(symbol)
    }

    /// Moves past `symbol`, if that is the current token.
    #[inline]
    pub fn eat(&mut self, symbol: u8) -> bool {
        let found = self.at(symbol);
        if found {
            self.advance();
        }
        found
    }

    /// Moves past `word`, if that is the current token.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.text() == word.as_bytes();
        if found {
            self.advance();
        }
        found
    }

    /// Moves past `symbol`, which must be there.
    #[inline]
    pub fn expect(&mut self, symbol: u8) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(symbol)))) }
    }

    /// Moves past `word`, which must be there.
    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Reads a number without a sign.
    pub fn number<N: TryFrom<u64>>(&mut self) -> Result<N> {
        let number = decimal(self.text()).and_then(|number| number.try_into().ok());
        let number = number.ok_or_else(|| self.expected("a number in range"))?;
        self.advance();
        Ok(number)
    }

    /// Reads `(N)`.
    pub fn bracketed_number<N: TryFrom<u64>>(&mut self) -> Result<N> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')')?;
        Ok(number)
    }

    /// Moves past the current token; if that opens a bracket, past the one that closes it.
    pub fn skip(&mut self) -> Result<()> {
        match self.token {
            Token::Symbol(b'(' | b'[' | b'{' | b'<') => self.end = self.closing_bracket()? + 1,
            Token::Symbol(b')' | b']' | b'}' | b'>') => {
                return Err(ReadError::new(self.span(), "this bracket closes nothing"));
            }
            Token::String if self.end - self.start < 2 || self.text[self.end - 1] != b'"' => {
                return Err(ReadError::new(self.start..self.start + 1, "this string never ends"));
            }
            Token::End => return Err(self.expected("more")),
            _ => {}
        }
        self.advance();
        Ok(())
    }

    fn closing_bracket(&self) -> Result<usize> {
        let (mut at, mut depth) = (self.start, 0usize);
        while let Some(byte) = self.text.get(at) {
            match byte {
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' if depth == 1 => return Ok(at),
                b')' | b']' | b'}' | b'>' => depth -= 1,
                b'"' | b';' | b'/' => at = past_string_or_comment(self.text, at) - 1,
                _ => {}
            }
            at += 1;
        }
        Err(ReadError::new(self.span(), "this bracket is never closed"))
    }

    /// The error for finding the current token in place of `what`.
    #[cold]
    pub fn expected(&self, what: &str) -> ReadError {
        match self.token {
            Token::End => ReadError::new(self.previous_end..self.previous_end, format!("expected {what} after this")),
            _ => ReadError::new(self.span(), format!("expected {what}, found `{}`", excerpt(self.text()))),
        }
    }
}
