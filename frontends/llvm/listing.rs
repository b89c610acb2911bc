//! What a transformation must know of the text of a function, and which functions cannot be edited.

use memchr::memmem;

use super::lexer::{Lexer, Token};
use super::names::{Name, unquoted};
use super::{Body, Local, Module, Opcode, Span};
use crate::engine::ir::{Function, Kind, Op, Value};
use crate::engine::transform::Listing;

/// A name of a value or a block in an instruction or a debug record.
pub(super) struct Mention {
    pub span: Span,
    pub local: Local,
    /// Whether it is an argument of type `metadata`, which keeps nothing alive.
    pub is_debug: bool,
}

impl Module<'_> {
    /// What `target triple` says.
    pub fn triple(&self) -> Option<String> {
        Some(String::from_utf8_lossy(&unquoted(&self.text[self.triple.clone()?])).into_owned())
    }
}

impl<'a> Body<'a> {
    /// The names of values and blocks in `span`.
    pub(super) fn mentions(&self, span: Span) -> Vec<Mention> {
        let (mut lexer, mut found, mut is_debug) = (self.module.lexer(span), Vec::new(), false);
        let mut depth = 0;
        let mut debug_depth = 0;
        while lexer.token != Token::End {
            match lexer.token {
                Token::Word if lexer.text() == b"metadata" => (is_debug, debug_depth) = (true, depth),
                // The block of a `blockaddress` may be in another function.
                Token::Word if lexer.text() == b"blockaddress" => {
                    lexer.advance();
                    if lexer.skip().is_ok() {
                        continue;
                    }
                }
                Token::Symbol(b'(') => depth += 1,
                Token::Symbol(symbol @ (b')' | b',')) => {
                    is_debug &= depth > debug_depth;
                    depth -= i32::from(symbol == b')');
                }
                Token::Local if !self.is_type_name(&lexer) => {
                    found.extend(self.local(lexer.text()).map(|local| Mention { span: lexer.span(), local, is_debug }));
                }
                _ => {}
            }
            lexer.advance();
        }
        found
    }

    fn is_type_name(&self, lexer: &Lexer) -> bool {
        self.module.types.contains_key(&Name::new(&lexer.text()[1..]))
    }

    /// The text of an instruction after its opcode.
    pub(super) fn operand_text(&self, instruction: Value) -> Span {
        let start = self.outline.items[instruction.index()].operands as usize;
        start..self.span(instruction).map_or(start, |span| span.end)
    }

    /// The listing of the function, or why it cannot be edited.
    pub fn listing(&self, function: &Function<'a>) -> Result<Listing, &'static str> {
        let text = &self.module.text[self.place().body.clone()];
        let special = ["catchswitch", "cleanuppad", "convergencectrl", "uselistorder"];
        if special.iter().any(|word| memmem::find(text, word.as_bytes()).is_some()) {
            return Err("it has funclets, convergence tokens or a `uselistorder`");
        }
        let is_type = |name: &str| {
            name.strip_prefix('%').is_some_and(|it| self.module.types.contains_key(&Name::new(it.as_bytes())))
        };
        let native_widths = self.module.native_widths().to_vec();
        let mut listing = Listing { native_widths, ..Listing::default() };
        for value in (0..self.outline.items.len() as u32).map(Value) {
            let is_phi = function.kind(value) == Kind::Phi;
            let is_instruction = function.block_of(value).is_some();
            if is_instruction
                && (self.opcode(value) == Opcode::Unknown
                    || (is_phi && matches!(function.definition(value).op, Op::Opaque)))
            {
                return Err("it has an instruction that is not known");
            }
            if is_type(&function.value_name(value)) {
                return Err("one of its values has the name of a type");
            }
            if self.opcode(value) == Opcode::LandingPad {
                listing.pads.extend(function.block_of(value).map(|block| (block, value)));
            }
            let mentions = self.mentions(self.operand_text(value)).into_iter().filter(|mention| !mention.is_debug);
            let mut used: Vec<_> =
                mentions.filter_map(|it| if let Local::Value(used) = it.local { Some(used) } else { None }).collect();
            used.sort_unstable();
            used.dedup();
            listing.mentions.push(used);
        }
        if function.blocks().any(|block| is_type(&function.source.block_name(block))) {
            return Err("one of its blocks has the name of a type");
        }
        Ok(listing)
    }
}
