//! The headers of functions, and global variables.

use std::sync::OnceLock;

use super::attributes::{FunctionAttributes, ValueAttributes, align_log2};
use super::error::excerpt;
use super::initializer::Image;
use super::lexer::{Lexer, Token};
use super::metadata::Operand;
use super::module::{Lazy, Module};
use super::names::Name;
use super::types::{FullType, address_space, starts_type};
use super::{ReadError, Result, Span};
use crate::engine::ir::Type;

/// What a global name stands for.
#[derive(Debug)]
pub(super) enum Symbol {
    Function(Signature),
    Variable(Variable),
    /// An alias or an indirect function.
    Alias,
}

#[derive(Debug)]
pub(super) struct Signature {
    pub result: Parameter,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    pub attributes: FunctionAttributes,
    /// What follows the attributes, which includes the attached metadata of a definition.
    pub trailer: Span,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub ty: Type,
    pub type_span: Span,
    pub attributes: ValueAttributes,
    /// Empty if it has no name.
    pub name: Span,
}

#[derive(Debug)]
pub(super) struct Variable {
    pub ty: FullType,
    pub constant: bool,
    /// Whether this definition is the one that the program runs with.
    pub is_final: bool,
    pub may_be_null: bool,
    pub align_log2: u8,
    /// Absent for a declaration, and where something else sets the first value.
    pub initializer: Option<Span>,
    pub image: OnceLock<Option<Image>>,
}

impl Module<'_> {
    /// The global whose name, with the `@`, is at `name`.
    pub(super) fn symbol(&self, name: Span) -> Result<&Symbol> {
        let spelling = &self.text[name.clone()];
        let undefined = || ReadError::new(name, format!("`{}` is neither defined nor declared", excerpt(spelling)));
        self.decode_symbol(self.symbols.get(&Name::new(&spelling[1..])).ok_or_else(undefined)?)
    }

    /// Whether the address of the global whose name is at `name` cannot be null.
    pub(super) fn is_never_null(&self, name: Span) -> bool {
        let is_doubtful = |word: &[u8]| matches!(word, b"extern_weak" | b"addrspace" | b"!absolute_symbol");
        match self.symbol(name.clone()) {
            Ok(Symbol::Variable(variable)) => !variable.may_be_null,
            Ok(Symbol::Function(_)) => self.symbols.get(&Name::new(&self.text[name][1..])).is_some_and(|entry| {
                let mut lexer = self.lexer(entry.span.clone());
                !std::iter::from_fn(|| (!lexer.is(Token::End)).then(|| lexer.take())).any(is_doubtful)
            }),
            _ => false,
        }
    }

    pub(super) fn decode_symbol<'m>(&self, entry: &'m Lazy<Box<Result<Symbol>>>) -> Result<&'m Symbol> {
        let decoded = entry.decoded.get_or_init(|| {
            let mut lexer = self.lexer(entry.span.clone());
            Box::new(if lexer.eat_word("define") || lexer.eat_word("declare") {
                self.signature(&mut lexer, entry.span.end).map(Symbol::Function)
            } else {
                self.variable(&mut lexer)
            })
        });
        (**decoded).as_ref().map_err(Clone::clone)
    }

    fn signature(&self, lexer: &mut Lexer, end: usize) -> Result<Signature> {
        while lexer.is(Token::Metadata) {
            lexer.advance();
            self.metadata_operand(lexer)?;
        }
        let attributes = ValueAttributes::of_result(lexer)?;
        let result = Parameter { attributes, ..self.bare_parameter(lexer)? };
        if !lexer.is(Token::Global) {
            return Err(lexer.expected("the name of the function"));
        }
        lexer.advance();
        lexer.expect(b'(')?;
        let (mut parameters, mut variadic) = (Vec::new(), false);
        while !lexer.eat(b')') {
            if !parameters.is_empty() {
                lexer.expect(b',')?;
            }
            if lexer.eat_word("...") {
                variadic = true;
                continue;
            }
            let mut parameter = self.bare_parameter(lexer)?;
            parameter.attributes = parameter.attributes.read(lexer, |_| false)?;
            parameter.name = lexer.previous_end..lexer.previous_end;
            if lexer.is(Token::Local) {
                parameter.name = lexer.span();
                lexer.advance();
            }
            parameters.push(parameter);
        }
        let attributes = self.function_attributes(lexer)?;
        Ok(Signature { result, parameters, variadic, attributes, trailer: lexer.start..end })
    }

    fn bare_parameter(&self, lexer: &mut Lexer) -> Result<Parameter> {
        let start = lexer.start;
        let ty = self.value_type(lexer)?;
        Ok(Parameter { ty, type_span: start..lexer.previous_end, attributes: ValueAttributes::default(), name: 0..0 })
    }

    fn variable(&self, lexer: &mut Lexer) -> Result<Symbol> {
        let (mut declared, mut replaceable, mut local, mut may_be_null, mut set_outside) = Default::default();
        let constant = loop {
            if !lexer.is(Token::Word) || starts_type(lexer) {
                return Err(lexer.expected("`global` or `constant`"));
            }
            may_be_null |= address_space(lexer)?.is_some_and(|space| space != 0);
            match lexer.take() {
                b"global" => break false,
                b"constant" => break true,
                b"alias" | b"ifunc" => return Ok(Symbol::Alias),
                b"external" => declared = true,
                b"extern_weak" => (declared, may_be_null) = (true, true),
                b"weak" | b"linkonce" | b"common" | b"appending" => replaceable = true,
                b"private" | b"internal" | b"dso_local" | b"hidden" | b"protected" => local = true,
                b"externally_initialized" => set_outside = true,
                _ if lexer.at(b'(') => lexer.skip()?,
                _ => {}
            }
        };
        let ty = self.full_type(lexer)?;
        let start = lexer.start;
        while !lexer.is(Token::End) && !lexer.at(b',') {
            lexer.skip()?;
        }
        let initializer = (!declared && !set_outside).then_some(start..lexer.previous_end.max(start));
        let mut align = 1;
        while !lexer.is(Token::End) {
            may_be_null |= lexer.text() == b"!absolute_symbol";
            if lexer.eat_word("align") { align = lexer.number()? } else { lexer.skip()? }
        }
        let is_final = !declared && !replaceable && (local || !self.allows_interposition());
        let align_log2 = align_log2(align);
        Ok(Symbol::Variable(Variable {
            ty,
            constant,
            is_final,
            may_be_null,
            align_log2,
            initializer,
            image: OnceLock::new(),
        }))
    }

    /// Whether the dynamic linker may replace a definition that is not `dso_local` with one that differs.
    fn allows_interposition(&self) -> bool {
        let is_set = |flag: &Operand| match flag {
            Operand::Node(node) => self.tuple(*node).is_ok_and(|items| {
                matches!(items[..], [_, Operand::String(b"\"SemanticInterposition\""), Operand::Int(1.., _)])
            }),
            _ => false,
        };
        *self.allows_interposition.get_or_init(|| {
            let flags = self.flags.and_then(|at| self.tuple(crate::engine::ir::Metadata(at as u32)).ok());
            flags.is_some_and(|flags| flags.iter().any(is_set))
        })
    }
}
