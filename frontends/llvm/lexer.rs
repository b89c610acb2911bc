//! The tokens of LLVM IR.

use super::bytes::{decimal, is_name_byte, name_bits, past_blanks, past_string_or_comment, run_end};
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

/// For the first byte of a usual token, its kind and whether it goes on with the bytes of a name.
static USUAL: [Option<(Token, bool)>; 256] = {
    let (mut table, mut byte) = ([None; 256], 0);
    while byte < 128u8 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' => Some((Token::Word, true)),
            b'%' => Some((Token::Local, true)),
            b'@' => Some((Token::Global, true)),
            b'!' => Some((Token::Metadata, true)),
            b',' | b'[' | b']' | b'(' | b')' | b'=' => Some((Token::Symbol(byte), false)),
            _ => None,
        };
        byte += 1;
    }
    table
};

/// A cursor over the tokens of a piece of a module. Positions are those of the whole module.
#[derive(Clone, Debug)]
pub struct Lexer<'t> {
    /// The text, up to the end of the piece.
    text: &'t [u8],
    /// All of it, for looking at many bytes at once.
    whole: &'t [u8],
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
        let mut lexer =
            Lexer { text: &text[..span.end], whole: text, token: Token::End, start: at, end: at, previous_end: at };
        lexer.advance();
        lexer
    }

    /// Moves to the next token.
    #[inline(never)]
    pub fn advance(&mut self) {
        self.previous_end = self.end;
        if self.advance_to_usual().is_none() {
            self.advance_to_any();
        }
    }

    /// Moves past one space at most, to a short token without quotes or escapes. No branch depends on which it is.
    #[inline(always)]
    fn advance_to_usual(&mut self) -> Option<()> {
        let window: &[u8; 19] = self.whole.get(self.end..)?.first_chunk()?;
        let gap = usize::from(window[0] == b' ');
        let (token, has_name) = USUAL[usize::from(window[gap])]?;
        let name = name_bits(window[gap + 1..].first_chunk()?).trailing_ones() as usize;
        let length = 1 + usize::from(has_name) * name;
        let (start, next) = (self.end + gap, window[gap + length]);
        let is_unusual = (start + length > self.text.len())
            | (length > 16)
            | (next == b'"')
            | (next == b'\\')
            | ((token == Token::Metadata) & (length == 1));
        (!is_unusual).then(|| (self.token, self.start, self.end) = (token, start, start + length))
    }

    #[inline(never)]
    fn advance_to_any(&mut self) {
        let text = self.text;
        let start = match &text[self.end.min(text.len())..] {
            // The end of an instruction, as LLVM prints it.
            b"\n  " | b"\n\n" => text.len(),
            [b' ', b'0'..=b'9', ..] => self.end + 1,
            _ => past_blanks(text, self.end),
        };
        self.start = start;
        let Some(&first) = text.get(start) else {
            (self.token, self.end) = (Token::End, start);
            return;
        };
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
        let next = self.end + usize::from(self.text.get(self.end) == Some(&b' '));
        self.text.get(past_blanks(self.text, next)).copied()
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
        if self.eat(symbol) { Ok(()) } else { Err(self.expected_exactly(&[symbol])) }
    }

    /// Moves past `word`, which must be there.
    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_exactly(word.as_bytes())) }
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

    #[cold]
    fn expected_exactly(&self, token: &[u8]) -> ReadError {
        self.expected(&format!("`{}`", excerpt(token)))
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
