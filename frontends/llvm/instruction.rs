//! The third stage of reading: decoding one instruction.

use smallvec::SmallVec;

use super::attributes::{ValueAttributes, align_log2, interval};
use super::body::{Body, OperandText};
use super::lexer::{Lexer, Token};
use super::metadata::Operand;
use super::opcode::Opcode;
use super::ssa::describe;
use super::types::{FullType, Members, address_space, starts_type};
use super::{ReadError, Result, Span};
use crate::engine::int::Int;
use crate::engine::int::Sign::{Signed, Unsigned};
use crate::engine::ir::{
    Access, AliasTags, Definition, Flags, Function, Op, Predicate, Promises, Real, Size, Type, Value,
};

/// The flags that a word before the operands sets.
#[inline]
pub(super) fn flag(word: &[u8]) -> Option<Flags> {
    Some(match word {
        b"nuw" => Flags::NUW,
        b"nsw" | b"nusw" => Flags::NSW,
        b"inbounds" => Flags::IN_BOUNDS | Flags::NSW,
        b"exact" => Flags::EXACT,
        b"disjoint" => Flags::DISJOINT,
        b"nneg" => Flags::NON_NEGATIVE,
        b"samesign" => Flags::SAME_SIGN,
        b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc" => Flags::FAST_MATH,
        _ => return None,
    })
}

fn predicate(word: &[u8]) -> Option<Predicate> {
    let sign = if word.starts_with(b"s") { Signed } else { Unsigned };
    Some(match word {
        b"eq" => Predicate::Eq,
        b"ne" => Predicate::Ne,
        b"ult" | b"slt" => Predicate::Less(sign),
        b"ule" | b"sle" => Predicate::AtMost(sign),
        b"ugt" | b"sgt" => Predicate::Greater(sign),
        b"uge" | b"sge" => Predicate::AtLeast(sign),
        _ => return None,
    })
}

/// The predicates of `fcmp`, each at the position whose bits are the outcomes that make it true.
const REAL_PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];

/// What follows the operands of an instruction.
#[derive(Default)]
pub(super) struct Trailer {
    pub tags: AliasTags,
    /// What metadata promises of the result.
    pub result: ValueAttributes,
    pub ranges: SmallVec<[(Int, Int); 1]>,
    align_log2: u8,
    space: u32,
    invariant: bool,
}

/// The state of decoding one argument or instruction.
pub(super) struct Decoder<'a, 'f> {
    pub body: &'f Body<'a>,
    pub function: &'f Function<'a>,
    pub value: Value,
    pub lexer: Lexer<'a>,
    pub operands: SmallVec<[Value; 8]>,
    /// The latest type of an operand.
    pub type_span: Span,
    /// How many constant expressions the cursor is in.
    pub depth: u32,
    /// Whether something was met that is valid, perhaps, but not known.
    pub is_opaque: bool,
    /// The text of the operands, if it is wanted.
    pub written: Option<Vec<OperandText>>,
}

impl<'a, 'f> Decoder<'a, 'f> {
    #[inline]
    pub fn new(body: &'f Body<'a>, function: &'f Function<'a>, value: Value) -> Self {
        let (lexer, operands) = (body.operand_lexer(value), SmallVec::new());
        Decoder { body, function, value, lexer, operands, type_span: 0..0, depth: 0, is_opaque: false, written: None }
    }

    pub fn definition(&mut self) -> Result<Definition<'a>> {
        if let Some(parameter) = self.body.signature.parameters.get(self.value.index()) {
            return Ok(self.promised(
                self.plain(parameter.ty, Op::Argument, Flags::empty()),
                &parameter.attributes,
                &[],
            ));
        }
        let definition = self.instruction()?;
        let slot = &self.body.types[self.value.index()];
        if let Some(used) = slot.get().filter(|&used| used != definition.ty) {
            return Err(self.fault(format!(
                "this gives {}, and is used as {}",
                describe(definition.ty),
                describe(used)
            )));
        }
        if definition.ty == Type::Void && self.body.outline.items[self.value.index()].number != u32::MAX {
            return Err(self.fault("this instruction has no result, so it cannot be given a name"));
        }
        slot.set(Some(definition.ty));
        Ok(definition)
    }

    /// An error about the whole instruction.
    #[cold]
    pub fn fault(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(self.head(), message)
    }

    fn head(&self) -> Span {
        let item = self.body.outline.items[self.value.index()];
        item.start as usize..item.operands as usize
    }

    pub fn require(&self, holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.fault(message)) }
    }

    #[inline]
    pub fn plain(&self, ty: Type, op: Op<'a>, flags: Flags) -> Definition<'a> {
        Definition { ty, op, flags, operands: self.body.arena.alloc_slice_copy(&self.operands), promises: None }
    }

    #[inline]
    pub fn promised(
        &self,
        plain: Definition<'a>,
        attributes: &ValueAttributes,
        ranges: &[(Int, Int)],
    ) -> Definition<'a> {
        let mut flags = plain.flags;
        flags.set(Flags::NO_UNDEF, attributes.no_undef);
        flags.set(Flags::NO_ALIAS, attributes.no_alias || attributes.by_value);
        Definition { flags, promises: self.promises(plain.ty, attributes, ranges), ..plain }
    }

    #[inline]
    pub fn promises(&self, ty: Type, attributes: &ValueAttributes, ranges: &[(Int, Int)]) -> Option<&'a Promises<'a>> {
        let &ValueAttributes { dereferenceable, align_log2, non_null, .. } = attributes;
        let ranges = if ranges.is_empty() { attributes.range.as_slice() } else { ranges };
        let promises = match ty {
            Type::Int(bits) if !ranges.is_empty() && ranges.iter().all(|range| bits == u32::from(range.0.width())) => {
                Promises { ranges: self.body.arena.alloc_slice_copy(ranges), ..Promises::default() }
            }
            Type::Pointer { space, .. } if non_null || dereferenceable > 0 || align_log2 > 0 => {
                let non_null =
                    non_null || (dereferenceable > 0 && space == 0 && !self.function.attributes.null_is_valid);
                Promises { ranges: &[], non_null, align_log2, dereferenceable }
            }
            _ => return None,
        };
        Some(self.body.arena.alloc(promises))
    }

    pub fn instruction(&mut self) -> Result<Definition<'a>> {
        let definition = match self.body.opcode(self.value) {
            Opcode::Call | Opcode::Invoke => self.call()?,
            opcode @ (Opcode::Load | Opcode::Store) => self.access(opcode == Opcode::Load)?,
            Opcode::Alloca => self.alloca()?,
            opcode => {
                let flags = self.flags(opcode)?;
                let (ty, op) = self.operation(opcode)?;
                self.trailer()?;
                let is_checked_return = opcode == Opcode::Ret && self.body.signature.result.attributes.no_undef;
                self.plain(ty, op, if is_checked_return { Flags::NO_UNDEF } else { flags })
            }
        };
        Ok(if self.is_opaque { self.plain(definition.ty, Op::Opaque, Flags::empty()) } else { definition })
    }

    /// Reads what follows the opcode of a constant expression whose type should be `ty`.
    pub fn constant_expression(&mut self, opcode: Opcode, ty: Type) -> Result<Definition<'a>> {
        let flags = self.flags(opcode)?;
        if !matches!(
            opcode,
            Opcode::GetElementPtr
                | Opcode::Binary(_)
                | Opcode::Extend(_)
                | Opcode::Trunc
                | Opcode::PtrToInt
                | Opcode::IntToPtr
                | Opcode::BitCast
        ) {
            while !self.lexer.at(b'(') {
                self.lexer.skip()?;
            }
            return self.lexer.skip().map(|()| self.plain(ty, Op::Pure, Flags::empty()));
        }
        self.lexer.expect(b'(')?;
        let (ty, op) = self.operation(opcode)?;
        self.lexer.expect(b')')?;
        Ok(self.plain(ty, op, flags))
    }

    #[inline]
    fn flags(&mut self, opcode: Opcode) -> Result<Flags> {
        let mut flags = Flags::empty();
        while self.lexer.token == Token::Word && !starts_type(&self.lexer) {
            let word = self.lexer.text();
            match flag(word) {
                Some(flag) => flags |= flag,
                None if word == b"inrange" => {
                    self.lexer.advance();
                    self.lexer.skip()?;
                    continue;
                }
                None if matches!(opcode, Opcode::ICmp | Opcode::FCmp) && !self.has_word_before_type() => break,
                None => self.is_opaque = true,
            }
            self.lexer.advance();
        }
        Ok(flags)
    }

    fn has_word_before_type(&self) -> bool {
        let mut next = self.lexer.clone();
        next.advance();
        next.token == Token::Word && !starts_type(&next)
    }

    #[inline]
    fn operation(&mut self, opcode: Opcode) -> Result<(Type, Op<'a>)> {
        let module = self.body.module;
        Ok(match opcode {
            Opcode::Binary(binary) => match self.pair()? {
                ty @ Type::Int(_) => (ty, Op::Binary(binary)),
                Type::Other => (Type::Other, Op::Pure),
                _ => return Err(self.fault("this instruction needs integer operands")),
            },
            Opcode::Real(real) => match if real == Real::Neg { self.typed_operand()? } else { self.pair()? } {
                ty @ (Type::Float | Type::Double) => (ty, Op::Real(real)),
                Type::Other => (Type::Other, Op::Pure),
                _ => return Err(self.fault("this instruction needs floating-point operands")),
            },
            Opcode::ICmp => {
                let predicate = predicate(self.lexer.word()).ok_or_else(|| self.lexer.expected("a predicate"))?;
                self.lexer.advance();
                match self.pair()? {
                    Type::Int(_) | Type::Pointer { .. } => (Type::Int(1), Op::Compare(predicate)),
                    Type::Other => (Type::Other, Op::Pure),
                    _ => return Err(self.fault("`icmp` needs integers or pointers")),
                }
            }
            Opcode::FCmp => {
                let outcomes = REAL_PREDICATES.iter().position(|name| name.as_bytes() == self.lexer.word());
                let outcomes = outcomes.ok_or_else(|| self.lexer.expected("a predicate"))?;
                self.lexer.advance();
                let is_vector =
                    self.lexer.token != Token::Word && module.full_type(&mut self.lexer.clone())?.is_vector();
                match self.pair()? {
                    Type::Float | Type::Double => (Type::Int(1), Op::Real(Real::Compare(outcomes as u8))),
                    Type::Other => (if is_vector { Type::Other } else { Type::Int(1) }, Op::Pure),
                    _ => return Err(self.fault("`fcmp` needs floating-point operands")),
                }
            }
            Opcode::Convert(_)
            | Opcode::Extend(_)
            | Opcode::Trunc
            | Opcode::PtrToInt
            | Opcode::IntToPtr
            | Opcode::BitCast
            | Opcode::AddrSpaceCast => self.cast(opcode)?,
            Opcode::Phi => self.phi()?,
            Opcode::Select => match self.operand_list()?[..] {
                [Type::Int(1), first, second] if first == second && first != Type::Other => (first, Op::Select),
                [Type::Int(1) | Type::Other, Type::Other, Type::Other] => (Type::Other, Op::Pure),
                _ => return Err(self.fault("`select` needs an `i1` and two values of one type")),
            },
            Opcode::Freeze => (self.typed_operand()?, Op::Freeze),
            Opcode::GetElementPtr => self.offset()?,
            Opcode::ExtractValue | Opcode::ExtractElement => self.extraction(opcode)?,
            Opcode::Assemble | Opcode::LandingPad => self.named_locals().map(|()| (Type::Other, Op::Pure))?,
            Opcode::Br | Opcode::Switch | Opcode::Ret | Opcode::Unreachable => (Type::Void, self.control(opcode)?),
            _ => {
                let ty = self.unmodelled_type(opcode)?;
                self.named_locals().map(|()| (ty, Op::Opaque))?
            }
        })
    }

    /// Reads two operands of one type.
    #[inline]
    fn pair(&mut self) -> Result<Type> {
        let ty = self.typed_operand()?;
        self.lexer.expect(b',')?;
        if self.depth > 0 && self.operand_type()? != ty {
            return Err(self.fault("the operands of a constant expression differ in type"));
        }
        self.operand(ty).map(|()| ty)
    }

    /// Moves past a comma, unless metadata follows it.
    #[inline]
    fn has_more(&mut self) -> bool {
        self.lexer.at(b',') && self.lexer.peek() != Some(b'!') && self.lexer.eat(b',')
    }

    fn operand_list(&mut self) -> Result<SmallVec<[Type; 3]>> {
        let mut types = SmallVec::new();
        while types.is_empty() || self.has_more() {
            types.push(self.typed_operand()?);
        }
        Ok(types)
    }

    fn cast(&mut self, opcode: Opcode) -> Result<(Type, Op<'a>)> {
        use Type::{Double, Float, Int, Other, Pointer};
        let from = self.typed_operand()?;
        self.lexer.expect_word("to")?;
        let to = self.body.module.value_type(&mut self.lexer)?;
        let op = match (opcode, from, to) {
            (Opcode::Extend(sign), Int(narrow), Int(wide)) if narrow < wide => Op::Extend(sign),
            (Opcode::Trunc, Int(wide), Int(narrow)) if narrow < wide => Op::Trunc,
            (Opcode::PtrToInt, Pointer { .. }, Int(_)) => Op::PointerToInt,
            (Opcode::IntToPtr, Int(_), Pointer { .. }) => Op::IntToPointer,
            (Opcode::BitCast, Pointer { .. } | Int(_), _) if from == to => Op::Copy,
            (Opcode::Convert(real @ Real::Convert), Float | Double, Float | Double)
            | (Opcode::Convert(real @ Real::FromInt(_)), Int(_), Float | Double)
            | (Opcode::Convert(real @ Real::ToInt(_)), Float | Double, Int(_)) => Op::Real(real),
            (Opcode::BitCast | Opcode::AddrSpaceCast, ..) | (_, Other, Other) => Op::Pure,
            (Opcode::Convert(_), Other, _) | (Opcode::Convert(_), _, Other) => Op::Pure,
            _ => return Err(self.fault(format!("this cannot convert {} to {}", describe(from), describe(to)))),
        };
        Ok((to, op))
    }

    fn phi(&mut self) -> Result<(Type, Op<'a>)> {
        let ty = self.operand_type()?;
        let mut blocks = SmallVec::<[_; 8]>::new();
        let mut is_open = self.lexer.at(b'[');
        while is_open {
            self.lexer.expect(b'[')?;
            let name = self.lexer.span();
            let value = self.value(ty)?;
            self.push(value, name.start);
            self.lexer.expect(b',')?;
            let from = self.body.outline.locals.block(self.body.module.text, self.lexer.span())?;
            self.lexer.advance();
            self.lexer.expect(b']')?;
            self.check_available(value, name, Some(from))?;
            blocks.push(from);
            is_open = self.has_more();
        }
        if let Some(block) = self.function.block_of(self.value) {
            self.body.check_incoming(self.function, block, &blocks, self.head())?;
        }
        Ok((ty, Op::Phi(self.body.arena.alloc_slice_copy(&blocks))))
    }

    /// `getelementptr`.
    fn offset(&mut self) -> Result<(Type, Op<'a>)> {
        let module = self.body.module;
        let source = module.full_type(&mut self.lexer)?;
        self.lexer.expect(b',')?;
        let mut result = self.typed_operand()?;
        self.require(matches!(result, Type::Pointer { .. } | Type::Other), "`getelementptr` needs a pointer")?;
        let (mut scales, mut is_modelled) = (SmallVec::<[Size; 4]>::new(), true);
        let mut current = &source;
        while self.has_more() {
            self.lexer.eat_word("inrange");
            match self.typed_operand()? {
                Type::Int(_) => {}
                Type::Other => result = Type::Other,
                _ => return Err(self.fault("an index must be an integer")),
            }
            let (Type::Pointer { index_width, .. }, Some(index)) = (result, self.operands.last().copied()) else {
                continue;
            };
            let scale = match current.members() {
                _ if scales.is_empty() => module.stride(current),
                Some(Members::Struct(fields)) => {
                    let number =
                        (index.index() >= self.body.types.len()).then(|| self.function.constant(index)).flatten();
                    let field = number.and_then(|number| fields.get(usize::try_from(number.unsigned()).ok()?));
                    let (ty, offset) = field.ok_or_else(|| self.fault("an index is not the number of a field"))?;
                    let scale = module.extent(current).map(|extent| Size { bytes: 1, scalable: extent.scalable });
                    let offset = self.number((*offset).into(), Type::Int(index_width.into()));
                    self.operands.pop();
                    self.operands.push(offset);
                    current = ty;
                    scale
                }
                Some(Members::Array(_, element) | Members::Vector(element)) => {
                    let scale = module.stride(element);
                    // The elements of a vector are packed, which may differ from their stride.
                    is_modelled &= !current.is_vector() || module.bits(element) == scale.map(|size| size.bytes * 8);
                    current = element;
                    scale
                }
                None => return Err(self.fault("there are more indices than the type has levels")),
            };
            is_modelled &= scale.is_some();
            scales.push(scale.unwrap_or(Size { bytes: 0, scalable: false }));
        }
        let is_modelled = is_modelled && result.width().is_some();
        Ok((result, if is_modelled { Op::Offset(self.body.arena.alloc_slice_copy(&scales)) } else { Op::Pure }))
    }

    fn extraction(&mut self, opcode: Opcode) -> Result<(Type, Op<'a>)> {
        let whole = self.body.module.full_type(&mut self.lexer.clone())?;
        let mut indices = SmallVec::<[u32; 2]>::new();
        if opcode == Opcode::ExtractElement {
            self.operand_list()?;
            indices.push(0);
        } else {
            self.typed_operand()?;
            while self.has_more() {
                indices.push(self.lexer.number()?);
            }
        }
        let part = indices.iter().try_fold(&whole, |ty, &index| ty.member(index.into()));
        let ty = self.body.module.coarse(part.ok_or_else(|| self.fault("the type has no such member"))?);
        Ok((
            ty,
            if let (Opcode::ExtractValue, &[index]) = (opcode, &indices[..]) { Op::Field(index) } else { Op::Pure },
        ))
    }

    fn alloca(&mut self) -> Result<Definition<'a>> {
        let module = self.body.module;
        while self.lexer.eat_word("inalloca") || self.lexer.eat_word("swifterror") {}
        self.flags(Opcode::Alloca)?;
        let element = module.full_type(&mut self.lexer)?;
        let mut next = self.lexer.clone();
        if next.eat(b',') && starts_type(&next) {
            self.lexer = next;
            let count = self.typed_operand()?;
            self.require(matches!(count, Type::Int(_)), "the number of elements must be an integer")?;
        } else {
            self.push(self.number(1, Type::Int(32)), self.lexer.previous_end);
        }
        let Trailer { align_log2, space, .. } = self.trailer()?;
        let ty = module.layout.pointer_type(space);
        let non_null = space == 0 && !self.function.attributes.null_is_valid;
        let promises = self.promises(ty, &ValueAttributes { align_log2, non_null, ..Default::default() }, &[]);
        Ok(Definition { promises, ..self.plain(ty, Op::Alloca(module.stride(&element)), Flags::empty()) })
    }

    fn access(&mut self, is_load: bool) -> Result<Definition<'a>> {
        let module = self.body.module;
        let (atomic, volatile) = (self.lexer.eat_word("atomic"), self.lexer.eat_word("volatile"));
        self.flags(Opcode::Load)?;
        let start = self.lexer.start;
        let full = module.full_type(&mut self.lexer)?;
        let ty = module.coarse(&full);
        self.type_span = start..self.lexer.previous_end;
        if !is_load {
            self.operand(ty)?;
        }
        self.lexer.expect(b',')?;
        let address = self.typed_operand()?;
        self.require(matches!(address, Type::Pointer { .. }), "the address must be a pointer")?;
        while atomic && !matches!(self.lexer.token, Token::End | Token::Symbol(b',')) {
            self.lexer.skip()?;
        }
        let Trailer { tags, result, ranges, align_log2, invariant, .. } = self.trailer()?;
        let bytes = module.extent(&full).filter(|extent| !extent.scalable).map(|extent| extent.stored);
        let access = self.body.arena.alloc(Access {
            bytes,
            align_log2,
            simple: !atomic && !volatile,
            volatile,
            invariant,
            tags,
        });
        Ok(if is_load {
            self.promised(self.plain(ty, Op::Load(access), Flags::empty()), &result, &ranges)
        } else {
            self.plain(Type::Void, Op::Store(access), Flags::empty())
        })
    }

    fn control(&mut self, opcode: Opcode) -> Result<Op<'a>> {
        Ok(match opcode {
            Opcode::Br if self.lexer.word() == b"label" => self.target().map(|()| Op::Jump)?,
            Opcode::Br => {
                let condition = self.typed_operand()?;
                self.require(condition == Type::Int(1), "the condition of a branch must be an `i1`")?;
                for _ in 0..2 {
                    self.lexer.expect(b',')?;
                    self.target()?;
                }
                Op::Branch
            }
            Opcode::Switch => {
                let selector = self.typed_operand()?;
                self.require(matches!(selector, Type::Int(_)), "`switch` needs an integer")?;
                self.lexer.expect(b',')?;
                self.target()?;
                self.lexer.expect(b'[')?;
                while !self.lexer.eat(b']') {
                    let case = self.typed_operand()?;
                    self.require(case == selector, "a case differs in type from the selector")?;
                    self.lexer.expect(b',')?;
                    self.target()?;
                }
                let mut cases = self.operands[1..].to_vec();
                cases.sort_unstable();
                let is_local = cases.first().is_some_and(|case| case.index() < self.body.types.len());
                self.require(
                    !is_local && cases.windows(2).all(|pair| pair[0] != pair[1]),
                    "the cases must be distinct constants",
                )?;
                Op::Switch
            }
            Opcode::Ret => {
                let ty = self.operand_type()?;
                self.require(ty == self.body.signature.result.ty, "this is not the type that the function returns")?;
                if ty != Type::Void {
                    self.operand(ty)?;
                }
                Op::Return
            }
            _ => Op::Unreachable,
        })
    }

    /// Moves past `label %name`, which the outline has resolved.
    pub fn target(&mut self) -> Result<()> {
        self.lexer.expect_word("label").map(|()| self.lexer.advance())
    }

    /// The result type of an instruction that is not modelled.
    fn unmodelled_type(&mut self, opcode: Opcode) -> Result<Type> {
        let (module, mut lexer) = (self.body.module, self.lexer.clone());
        if self.body.outline.items[self.value.index()].number == u32::MAX {
            return Ok(Type::Void);
        }
        match opcode {
            Opcode::AtomicRmw | Opcode::VaArg => {
                while !lexer.eat(b',') {
                    lexer.skip()?;
                }
                module.value_type(&mut lexer)
            }
            Opcode::CallBr => {
                ValueAttributes::of_result(&mut lexer)?;
                let ty = module.full_type(&mut lexer)?;
                Ok(module.coarse(if let FullType::Function(result) = &ty { result } else { &ty }))
            }
            // Most instructions give the type of their first operand.
            Opcode::Unknown => {
                let guess = || module.value_type(&mut lexer).ok().filter(|&ty| ty != Type::Void);
                Ok(self.body.types[self.value.index()].get().or_else(guess).unwrap_or(Type::Other))
            }
            _ => Ok(Type::Other),
        }
    }

    /// Reads to the end of the instruction.
    #[inline]
    pub fn trailer(&mut self) -> Result<Trailer> {
        let mut trailer = Trailer::default();
        while self.lexer.eat(b',') {
            if self.lexer.token == Token::Metadata {
                self.attachment(&mut trailer)?;
            } else if self.lexer.eat_word("align") {
                trailer.align_log2 = align_log2(self.lexer.number()?);
            } else if let Some(space) = address_space(&mut self.lexer)? {
                trailer.space = space;
            } else if self.lexer.token == Token::Word && !starts_type(&self.lexer) {
                self.is_opaque = true;
                self.named_locals()?;
            } else {
                return Err(self.lexer.expected("metadata or `align`"));
            }
        }
        if self.lexer.token == Token::End {
            Ok(trailer)
        } else {
            Err(self.lexer.expected("the end of the instruction"))
        }
    }

    fn attachment(&mut self, trailer: &mut Trailer) -> Result<()> {
        let (module, kind) = (self.body.module, self.lexer.take());
        let node = module.metadata_operand(&mut self.lexer)?.node();
        let node = node.ok_or_else(|| self.fault("an attachment must be a metadata node"))?;
        let number = || Ok(if let [Operand::Int(number, _)] = module.tuple(node)?[..] { number as u64 } else { 0 });
        match kind {
            b"!tbaa" => trailer.tags.tbaa = Some(node),
            b"!alias.scope" => trailer.tags.scopes = Some(node),
            b"!noalias" => trailer.tags.outside_scopes = Some(node),
            b"!invariant.load" => trailer.invariant = true,
            b"!nonnull" => trailer.result.non_null = true,
            b"!noundef" => trailer.result.no_undef = true,
            b"!align" => trailer.result.align_log2 = align_log2(number()?),
            b"!dereferenceable" => trailer.result.dereferenceable = number()?,
            b"!range" => {
                let range = |pair: &[Operand]| match *pair {
                    [Operand::Int(low, bits), Operand::Int(high, _)] => interval(low, high, bits),
                    _ => None,
                };
                trailer.ranges = module.tuple(node)?.chunks(2).map(range).collect::<Option<_>>().unwrap_or_default();
            }
            _ => {}
        }
        Ok(())
    }
}
