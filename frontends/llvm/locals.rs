//! The names of a function's values and blocks. Numbers are looked up without hashing.

use std::borrow::Cow;

use bumpalo::Bump;
use bumpalo::collections::Vec;
use rustc_hash::FxBuildHasher;

use super::bytes::decimal_at;
use super::error::excerpt;
use super::module::by_number;
use super::names::{Name, unquoted};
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
    named: ArenaMap<'a, &'a [u8], Local>,
}

impl<'a> Locals<'a> {
    /// An empty table for about this many values.
    pub fn new(expected: usize, arena: &'a Bump) -> Self {
        Locals {
            numbered: Vec::with_capacity_in(expected, arena),
            named: ArenaMap::with_hasher_in(FxBuildHasher, arena),
        }
    }

    /// Gives `local` the name at `span`, or else the next number, which is returned.
    #[inline(always)]
    pub fn define(&mut self, text: &'a [u8], span: Option<Span>, local: Local) -> Result<u32> {
        let next = self.next_number();
        match span.filter(|span| decimal_at(text, span.clone()) != Some(next.into())) {
            Some(span) => self.define_by_name(text, span, local),
            None => {
                self.numbered.push((next, local));
                Ok(next)
            }
        }
    }

    fn define_by_name(&mut self, text: &'a [u8], span: Span, local: Local) -> Result<u32> {
        let next = self.next_number();
        let spelling = &text[span.clone()];
        let fault = match Name::new(spelling) {
            Name::Number(number) if (next.into()..u64::from(u32::MAX / 2)).contains(&number) => {
                self.numbered.push((number as u32, local));
                return Ok(number as u32);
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

    /// What the name at `span`, with its `%`, stands for.
    #[inline]
    pub fn get(&self, text: &[u8], span: Span) -> Option<Local> {
        let spelling = text[span.clone()].strip_prefix(b"%")?;
        match decimal_at(text, span.start + 1..span.end) {
            Some(number) => by_number(&self.numbered, number),
            None => self.named(spelling),
        }
    }

    #[inline(never)]
    fn named(&self, spelling: &[u8]) -> Option<Local> {
        self.named.get(&*unquoted(spelling)).copied()
    }

    /// The block whose name, with its `%`, is at `name`.
    #[inline]
    pub fn block(&self, text: &[u8], name: Span) -> Result<Block> {
        match self.get(text, name.clone()) {
            Some(Local::Block(block)) => Ok(block),
            _ => {
                Err(ReadError::new(name.clone(), format!("`{}` is not a block of this function", excerpt(&text[name]))))
            }
        }
    }

    /// How many smaller numbers are in use, if this one is.
    pub fn rank(&self, number: u32) -> Option<usize> {
        self.numbered.binary_search_by_key(&number, |entry| entry.0).ok()
    }

    pub fn next_number(&self) -> u32 {
        self.numbered.last().map_or(0, |last| last.0 + 1)
    }
}
