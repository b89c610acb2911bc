//! Types in full, with their layout in memory.

use std::sync::Arc;

use super::bytes::decimal;
use super::error::excerpt;
use super::lexer::{Lexer, Token};
use super::module::Module;
use super::names::Name;
use super::{MAX_NESTING, ReadError, Result};
use crate::engine::ir::{Size, Type};

const MAX_INTEGER_BITS: u32 = 1 << 23;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum FullType {
    Void,
    Int(u32),
    Pointer(u32),
    /// A floating-point format of this many bits.
    Real(u32),
    Compound(Arc<Compound>),
    /// A function type, of which only the result matters.
    Function(Arc<FullType>),
    /// A label, token, opaque struct or any other type without a size.
    Unsized,
}

#[derive(Debug, PartialEq)]
pub(super) struct Compound {
    pub members: Members,
    extent: Option<Extent>,
    depth: u32,
}

#[derive(Debug, PartialEq)]
pub(super) enum Members {
    Array(u64, FullType),
    Vector(FullType),
    /// Each field with its offset.
    Struct(Vec<(FullType, u64)>),
}

/// The memory that a value takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Extent {
    /// The bytes that a store writes.
    pub stored: u64,
    align: u64,
    pub scalable: bool,
}

impl Extent {
    /// The distance between two elements of an array.
    pub fn stride(self) -> Option<Size> {
        Some(Size { bytes: aligned(self.stored, self.align)?, scalable: self.scalable })
    }
}

/// The next multiple of `align`, which is a power of two.
fn aligned(offset: u64, align: u64) -> Option<u64> {
    Some(offset.checked_add(align - 1)? & !(align - 1))
}

impl FullType {
    pub fn members(&self) -> Option<&Members> {
        if let FullType::Compound(compound) = self { Some(&compound.members) } else { None }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.members(), Some(Members::Vector(_)))
    }

    /// The type of a field or an element.
    pub fn member(&self, index: u64) -> Option<&FullType> {
        match self.members()? {
            Members::Array(_, element) | Members::Vector(element) => Some(element),
            Members::Struct(fields) => fields.get(usize::try_from(index).ok()?).map(|field| &field.0),
        }
    }

    fn depth(&self) -> u32 {
        if let FullType::Compound(compound) = self { compound.depth } else { 0 }
    }
}

#[inline]
fn primitive(word: &[u8]) -> Option<FullType> {
    Some(match word {
        b"ptr" => FullType::Pointer(0),
        [b'i', digits @ ..] => {
            FullType::Int(decimal(digits).filter(|bits| (1..=MAX_INTEGER_BITS.into()).contains(bits))? as u32)
        }
        b"void" => FullType::Void,
        b"half" | b"bfloat" => FullType::Real(16),
        b"float" => FullType::Real(32),
        b"double" => FullType::Real(64),
        b"x86_fp80" => FullType::Real(80),
        b"fp128" | b"ppc_fp128" => FullType::Real(128),
        b"label" | b"token" | b"metadata" | b"x86_mmx" | b"x86_amx" | b"opaque" | b"target" => FullType::Unsized,
        [b'b', digits @ ..] => decimal(digits).map(|_| FullType::Unsized)?,
        _ => return None,
    })
}

#[inline]
pub(super) fn starts_type(lexer: &Lexer) -> bool {
    match lexer.token() {
        Token::Word => starts_usual_type(lexer) || is_type_word(lexer.text()),
        token => matches!(token, Token::Local | Token::Symbol(b'[' | b'{' | b'<')),
    }
}

/// Whether an integer type or `ptr` is next.
#[inline(always)]
pub(super) fn starts_usual_type(lexer: &Lexer) -> bool {
    (lexer.starts_with(b'i') && matches!(lexer.rest(), [_, b'1'..=b'9', ..])) || lexer.at_word("ptr")
}

#[inline(never)]
pub(super) fn is_type_word(word: &[u8]) -> bool {
    primitive(word).is_some()
}

/// Reads `addrspace(N)`, if it is there.
pub(super) fn address_space(lexer: &mut Lexer) -> Result<Option<u32>> {
    if lexer.eat_word("addrspace") { lexer.bracketed_number().map(Some) } else { Ok(None) }
}

/// Reads what may follow a type: the parameters that make it a function type, and the stars of typed pointers.
#[inline(never)]
fn suffixes(lexer: &mut Lexer, mut ty: FullType) -> Result<FullType> {
    loop {
        ty = match lexer.token() {
            Token::Symbol(b'*') => {
                lexer.advance();
                FullType::Pointer(0)
            }
            Token::Symbol(b'(') if !matches!(ty, FullType::Function(_)) => {
                lexer.skip()?;
                FullType::Function(Arc::new(ty))
            }
            Token::Word if lexer.at_word("addrspace") => {
                let space = address_space(lexer)?.unwrap_or(0);
                lexer.eat(b'*');
                FullType::Pointer(space)
            }
            _ => return Ok(ty),
        }
    }
}

/// Moves past a type without looking into it. Only a primitive type or a pointer is told from [`FullType::Unsized`].
pub(super) fn skim_type(lexer: &mut Lexer) -> Result<FullType> {
    let word = lexer.word();
    let ty = match primitive(word) {
        Some(ty) => ty,
        None if starts_type(lexer) => FullType::Unsized,
        None => return Err(lexer.expected("a type")),
    };
    match word {
        b"" => lexer.skip()?,
        b"target" => lexer.skip().and_then(|()| lexer.skip())?,
        _ => lexer.pass(word),
    }
    if may_be_suffix(lexer) { suffixes(lexer, ty) } else { Ok(ty) }
}

#[inline(always)]
fn may_be_suffix(lexer: &Lexer) -> bool {
    lexer.starts_with(b'*') | lexer.starts_with(b'(') | lexer.starts_with(b'a')
}

/// Moves past one of the commonest types, if it has no suffix.
#[inline(always)]
fn usual_type(lexer: &mut Lexer) -> Option<FullType> {
    let (previous_end, start) = (lexer.previous_end, lexer.start);
    let (ty, end) = match lexer.short_number("i") {
        Some((bits @ 1..=MAX_INTEGER_BITS, end)) => (FullType::Int(bits), end),
        _ if lexer.at_word("ptr") => (FullType::Pointer(0), start + "ptr".len()),
        _ if lexer.at_word("float") => (FullType::Real(32), start + "float".len()),
        _ => return None,
    };
    lexer.seek(end);
    if may_be_suffix(lexer) {
        lexer.seek(previous_end);
        return None;
    }
    Some(ty)
}

impl Module<'_> {
    /// Reads a type, for the analysis.
    pub(super) fn value_type(&self, lexer: &mut Lexer) -> Result<Type> {
        match usual_type(lexer) {
            Some(FullType::Int(bits)) => Ok(Type::Int(bits)),
            Some(ty) => Ok(self.coarse(&ty)),
            None => self.rare_value_type(lexer),
        }
    }

    #[inline(never)]
    fn rare_value_type(&self, lexer: &mut Lexer) -> Result<Type> {
        // A name may stand for an integer type, and all that is in brackets is alike to the analysis.
        let ty = if lexer.is(Token::Local) { self.rare_full_type(lexer)? } else { skim_type(lexer)? };
        Ok(self.coarse(&ty))
    }

    #[inline]
    pub(super) fn coarse(&self, ty: &FullType) -> Type {
        match *ty {
            FullType::Void => Type::Void,
            FullType::Int(bits) => Type::Int(bits),
            FullType::Pointer(space) => self.layout.pointer_type(space),
            FullType::Real(32) => Type::Float,
            FullType::Real(64) => Type::Double,
            _ => Type::Other,
        }
    }

    /// Reads a type, with its members.
    pub(super) fn full_type(&self, lexer: &mut Lexer) -> Result<FullType> {
        usual_type(lexer).map_or_else(|| self.rare_full_type(lexer), Ok)
    }

    #[inline(never)]
    fn rare_full_type(&self, lexer: &mut Lexer) -> Result<FullType> {
        let first = lexer.clone();
        let too_deep =
            || ReadError::new(first.span(), format!("this type contains itself, or nests over {MAX_NESTING} deep"));
        self.nested_type(lexer, MAX_NESTING).map_err(|fault| fault.unwrap_or_else(too_deep))
    }

    /// Fails with no error if the type is more than `room` deep.
    fn nested_type(&self, lexer: &mut Lexer, room: u32) -> Result<FullType, Option<ReadError>> {
        if let Some(ty) = usual_type(lexer) {
            return Ok(ty);
        }
        let mut inside = lexer.clone();
        // What a typed pointer points to is not read, since it may be the struct that holds the pointer.
        let skimmed = skim_type(lexer)?;
        if inside.is(Token::Word) || matches!(skimmed, FullType::Pointer(_)) {
            return Ok(skimmed);
        }
        let room = room.checked_sub(1).ok_or(None)?;
        let ty =
            if inside.is(Token::Local) { self.named_type(&inside, room)? } else { self.compound(&mut inside, room)? };
        Ok(if matches!(skimmed, FullType::Function(_)) { FullType::Function(Arc::new(ty)) } else { ty })
    }

    fn named_type(&self, name: &Lexer, room: u32) -> Result<FullType, Option<ReadError>> {
        let undefined = || ReadError::new(name.span(), format!("the type `{}` is not defined", excerpt(name.text())));
        let entry = self.types.get(&Name::new(&name.text()[1..])).ok_or_else(undefined)?;
        if let Some(ty) = entry.decoded.get() {
            return if ty.depth() <= room { Ok(ty.clone()) } else { Err(None) };
        }
        let mut lexer = self.lexer(entry.span.clone());
        lexer.expect_word("type")?;
        let ty = self.nested_type(&mut lexer, room)?;
        Ok(entry.decoded.get_or_init(|| ty).clone())
    }

    fn compound(&self, lexer: &mut Lexer, room: u32) -> Result<FullType, Option<ReadError>> {
        let angled = lexer.eat(b'<');
        if lexer.eat(b'{') {
            let mut fields = Vec::new();
            while !lexer.eat(b'}') {
                if !fields.is_empty() {
                    lexer.expect(b',')?;
                }
                fields.push((self.nested_type(lexer, room)?, 0));
            }
            let extent = self.place_fields(&mut fields, angled);
            let depth = fields.iter().map(|field| field.0.depth()).max().unwrap_or(0);
            return Ok(compound(Members::Struct(fields), extent, depth));
        }
        let scalable = angled && lexer.eat_word("vscale") && lexer.eat_word("x");
        if !angled {
            lexer.expect(b'[')?;
        }
        let length: u64 = lexer.number()?;
        lexer.expect_word("x")?;
        let element = self.nested_type(lexer, room)?;
        lexer.expect(if angled { b'>' } else { b']' })?;
        let depth = element.depth();
        Ok(if angled {
            let bits = self.bits(&element).and_then(|bits| bits.checked_mul(length));
            let extent =
                |bits: u64| Extent { stored: bits.div_ceil(8), align: self.layout.natural_align(b'v', bits), scalable };
            compound(Members::Vector(element), bits.map(extent), depth)
        } else {
            let repeated = |one: Extent| Some(Extent { stored: one.stride()?.bytes.checked_mul(length)?, ..one });
            let extent = self.extent(&element).and_then(repeated);
            compound(Members::Array(length, element), extent, depth)
        })
    }

    fn place_fields(&self, fields: &mut [(FullType, u64)], packed: bool) -> Option<Extent> {
        let (mut end, mut align, mut scalable) = (0u64, 1, false);
        for (ty, offset) in fields {
            let field = self.extent(ty)?;
            let field_align = if packed { 1 } else { field.align };
            *offset = aligned(end, field_align)?;
            end = offset.checked_add(field.stride()?.bytes)?;
            align = align.max(field_align);
            scalable |= field.scalable;
        }
        let stored = aligned(end, align)?;
        Some(Extent { stored, align: if packed { 1 } else { align.max(self.layout.aggregate_align) }, scalable })
    }

    /// The bits of a scalar.
    pub(super) fn bits(&self, ty: &FullType) -> Option<u64> {
        match *ty {
            FullType::Int(bits) | FullType::Real(bits) => Some(bits.into()),
            FullType::Pointer(space) => Some(self.layout.pointer(space).bits.into()),
            _ => None,
        }
    }

    pub(super) fn extent(&self, ty: &FullType) -> Option<Extent> {
        let align = match *ty {
            FullType::Compound(ref compound) => return compound.extent,
            FullType::Int(bits) => self.layout.integer_align(bits.into()),
            FullType::Real(bits) => self.layout.natural_align(b'f', bits.into()),
            FullType::Pointer(space) => self.layout.pointer(space).align,
            _ => return None,
        };
        Some(Extent { stored: self.stored(ty)?, align, scalable: false })
    }

    /// The bytes that a store of `ty` writes, unless that depends on `vscale`.
    #[inline]
    pub(super) fn stored(&self, ty: &FullType) -> Option<u64> {
        match ty {
            FullType::Compound(compound) => compound.extent.filter(|it| !it.scalable).map(|extent| extent.stored),
            _ => Some(self.bits(ty)?.div_ceil(8)),
        }
    }

    /// The distance between two elements of an array of `ty`.
    pub(super) fn stride(&self, ty: &FullType) -> Option<Size> {
        self.extent(ty)?.stride()
    }
}

fn compound(members: Members, extent: Option<Extent>, member_depth: u32) -> FullType {
    FullType::Compound(Arc::new(Compound { members, extent, depth: member_depth + 1 }))
}
