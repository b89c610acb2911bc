//! The second stage of reading: the blocks and instructions of one function, their names, and its branches.
//!
//! The scan looks only at `=`, `:` and the starts of words, so it does not depend on how the text is split into lines.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use memchr::memchr;

use super::attributes::ValueAttributes;
use super::bytes::{name_end, name_start, past_blanks, past_string_or_comment, run_start};
use super::globals::Signature;
use super::lexer::{Lexer, Token};
use super::locals::{Local, Locals};
use super::marks::{Around, Marks, Test, opens_string_or_comment};
use super::opcode::Opcode;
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
            let name = (start < end).then_some(start + 1..end);
            let number = scanner.locals.define(text, name, Local::Value(Value(scanner.items.len() as u32)))?;
            let (start, end) = (start as u32, end as u32);
            scanner.items.push(Item { start, operands: end, end, number, opcode: Opcode::Unknown });
            scanner.kinds.push(Kind::Pure);
        }
        scanner.run(body.start)?;
        scanner.finish()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No block has begun, or the last instruction is a terminator.
    BetweenBlocks,
    AfterLabel,
    After(Opcode),
}

struct Scanner<'a> {
    text: &'a [u8],
    arena: &'a Bump,
    items: Vec<'a, Item>,
    kinds: Vec<'a, Kind>,
    labels: Vec<'a, Label>,
    block_starts: Vec<'a, u32>,
    successor_starts: Vec<'a, u32>,
    /// The name after each `label`.
    targets: Vec<'a, (u32, u32)>,
    locals: Locals<'a>,
    state: State,
    /// The start of the latest string, which may turn out to be a quoted name.
    last_string: usize,
    /// Unless an instruction is open, where the text began that must be blank.
    gap: Option<usize>,
    /// The first debug record since the last instruction. It belongs to the next one.
    first_record: Option<usize>,
}

/// What may start an instruction, a label, a branch target, a debug record, a string or a comment.
struct Starts;

impl Test for Starts {
    #[inline(always)]
    fn passes([earlier, before, byte, second, third]: Around) -> bool {
        let after_gap = (before <= b' ')
            | (before == b',')
            | (before == b':')
            | (before == b')')
            | (before | 0x20 == b'{')
            | (before | 0x20 == b'}');
        // Inside a line only an opcode or `label` matters, and the commonest other words start like none of them:
        // `i32`, `inbounds`, `ptr`, `nsw`, `noundef`, `align`, `to`, `eq`, `x`, `slt` and `ugt`.
        let is_inside_line = (before == b' ') & (earlier > b' ');
        let is_idle = ((byte == b'i') & ((second <= b'9') | (third == b'b')))
            | ((byte == b'p') & (second == b't') & (third == b'r'))
            | ((byte == b'n') & (third != b't'))
            | ((byte == b'a') & (third == b'i'))
            | ((third == b' ') & (second != b'r'))
            | (second == b' ')
            | ((third == b't') & ((second == b'l') | (second == b'g')));
        ((byte.wrapping_sub(b'a') < 26) & after_gap & !(is_inside_line & is_idle))
            | (byte == b'=')
            | (byte == b':')
            | ((byte == b'#') & (second == b'd'))
            | opens_string_or_comment(byte)
    }
}

impl<'a> Scanner<'a> {
    fn run(&mut self, start: usize) -> Result<()> {
        let text = self.text;
        let mut marks = Marks::<Starts>::new(text, start);
        while let Some(at) = marks.next() {
            let resume = match text[at] {
                b'=' => self.assignment(at)?,
                b':' => self.colon(at)?,
                b'#' => self.record(at)?,
                b'a'..=b'z' => self.word(at)?,
                byte => {
                    if byte == b'"' {
                        self.last_string = at;
                    }
                    past_string_or_comment(text, at)
                }
            };
            marks.seek(resume);
        }
        Ok(())
    }

    fn lexer(&self, at: usize) -> Lexer<'a> {
        Lexer::new(self.text, at..self.text.len())
    }

    /// The start of the name, quoted or not, that ends at `end`.
    #[inline]
    fn name_before(&self, end: usize) -> usize {
        if self.text[end - 1] == b'"' { self.last_string.max(1) } else { name_start(self.text, end) }
    }

    /// The byte before the spaces that lead up to `at`.
    #[inline]
    fn byte_before(&self, at: usize) -> u8 {
        self.text[run_start(self.text, at, |byte| byte == b' ' || byte == b'\t') - 1]
    }

    #[inline(always)]
    fn assignment(&mut self, equals: usize) -> Result<usize> {
        let text = self.text;
        let after_name = run_start(text, equals, |byte| byte <= b' ');
        let name = self.name_before(after_name);
        if text[name - 1] != b'%' {
            let is_attribute = text[after_name - 1] == b'"';
            let error = || ReadError::new(equals..equals + 1, "expected a local name, such as `%x`, before `=`");
            return if is_attribute { Ok(equals + 1) } else { Err(error()) };
        }
        let start = past_blanks(text, equals + 1 + usize::from(text.get(equals + 1) == Some(&b' ')));
        let end = name_end(text, start);
        let opcode = Opcode::of(&text[start..end]);
        if opcode.is_statement() {
            return Err(ReadError::new(start..end, "this instruction has no result, so it cannot be given a name"));
        }
        if opcode == Opcode::Unknown {
            let lexer = self.lexer(start);
            if !text.get(start).is_some_and(u8::is_ascii_lowercase) || continues_instruction(&lexer) {
                return Err(lexer.expected("an instruction"));
            }
        }
        self.instruction(Some(name..after_name), start..end, opcode)
    }

    #[inline(always)]
    fn colon(&mut self, colon: usize) -> Result<usize> {
        let name = self.name_before(colon);
        // Attributes and metadata have named fields: `memory(argmem: read)`.
        if matches!(self.byte_before(name), b'(' | b',') {
            return Ok(colon + 1);
        }
        self.end_item(name)?;
        self.check_terminated(name..colon)?;
        self.begin_block(name..colon)?;
        // LLVM pads a label with some forty spaces.
        let padding = self.text[colon + 1..].as_chunks().0.iter().take_while(|&bytes| *bytes == [b' '; 8]).count();
        let next = past_blanks(self.text, colon + 1 + 8 * padding);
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
        let end = name_end(text, start);
        let word = &text[start..end];
        if text.get(end) == Some(&b':') {
            return Ok(end);
        }
        if word == b"label" {
            return Ok(self.target(end));
        }
        let opcode = Opcode::of(word);
        let starts_instruction = match opcode {
            Opcode::Unknown if !matches!(self.byte_before(start), b'\n' | b'\r') && self.gap.is_none() => false,
            Opcode::Unknown if word == b"uselistorder" => return self.record(start),
            Opcode::Unknown => !continues_instruction(&self.lexer(start)) && self.follows_instruction(start),
            _ if opcode.is_statement() || opcode.is_call() => true,
            _ => !is_constant_expression(self.lexer(start)) && self.follows_instruction(start),
        };
        if starts_instruction { self.instruction(None, start..end, opcode) } else { Ok(end) }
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
        while lexer.token != Token::End {
            last = lexer.token;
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
        if !matches!(self.state, State::BetweenBlocks | State::After(Opcode::Unknown)) {
            return after_keyword;
        }
        let name = match self.text[after_keyword..] {
            [b' ', b'%', first, ..] if first != b'"' => after_keyword + 1..name_end(self.text, after_keyword + 2),
            _ => self.lexer(after_keyword).span(),
        };
        self.targets.push((name.start as u32, name.end as u32));
        name.end
    }

    /// Begins an instruction, and returns where the scan goes on.
    #[inline(always)]
    fn instruction(&mut self, name: Option<Span>, keyword: Span, opcode: Opcode) -> Result<usize> {
        let text = self.text;
        let start = name.as_ref().map_or(keyword.start, |name| name.start - 1);
        self.end_item(start)?;
        let opening = self.first_record.take().unwrap_or(start);
        let branches = || self.successor_starts.last().is_some_and(|&first| self.targets.len() > first as usize);
        if self.state == State::BetweenBlocks || (self.state == State::After(Opcode::Unknown) && branches()) {
            self.begin_block(opening..opening)?;
        }
        if opcode == Opcode::Phi && !matches!(self.state, State::AfterLabel | State::After(Opcode::Phi)) {
            return Err(ReadError::new(keyword, "a phi must come before the other instructions of its block"));
        }
        let mut operands = keyword.end;
        if opcode == Opcode::Call && text[keyword.start] != b'c' {
            let call = self.lexer(operands);
            if call.word() != b"call" {
                return Err(call.expected("`call`"));
            }
            operands = call.end;
        }
        let (has_result, kind) = match opcode {
            _ if name.is_some() => (true, opcode.kind()),
            _ if opcode.is_call() => match self.void_callee(operands)? {
                Some(b"@llvm.assume" | b"@llvm.experimental.guard") if opcode == Opcode::Call => {
                    (false, Kind::Assumption)
                }
                callee => (callee.is_none(), opcode.kind()),
            },
            _ => (!opcode.is_statement() && opcode != Opcode::Unknown, opcode.kind()),
        };
        let number = if has_result {
            self.locals.define(self.text, name, Local::Value(Value(self.items.len() as u32)))?
        } else {
            u32::MAX
        };
        self.items.push(Item { start: start as u32, operands: operands as u32, end: 0, number, opcode });
        self.kinds.push(kind);
        self.state = if opcode.is_terminator() { State::BetweenBlocks } else { State::After(opcode) };
        self.gap = None;
        Ok(operands)
    }

    /// If a call returns nothing, the first token of its callee.
    fn void_callee(&self, operands: usize) -> Result<Option<&'a [u8]>> {
        const USUAL: &[u8] = b" void @";
        if self.text[operands..].starts_with(USUAL) {
            return Ok(Some(self.lexer(operands + USUAL.len() - 1).text()));
        }
        let mut lexer = self.lexer(operands);
        ValueAttributes::of_result(&mut lexer)?;
        let is_void = match skim_type(&mut lexer)? {
            FullType::Function(result) => *result == FullType::Void,
            ty => ty == FullType::Void,
        };
        Ok(is_void.then(|| lexer.text()))
    }

    /// Ends the open instruction at `at`. If none is open, nothing may have been passed over.
    #[inline(always)]
    fn end_item(&mut self, at: usize) -> Result<()> {
        match (self.gap, self.items.last_mut()) {
            (None, Some(item)) if item.operands as usize <= at => item.end = at as u32,
            (Some(gap), _) if past_blanks(self.text, gap) == at => {}
            (gap, _) => return Err(self.lexer(gap.unwrap_or(at)).expected("an instruction or a label")),
        }
        Ok(())
    }

    fn check_terminated(&self, next: Span) -> Result<()> {
        match self.state {
            State::BetweenBlocks | State::After(Opcode::Unknown) => Ok(()),
            _ => Err(ReadError::new(next, "the block before this does not end in a terminator, such as `br` or `ret`")),
        }
    }

    #[inline]
    fn begin_block(&mut self, label: Span) -> Result<()> {
        let (start, end) = (label.start as u32, label.end as u32);
        let number = self.locals.define(
            self.text,
            (start < end).then_some(label),
            Local::Block(Block(self.labels.len() as u32)),
        )?;
        self.labels.push(Label { start, end, number });
        self.block_starts.push(self.items.len() as u32);
        self.successor_starts.push(self.targets.len() as u32);
        self.state = State::AfterLabel;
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
        for &(start, end) in &self.targets {
            let name = start as usize..end as usize;
            match self.locals.block(self.text, name.clone())? {
                Block(0) => return Err(ReadError::new(name, "the entry block of a function cannot be branched to")),
                block => successors.push(block),
            }
        }
        for (&block_end, targets) in self.block_starts[1..].iter().zip(self.successor_starts.windows(2)) {
            let last = self.items[block_end as usize - 1];
            let is_fitting = match (last.opcode, targets[1] - targets[0]) {
                (Opcode::Br, count) => count == 1 || count == 2,
                (Opcode::Invoke, count) => count == 2,
                (Opcode::Switch, count) => count > 0,
                (Opcode::Ret | Opcode::Unreachable, count) => count == 0,
                _ => true,
            };
            if !is_fitting {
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
