//! The second stage of reading: the blocks and instructions of one function, their names, and its branches.
//!
//! The scan looks only at `=`, `:` and the starts of words, so it does not depend on how the text is split into lines.

use std::mem::discriminant;

use bumpalo::Bump;
use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use memchr::memchr;

use super::attributes::ValueAttributes;
use super::bytes::{name_end, name_start, past_blanks, past_spaces, run_start, short_number_before};
use super::globals::Signature;
use super::lexer::{Lexer, Token};
use super::locals::{Local, Locals, Written};
use super::marks::{Lanes, Marks, Pairs, Test};
use super::opcode::{Keyword, Opcode, State};
use super::operand::{continues_instruction, is_constant_expression};
use super::types::{FullType, skim_type};
use super::{ReadError, Result, Span};
use crate::engine::ir::{Block, Kind, Layout, Value};

/// The text of an argument or an instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    /// The start of its name, if that is written; else of its opcode.
    pub start: u32,
    /// The end of its opcode.
    pub operands: u32,
    /// The start of whatever comes next.
    pub end: u32,
    /// The number that it has if no name is written.
    pub number: u32,
    pub opcode: Opcode,
}

/// The label of a block, without the colon. It is empty if the block has only an implicit number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub start: u32,
    pub end: u32,
    pub number: u32,
}

pub(super) struct Outline<'a> {
    /// One for each argument and instruction.
    pub items: &'a [Item],
    pub labels: &'a [Label],
    pub locals: Locals<'a>,
    pub layout: Layout<'a>,
}

impl<'a> Outline<'a> {
    #[inline(never)]
    pub fn scan(text: &'a [u8], body: Span, signature: &Signature, arena: &'a Bump) -> Result<Self> {
        let (instructions, blocks) = (body.len() / 32 + signature.parameters.len(), body.len() / 200 + 2);
        let mut scanner = Scanner {
            text: &text[..body.end],
            arena,
            items: Vec::with_capacity_in(instructions, arena),
            kinds: Vec::with_capacity_in(instructions, arena),
            labels: Vec::with_capacity_in(blocks, arena),
            block_starts: Vec::with_capacity_in(blocks, arena),
            successor_starts: Vec::with_capacity_in(blocks, arena),
            targets: Vec::with_capacity_in(2 * blocks, arena),
            locals: Locals::new(instructions, arena),
            state: State::BetweenBlocks,
            last_string: 0,
            gap: Some(body.start),
            first_record: None,
        };
        for parameter in &signature.parameters {
            let Span { start, end } = parameter.name;
            let name = (start < end).then_some(Written { span: start + 1..end, number: None });
            let number = scanner.locals.define(text, name, Local::Value(Value(scanner.items.len() as u32)))?;
            let (start, end) = (start as u32, end as u32);
            scanner.items.push(Item { start, operands: end, end, number, opcode: Opcode::Unknown });
            scanner.kinds.push(Kind::Pure);
        }
        scanner.run(body.start)?;
        scanner.finish()
    }
}

struct Scanner<'a> {
    text: &'a [u8],
    arena: &'a Bump,
    items: Vec<'a, Item>,
    kinds: Vec<'a, Kind>,
    labels: Vec<'a, Label>,
    block_starts: Vec<'a, u32>,
    successor_starts: Vec<'a, u32>,
    /// The end of each `label`.
    targets: Vec<'a, u32>,
    locals: Locals<'a>,
    state: State,
    /// The start of the latest string, which may turn out to be a quoted name.
    last_string: usize,
    /// Unless an instruction is open, where the text began that must be blank.
    gap: Option<usize>,
    /// The first debug record since the last instruction. It belongs to the next one.
    first_record: Option<usize>,
}

/// What may start an instruction, a label, a branch target, a debug record or a string.
pub(super) struct Starts;

impl Test for Starts {
    const USUAL: usize = 6;

    #[inline(always)]
    fn passes<S: Simd>([earlier, before, byte, second, third]: [Lanes<S>; 5]) -> u64 {
        const GAPS: Pairs = Pairs::set(b",:)[]");
        const SYMBOLS: Pairs = Pairs::set(b"=:\"#");
        let after_gap = before.is_below(b'!') | before.is_among(GAPS) | before.is_above(b'z');
        let words = byte.is_above(b'`') & byte.is_below(b'{') & after_gap;
        // Inside a line only an opcode or `label` matters, and the commonest other words start like none of them:
        // `i32`, `x`, `nsw`, `noundef`, `to`, `eq`, and by pairs of letters `inbounds`, `align`, `float`, `double`,
        // `slt` and `ugt`; `ptr` by its fourth byte. The word after an `=` is read with that.
        let is_idle = earlier.is(b'=')
            | second.is_below(b':')
            | (byte.is(b'n') & !third.is(b't'))
            | (third.is(b' ') & !second.is(b'r'))
            | byte.is_paired(third, const { Pairs::new(b"iaf", b"bio") })
            | second.is_paired(third, const { Pairs::new(b"lgo", b"ttu") });
        let is_inside_line = before.is(b' ') & earlier.is_above(b' ');
        let pointers =
            (is_inside_line & byte.is(b'p') & third.is(b'r')).to_bitmask() & !third.is(b't').to_bitmask() >> 1;
        ((words & !(is_inside_line & is_idle)) | byte.is_among(SYMBOLS)).to_bitmask() & !pointers
    }
}

impl<'a> Scanner<'a> {
    fn run(&mut self, start: usize) -> Result<()> {
        let text = self.text;
        let mut resume = start;
        for at in Marks::<Starts>::new(text, start) {
            if at < resume {
                continue;
            }
            let byte = text[at];
            resume = if byte == b'=' {
                self.assignment(at)?
            } else if byte.is_ascii_lowercase() {
                self.word(at)?
            } else if byte == b':' {
                self.colon(at)?
            } else if byte == b'"' {
                self.last_string = at;
                at
            } else if text[at..].starts_with(b"#d") {
                self.record(at)?
            } else {
                at
            };
        }
        Ok(())
    }

    fn lexer(&self, at: usize) -> Lexer<'a> {
        Lexer::new(self.text, at..self.text.len())
    }

    /// The name, quoted or not, that ends at `end`.
    #[inline(always)]
    fn name_before(&self, end: usize) -> Written {
        let (number, start) = match short_number_before(self.text, end) {
            Some((number, start)) => (Some(number), start),
            None if self.text[end - 1] == b'"' => (None, self.last_string.max(1)),
            None => (None, name_start(self.text, end)),
        };
        Written { span: start..end, number }
    }

    /// The byte before the spaces that lead up to `at`.
    #[inline]
    fn byte_before(&self, at: usize) -> u8 {
        self.text[run_start(self.text, at, |byte| byte == b' ' || byte == b'\t') - 1]
    }

    #[inline(always)]
    fn assignment(&mut self, equals: usize) -> Result<usize> {
        let text = self.text;
        let is_spaced = matches!(text.get(equals - 2..equals + 3), Some([b'!'..=b'~', b' ', _, b' ', b'a'..=b'z']));
        let after_name = if is_spaced { equals - 1 } else { run_start(text, equals, |byte| byte <= b' ') };
        let name = self.name_before(after_name);
        if text[name.span.start - 1] != b'%' {
            let is_attribute = text[after_name - 1] == b'"';
            let error = || ReadError::new(equals..equals + 1, "expected a local name, such as `%x`, before `=`");
            return if is_attribute { Ok(equals + 1) } else { Err(error()) };
        }
        let start = if is_spaced { equals + 2 } else { self.lexer(equals + 1).start };
        let (keyword, end) = match Keyword::at(text, start) {
            Some((keyword, end)) if !keyword.is_statement => (keyword, end),
            Some((_, end)) => {
                return Err(ReadError::new(start..end, "this instruction has no result, so it cannot be given a name"));
            }
            None => (&Keyword::UNKNOWN, self.unknown_opcode(start)?),
        };
        self.instruction(Some(name), start..end, keyword)
    }

    /// The end of the word at `start`, if it may be an opcode.
    #[cold]
    fn unknown_opcode(&self, start: usize) -> Result<usize> {
        let lexer = self.lexer(start);
        let is_plausible = self.text.get(start).is_some_and(u8::is_ascii_lowercase) && !continues_instruction(&lexer);
        if is_plausible { Ok(lexer.end()) } else { Err(lexer.expected("an instruction")) }
    }

    #[inline(never)]
    fn colon(&mut self, colon: usize) -> Result<usize> {
        let name = self.name_before(colon);
        // Attributes and metadata have named fields: `memory(argmem: read)`.
        if matches!(self.byte_before(name.span.start), b'(' | b',') {
            return Ok(colon + 1);
        }
        self.end_item(name.span.start)?;
        self.check_terminated(name.span.clone())?;
        self.begin_block(name)?;
        // LLVM pads a label with some forty spaces.
        let next = past_blanks(self.text, past_spaces(self.text, colon + 1));
        self.gap = Some(next);
        Ok(next)
    }

    /// Passes over a debug record or a `uselistorder` directive.
    fn record(&mut self, start: usize) -> Result<usize> {
        self.end_item(start)?;
        self.first_record.get_or_insert(start);
        let rest = &self.text[start..];
        let line = &rest[..memchr(b'\n', rest).unwrap_or(0)];
        let end = match line {
            // A printed record fills its line, and ends with the number of its location.
            [fields @ .., b')']
                if fields[..run_start(fields, fields.len(), |b| b.is_ascii_digit())].ends_with(b", !") =>
            {
                start + line.len()
            }
            _ => {
                let mut lexer = self.lexer(start);
                let last_bracket = if rest[0] == b'#' { b'(' } else { b'{' };
                while !lexer.at(last_bracket) {
                    lexer.skip()?;
                }
                lexer.skip()?;
                lexer.previous_end
            }
        };
        self.gap = Some(end);
        Ok(end)
    }

    #[inline(always)]
    fn word(&mut self, start: usize) -> Result<usize> {
        let text = self.text;
        if text[start..].starts_with(b"label ") {
            return Ok(self.target(start + "label".len()));
        }
        match Keyword::at(text, start) {
            Some((keyword, end)) if (keyword.is_statement || keyword.is_call) && text.get(end) != Some(&b':') => {
                self.instruction(None, start..end, keyword)
            }
            found => self.other_word(start, found.map(|(keyword, _)| keyword)),
        }
    }

    #[inline(never)]
    fn other_word(&mut self, start: usize, keyword: Option<&Keyword>) -> Result<usize> {
        let end = name_end(self.text, start);
        let starts_instruction = match (&self.text[start..end], keyword) {
            _ if self.text.get(end) == Some(&b':') => false,
            (b"label", _) => return Ok(self.target(end)),
            (_, None) if !matches!(self.byte_before(start), b'\n' | b'\r') && self.gap.is_none() => false,
            (b"uselistorder", _) => return self.record(start),
            (_, None) => !continues_instruction(&self.lexer(start)) && self.follows_instruction(start),
            (_, Some(_)) => !is_constant_expression(self.lexer(start)) && self.follows_instruction(start),
        };
        if starts_instruction {
            self.instruction(None, start..end, keyword.unwrap_or(&Keyword::UNKNOWN))
        } else {
            Ok(end)
        }
    }

    /// Whether the text of the open instruction could end at `at`.
    #[cold]
    fn follows_instruction(&self, at: usize) -> bool {
        let (Some(item), None) = (self.items.last(), self.gap) else { return true };
        let mut lexer = Lexer::new(self.text, item.operands as usize..at);
        let mut last = Token::End;
        if item.opcode == Opcode::AtomicRmw {
            lexer.eat_word("volatile");
        }
        while !lexer.is(Token::End) {
            last = lexer.token();
            if lexer.skip().is_err() {
                return false;
            }
        }
        match last {
            Token::End => matches!(item.opcode, Opcode::Unreachable | Opcode::Unknown),
            _ => last != Token::Symbol(b','),
        }
    }

    #[inline]
    fn target(&mut self, after_keyword: usize) -> usize {
        if matches!(self.state, State::BetweenBlocks | State::AfterUnknown) {
            self.targets.push(after_keyword as u32);
        }
        after_keyword
    }

    /// Begins an instruction, and returns where the scan goes on.
    #[inline(always)]
    fn instruction(&mut self, name: Option<Written>, word: Span, keyword: &Keyword) -> Result<usize> {
        let start = name.as_ref().map_or(word.start, |name| name.span.start - 1);
        self.end_item(start)?;
        if matches!(self.state, State::BetweenBlocks | State::AfterUnknown) {
            self.begin_implicit_block(start)?;
        }
        if (keyword.state == State::AmongPhis) & (self.state != State::AmongPhis) {
            return Err(ReadError::new(word, "a phi must come before the other instructions of its block"));
        }
        let (operands, has_result, kind) = match keyword {
            Keyword { is_call: true, .. } => self.call(word, name.is_some(), keyword)?,
            _ => (
                word.end,
                name.is_some() || !(keyword.is_statement || keyword.state == State::AfterUnknown),
                keyword.kind,
            ),
        };
        let value = Local::Value(Value(self.items.len() as u32));
        let number = if has_result { self.locals.define(self.text, name, value)? } else { u32::MAX };
        self.items.push(Item {
            start: start as u32,
            operands: operands as u32,
            end: 0,
            number,
            opcode: keyword.opcode,
        });
        self.kinds.push(kind);
        (self.state, self.gap, self.first_record) = (keyword.state, None, None);
        Ok(operands)
    }

    /// Begins a block without a label for the instruction at `start`, if the last one was a terminator.
    #[inline(never)]
    fn begin_implicit_block(&mut self, start: usize) -> Result<()> {
        let branches = || self.successor_starts.last().is_some_and(|&first| self.targets.len() > first as usize);
        if self.state == State::AfterUnknown && !branches() {
            return Ok(());
        }
        let opening = self.first_record.unwrap_or(start);
        self.begin_block(Written { span: opening..opening, number: None })
    }

    /// Where the operands of a call start, whether it has a result, and its kind.
    #[inline(never)]
    fn call(&self, word: Span, is_named: bool, keyword: &Keyword) -> Result<(usize, bool, Kind)> {
        let (mut operands, is_plain) = (word.end, matches!(keyword.opcode, Opcode::Call));
        if is_plain && self.text[word.start] != b'c' {
            let mut lexer = self.lexer(operands);
            lexer.expect_word("call")?;
            operands = lexer.previous_end;
        }
        let callee = if is_named { None } else { self.void_callee(operands)? };
        let is_assumption =
            |callee: &Lexer| callee.at_word("@llvm.assume") || callee.at_word("@llvm.experimental.guard");
        let kind = if is_plain && callee.as_ref().is_some_and(is_assumption) { Kind::Assumption } else { keyword.kind };
        Ok((operands, callee.is_none(), kind))
    }

    /// If a call returns nothing, a cursor at its callee.
    fn void_callee(&self, operands: usize) -> Result<Option<Lexer<'a>>> {
        const USUAL: &[u8] = b" void @";
        if self.text[operands..].starts_with(USUAL) {
            return Ok(Some(self.lexer(operands + USUAL.len() - 1)));
        }
        let mut lexer = self.lexer(operands);
        ValueAttributes::of_result(&mut lexer)?;
        let is_void = match skim_type(&mut lexer)? {
            FullType::Function(result) => *result == FullType::Void,
            ty => ty == FullType::Void,
        };
        Ok(is_void.then_some(lexer))
    }

    /// Ends the open instruction at `at`. If none is open, nothing may have been passed over.
    #[inline(always)]
    fn end_item(&mut self, at: usize) -> Result<()> {
        match (self.gap, self.items.last_mut()) {
            (None, Some(item)) if item.operands as usize <= at => item.end = at as u32,
            (Some(gap), _) if gap == at || Lexer::new(self.text, gap..self.text.len()).start == at => {}
            (gap, _) => return Err(self.lexer(gap.unwrap_or(at)).expected("an instruction or a label")),
        }
        Ok(())
    }

    fn check_terminated(&self, next: Span) -> Result<()> {
        match self.state {
            State::BetweenBlocks | State::AfterUnknown => Ok(()),
            _ => Err(ReadError::new(next, "the block before this does not end in a terminator, such as `br` or `ret`")),
        }
    }

    #[inline(always)]
    fn begin_block(&mut self, label: Written) -> Result<()> {
        let (start, end) = (label.span.start as u32, label.span.end as u32);
        let number = self.locals.define(
            self.text,
            (start < end).then_some(label),
            Local::Block(Block(self.labels.len() as u32)),
        )?;
        self.labels.push(Label { start, end, number });
        self.block_starts.push(self.items.len() as u32);
        self.successor_starts.push(self.targets.len() as u32);
        self.state = State::AmongPhis;
        Ok(())
    }

    fn finish(mut self) -> Result<Outline<'a>> {
        let end = self.text.len();
        self.end_item(end)?;
        self.check_terminated(end..end + 1)?;
        if self.labels.is_empty() {
            return Err(ReadError::new(end..end + 1, "a function needs at least one block"));
        }
        self.block_starts.push(self.items.len() as u32);
        self.successor_starts.push(self.targets.len() as u32);
        let mut successors = Vec::with_capacity_in(self.targets.len(), self.arena);
        let mut lexer = self.lexer(end);
        for &target in &self.targets {
            lexer.seek(target as usize);
            let start = lexer.start;
            match self.locals.read_block(&mut lexer)? {
                Block(0) => {
                    let message = "the entry block of a function cannot be branched to";
                    return Err(ReadError::new(start..lexer.previous_end, message));
                }
                block => successors.push(block),
            }
        }
        for (&block_end, targets) in self.block_starts[1..].iter().zip(self.successor_starts.windows(2)) {
            let last = self.items[block_end as usize - 1];
            let (count, is) = (targets[1] - targets[0], |opcode| discriminant(&last.opcode) == discriminant(&opcode));
            let is_unfitting = (is(Opcode::Br) & !(1..=2).contains(&count))
                | (is(Opcode::Invoke) & (count != 2))
                | (is(Opcode::Switch) & (count == 0))
                | ((is(Opcode::Ret) | is(Opcode::Unreachable)) & (count > 0));
            if is_unfitting {
                let span = last.start as usize..last.operands as usize;
                return Err(ReadError::new(span, "this terminator has the wrong number of `label` operands"));
            }
        }
        let layout = Layout {
            block_starts: self.block_starts.into_bump_slice(),
            successor_starts: self.successor_starts.into_bump_slice(),
            successors: successors.into_bump_slice(),
            kinds: self.kinds.into_bump_slice(),
        };
        Ok(Outline {
            items: self.items.into_bump_slice(),
            labels: self.labels.into_bump_slice(),
            locals: self.locals,
            layout,
        })
    }
}
