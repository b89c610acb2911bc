//! The names of a function's values and blocks. Numbers are looked up without hashing.

use std::borrow::Cow;

use bumpalo::Bump;
use bumpalo::collections::Vec;
use rustc_hash::FxBuildHasher;

use super::error::excerpt;
use super::lexer::Lexer;
use super::module::by_number;
use super::names::Name;
use super::{ReadError, Result, Span};
use crate::engine::ir::{Block, Value};

pub(super) type ArenaMap<'a, K, V> = hashbrown::HashMap<K, V, FxBuildHasher, &'a Bump>;

/// What a local name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Local {
    /// An argument or an instruction.
    Value(Value),
    /// A block.
    Block(Block),
}

pub(super) struct Locals<'a> {
    numbered: Vec<'a, (u32, Local)>,
    next_number: u32,
    named: ArenaMap<'a, &'a [u8], Local>,
}

/// A name where it is defined, without its sigil.
pub(super) struct Written {
    pub span: Span,
    /// Its value, if it is already known to be a number.
    pub number: Option<u32>,
}

impl<'a> Locals<'a> {
    /// An empty table for about this many values.
    pub fn new(expected: usize, arena: &'a Bump) -> Self {
        Locals {
            numbered: Vec::with_capacity_in(expected, arena),
            next_number: 0,
            named: ArenaMap::with_hasher_in(FxBuildHasher, arena),
        }
    }

    /// Gives `local` a name, or else the next number, which is returned.
    #[inline(always)]
    pub fn define(&mut self, text: &'a [u8], name: Option<Written>, local: Local) -> Result<u32> {
        let next = self.next_number;
        match name.filter(|name| name.number != Some(next)) {
            Some(name) => self.define_by_name(text, name.span, local),
            None => Ok(self.define_by_number(next, local)),
        }
    }

    #[inline(always)]
    fn define_by_number(&mut self, number: u32, local: Local) -> u32 {
        self.numbered.push((number, local));
        self.next_number = number + 1;
        number
    }

    fn define_by_name(&mut self, text: &'a [u8], span: Span, local: Local) -> Result<u32> {
        let next = self.next_number;
        let spelling = &text[span.clone()];
        let fault = match Name::new(spelling) {
            Name::Number(number) if (next.into()..u64::from(u32::MAX / 2)).contains(&number) => {
                return Ok(self.define_by_number(number as u32, local));
            }
            Name::Number(_) => format!("is out of order: the next free number is %{next}"),
            Name::Text(text) => {
                let key = match text {
                    Cow::Borrowed(text) => text,
                    Cow::Owned(text) => self.numbered.bump().alloc_slice_copy(&text),
                };
                // Where names outnumber numbers, most of what follows is named too.
                if self.named.len() == 7 && next < 7 {
                    self.named.reserve(self.numbered.capacity() * 2 / 3);
                }
                match self.named.insert(key, local) {
                    None => return Ok(next),
                    Some(_) => "is defined twice".into(),
                }
            }
        };
        Err(ReadError::new(span, format!("`%{}` {fault}", excerpt(spelling))))
    }

    /// What a name, with its `%`, stands for.
    pub fn get(&self, name: &[u8]) -> Option<Local> {
        let spelling = name.strip_prefix(b"%")?;
        match Name::new(spelling) {
            Name::Number(number) => by_number(&self.numbered, number),
            Name::Text(text) => self.named.get(&*text).copied(),
        }
    }

    /// What the token under the cursor stands for, and where it ends.
    #[inline(always)]
    pub fn at(&self, lexer: &Lexer) -> (Option<Local>, usize) {
        match lexer.short_number("%") {
            Some((number, end)) => (by_number(&self.numbered, number.into()), end),
            None => self.at_other(lexer),
        }
    }

    #[inline(never)]
    fn at_other(&self, lexer: &Lexer) -> (Option<Local>, usize) {
        let name = lexer.text();
        (self.get(name), lexer.start + name.len())
    }

    /// Reads the name of a block.
    pub fn read_block(&self, lexer: &mut Lexer) -> Result<Block> {
        let (Some(Local::Block(block)), end) = self.at(lexer) else {
            let message = format!("`{}` is not a block of this function", excerpt(lexer.text()));
            return Err(ReadError::new(lexer.span(), message));
        };
        lexer.seek(end);
        Ok(block)
    }

    /// The names that are not numbers.
    pub fn names(&self) -> impl Iterator<Item = Name<'a>> {
        self.named.keys().map(|&name| Name::Text(name.into()))
    }

    /// The numbers, written or implied.
    pub fn numbers(&self) -> impl Iterator<Item = Name<'a>> {
        self.numbered.iter().map(|entry| Name::Number(entry.0.into()))
    }

    /// How many smaller numbers are in use, if this one is.
    pub fn rank(&self, number: u32) -> Option<usize> {
        self.numbered.binary_search_by_key(&number, |entry| entry.0).ok()
    }

    pub fn next_number(&self) -> u32 {
        self.next_number
    }
}
