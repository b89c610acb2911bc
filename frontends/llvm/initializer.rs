//! The bytes of constant globals.

use super::globals::Variable;
use super::lexer::{Lexer, Token};
use super::module::Module;
use super::names::unquoted;
use super::operand::{integer, real};
use super::types::{FullType, Members, skim_type};
use super::{Result, Span};
use crate::engine::ir::Type;

/// The contents of a larger global are not read.
const MAX_IMAGE_BYTES: u64 = 1 << 22;

/// The bytes of an initializer. Padding, `undef` and the addresses of globals are absent.
#[derive(Debug)]
pub(super) struct Image(Vec<Option<u8>>);

impl Module<'_> {
    /// The bits of a load from a constant.
    pub(super) fn load_constant(&self, variable: &Variable, offset: u64, ty: Type) -> Option<u128> {
        let initializer = variable.initializer.clone().filter(|_| variable.constant && variable.is_final)?;
        let image = variable.image.get_or_init(|| self.image(&variable.ty, initializer)).as_ref()?;
        let bits = match ty {
            Type::Float => 32,
            Type::Double => 64,
            Type::Pointer { plain: false, .. } => return None,
            _ => usize::from(ty.width().filter(|width| width % 8 == 0)?),
        };
        let bytes = image.0.get(usize::try_from(offset).ok()?..)?.get(..bits / 8)?;
        let append = |bits: u128, byte: &Option<u8>| Some(bits << 8 | u128::from((*byte)?));
        let bits =
            if self.layout.big_endian { bytes.iter().try_fold(0, append) } else { bytes.iter().try_rfold(0, append) };
        bits.filter(|&bits| bits == 0 || !matches!(ty, Type::Pointer { .. }))
    }

    fn image(&self, ty: &FullType, initializer: Span) -> Option<Image> {
        let size = self.extent(ty).filter(|extent| !extent.scalable && extent.stored <= MAX_IMAGE_BYTES)?.stored;
        let mut bytes = vec![None; size as usize];
        self.fill(&mut bytes, ty, &mut self.lexer(initializer)).ok()?;
        Some(Image(bytes))
    }

    /// Reads a constant of type `ty` into the start of `bytes`. The type bounds the depth of the recursion.
    fn fill(&self, bytes: &mut [Option<u8>], ty: &FullType, lexer: &mut Lexer) -> Result<()> {
        let stored = self.extent(ty).map_or(0, |extent| extent.stored as usize);
        let bytes = bytes.get_mut(..stored).ok_or_else(|| lexer.expected("the end of the constant"))?;
        let bits = match (ty, lexer.token, lexer.word()) {
            (_, _, b"zeroinitializer" | b"null") => {
                bytes.fill(Some(0));
                None
            }
            (FullType::Compound(_), _, b"c") => {
                lexer.advance();
                bytes.iter_mut().zip(unquoted(lexer.text()).iter()).for_each(|(to, from)| *to = Some(*from));
                None
            }
            (FullType::Compound(compound), Token::Symbol(_), _) if !ty.is_vector() => {
                return self.fill_members(bytes, &compound.members, lexer);
            }
            (FullType::Int(bits @ ..=128), Token::Number, _) if bits % 8 == 0 => Some(integer(lexer)?),
            (FullType::Real(32 | 64), Token::Number, _) => real(lexer.take(), self.coarse(ty)),
            _ => None,
        };
        if let Some(bits) = bits {
            bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(to, from)| *to = Some(from));
            if self.layout.big_endian {
                bytes.reverse();
            }
        }
        while !matches!(lexer.token, Token::End | Token::Symbol(b',' | b']' | b'}')) {
            lexer.skip()?;
        }
        Ok(())
    }

    fn fill_members(&self, bytes: &mut [Option<u8>], members: &Members, lexer: &mut Lexer) -> Result<()> {
        let packed = lexer.eat(b'<');
        lexer.advance();
        let mut index = 0;
        while !lexer.eat(b']') && !lexer.eat(b'}') {
            let member = match members {
                Members::Array(_, element) => self.stride(element).map(|size| (element, size.bytes * index as u64)),
                Members::Struct(fields) => fields.get(index).map(|(ty, offset)| (ty, *offset)),
                Members::Vector(_) => None,
            };
            let place = member.and_then(|(ty, offset)| Some((ty, bytes.get_mut(offset as usize..)?)));
            let (ty, place) = place.ok_or_else(|| lexer.expected("the end of the constant"))?;
            skim_type(lexer)?;
            self.fill(place, ty, lexer)?;
            lexer.eat(b',');
            index += 1;
        }
        if packed { lexer.expect(b'>') } else { Ok(()) }
    }
}
