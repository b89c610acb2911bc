//! A module whose entities have been found but not decoded.

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::aliasing::TypeTree;
use super::attributes::FunctionAttributes;
use super::data_layout::DataLayout;
use super::globals::Symbol;
use super::lexer::{Lexer, Token};
use super::marks::{Lanes, Marks, Test};
use super::names::{Name, printed, unquoted};
use super::types::FullType;
use super::{Result, Span, entities};

/// Where a function definition is in the text of its module.
#[derive(Clone, Debug)]
pub struct FunctionText {
    /// From `define` to the closing brace.
    pub span: Span,
    /// Its name, with the `@`.
    pub name: Span,
    /// What is between its braces.
    pub body: Span,
}

/// An entity's text, and what it decodes to once something has asked.
#[derive(Debug)]
pub(super) struct Lazy<T> {
    pub span: Span,
    pub decoded: OnceLock<T>,
}

impl<T> Lazy<T> {
    pub fn new(span: Span) -> Self {
        Lazy { span, decoded: OnceLock::new() }
    }
}

/// A module of LLVM IR. Threads may share it, each reading other functions.
#[derive(Debug, Default)]
pub struct Module<'t> {
    pub(super) text: &'t [u8],
    pub(super) layout: DataLayout,
    pub(super) source_filename: Option<Span>,
    pub(super) triple: Option<Span>,
    pub(super) functions: Vec<FunctionText>,
    pub(super) symbols: FxHashMap<Name<'t>, Lazy<Box<Result<Symbol>>>>,
    pub(super) types: FxHashMap<Name<'t>, Lazy<FullType>>,
    pub(super) has_numbered_types: bool,
    pub(super) attribute_groups: FxHashMap<u64, Lazy<Result<FunctionAttributes>>>,
    /// The number and position of each metadata node, sorted by number.
    pub(super) nodes: Vec<(u32, u32)>,
    /// The position of `!llvm.module.flags`.
    pub(super) flags: Option<usize>,
    pub(super) allows_interposition: OnceLock<bool>,
    pub(super) type_tree: Mutex<TypeTree>,
}

impl<'t> Module<'t> {
    /// Finds the entities of a module, and checks that they are whole.
    pub fn parse(text: &'t [u8]) -> Result<Self> {
        entities::find(text)
    }

    /// The whole text. Every span is a range of it.
    pub fn text(&self) -> &'t [u8] {
        self.text
    }

    /// The function definitions, in order.
    pub fn functions(&self) -> &[FunctionText] {
        &self.functions
    }

    /// The name of a function definition as LLVM prints it, with the `@`.
    pub fn function_name(&self, index: usize) -> Cow<'t, str> {
        printed(&self.text[self.functions[index].name.clone()])
    }

    /// What `source_filename` says.
    pub fn source_filename(&self) -> Option<String> {
        Some(String::from_utf8_lossy(&unquoted(&self.text[self.source_filename.clone()?])).into_owned())
    }

    /// Decodes and checks every type, global and attribute group, and the references between metadata nodes.
    pub fn verify(&self) -> Result<()> {
        let types = self.types.values().map(|entry| {
            let mut lexer = self.lexer(entry.span.clone());
            lexer.expect_word("type").and_then(|()| self.full_type(&mut lexer)).err()
        });
        let symbols = self.symbols.values().map(|entry| self.decode_symbol(entry).err());
        let groups = self
            .attribute_groups
            .values()
            .map(|group| self.function_attributes(&mut self.lexer(group.span.clone())).err());
        let faults = types.chain(symbols).chain(groups).flatten().chain(self.check_references().err());
        faults.min_by_key(|fault| fault.span().start).map_or(Ok(()), Err)
    }

    fn check_references(&self) -> Result<()> {
        Marks::<References>::new(self.text, 0).try_for_each(|at| {
            let mut lexer = self.lexer(at..self.text.len());
            match lexer.rest() {
                [b'!', ..] => self.node_operand(&mut lexer).map(drop),
                name if name.starts_with(b"@llvm.") => Ok(()),
                _ => self.symbol(lexer.span()).map(drop),
            }
        })
    }

    /// Whether a global variable or function of this name, given with its `@`, is defined or declared.
    pub fn has_global(&self, name: &str) -> bool {
        name.strip_prefix('@').is_some_and(|name| self.symbols.contains_key(&Name::new(name.as_bytes())))
    }

    /// Whether the most significant byte of a number comes first in memory.
    pub fn is_big_endian(&self) -> bool {
        self.layout.big_endian
    }

    /// The widths of the target's integer registers.
    pub fn native_widths(&self) -> &[u32] {
        &self.layout.native_widths
    }

    /// The tokens in `span`, with one space wherever blanks or comments part them, and no control characters.
    pub fn on_one_line(&self, span: Span) -> String {
        let text = &self.text[span.clone()];
        let is_plain = |&[byte, next]: &[u8; 2]| {
            matches!(byte, b' '..=b'~') & (byte != b';') & (byte != b'/') & ((byte != b' ') | (next != b' '))
        };
        if let [b'!'..=b'~', .., b'!'..=b'.' | b'0'..=b':' | b'<'..=b'~'] = text
            && text.array_windows().fold(true, |all, pair| all & is_plain(pair))
            && let Ok(line) = str::from_utf8(text)
        {
            return line.into();
        }
        let (mut lexer, mut line) = (self.lexer(span), Vec::new());
        while !lexer.is(Token::End) {
            line.extend((lexer.start > lexer.previous_end && !line.is_empty()).then_some(b' '));
            line.extend(lexer.take());
        }
        String::from_utf8_lossy(&line).replace(char::is_control, " ")
    }

    /// A cursor over the tokens in `span`.
    #[inline]
    pub fn lexer(&self, span: Span) -> Lexer<'t> {
        Lexer::new(self.text, span)
    }
}

/// The starts of references to metadata and to globals.
pub(super) struct References;

impl Test for References {
    const USUAL: usize = 4;

    #[inline(always)]
    fn passes<S: Simd>([_, _, byte, second, _]: [Lanes<S>; 5]) -> u64 {
        ((byte.is(b'!') & second.is_above(b'/') & second.is_below(b':')) | byte.is(b'@')).to_bitmask()
    }
}

/// The entry for `number` in a table sorted by number, found at once where the numbers have no gaps.
#[inline]
pub(super) fn by_number<T: Copy>(table: &[(u32, T)], number: u64) -> Option<T> {
    let number = u32::try_from(number).ok()?;
    match table.get(number as usize) {
        Some(&(found, entry)) if found == number => Some(entry),
        _ => table.binary_search_by_key(&number, |entry| entry.0).ok().map(|index| table[index].1),
    }
}
