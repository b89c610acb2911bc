//! The term of each value, and the conditions under which control takes an edge.
//!
//! A term equals its value whenever that is not poison. Flags are left out, so twin instructions share a term; each
//! term remembers the flagged instructions that compute it, and the prover asks whether one of them is defined.

use smallvec::SmallVec;

use super::Analysis;
use super::builtins::instruction_shape;
use super::int::{Int, Sign, Width};
use super::ir::{Binary, Block, Definition, Flags, Intrinsic, Kind, Loop, Op, Predicate, Promises, Size, Type, Value};
use super::operator::Operator;
use super::range::Range;
use super::small::{copied, reset};
use super::solver::cycles::Ticket;
use super::terms::{Head, LeafData, Leaves, Linear, Operands, Region, Term};

/// A value is a leaf if its term would be higher than this.
const MAX_HEIGHT: u16 = 40;
/// A value is a leaf if its term would be a sum of more atoms.
const MAX_SUMMANDS: usize = 32;
/// A value is a leaf if it is reached through more instructions than this.
const MAX_DEPTH: u32 = 160;
/// How often the rules for one value may start again inside themselves.
const MAX_REENTRIES: usize = 1;
/// A longer chain of instructions is lowered from its far end.
const MAX_CHAIN: u32 = 24;
/// A term remembers this many of the instructions that compute it.
const MAX_ORIGINS: usize = 6;
/// A switch with more cases has no conditions.
const MAX_CASES: usize = 32;

#[derive(Default)]
pub(crate) struct Lowered {
    terms: Vec<Option<(Term, Ticket)>>,
    /// For comparisons, the condition that they are false.
    opposites: rustc_hash::FxHashMap<Value, (Term, Ticket)>,
    /// For each term, the position of its entry in `origins`.
    origins_at: Vec<Option<u32>>,
    /// The instructions that have a term in each role.
    origins: Vec<[Origins; 2]>,
    depth: u32,
    /// The values whose rules are running.
    open: Vec<Value>,
}

#[derive(Clone, Copy)]
enum Role {
    Origin,
    ShiftAmount,
}

pub(crate) type Origins = SmallVec<[Value; 4]>;

impl Lowered {
    /// A term that `value` has been given, which may no longer be the best.
    pub(crate) fn known(&self, value: Value) -> Option<Term> {
        self.terms.get(value.index())?.map(|known| known.0)
    }

    pub(crate) fn clear(&mut self) {
        self.terms.clear();
        reset(&mut self.opposites);
        self.origins_at.clear();
        self.origins.clear();
    }

    #[inline]
    fn in_role(&self, term: Term, role: Role) -> Option<&Origins> {
        Some(&self.origins[(*self.origins_at.get(term.index())?)? as usize][role as usize])
    }

    #[inline]
    pub(crate) fn has_origins(&self, term: Term) -> bool {
        self.in_role(term, Role::Origin).is_some_and(|origins| !origins.is_empty())
    }
}

/// The values that attributes or metadata allow.
pub(crate) fn promised_range(promises: Option<&Promises>, width: Width) -> Range {
    let Some(promises) = promises else { return Range::full(width) };
    let allowed = promises.ranges.iter().filter(|(low, high)| low.width() == width && low != high);
    let allowed = allowed.map(|(low, high)| {
        Range::wrapping(
            low.unsigned(),
            Int::new(high.unsigned().wrapping_sub(low.unsigned()), width).unsigned() - 1,
            width,
        )
    });
    let range = allowed.reduce(|all, one| all.union(&one)).unwrap_or(Range::full(width));
    let range =
        if promises.non_null { range.without(Int::new(0, width)) } else { range }.aligned(promises.align_log2.into());
    if range.is_empty() { Range::full(width) } else { range }
}

impl Analysis<'_, '_> {
    /// The term of an integer or a pointer of at most 128 bits.
    #[inline]
    pub fn term(&mut self, value: Value) -> Option<Term> {
        let Some(term) = self.known_term(value) else { return self.lower(value) };
        self.trace_known_value(value);
        Some(term)
    }

    #[inline(never)]
    fn lower(&mut self, value: Value) -> Option<Term> {
        let definition = self.function.definition(value);
        let width = definition.ty.width()?;
        let outer = self.cycles.begin();
        self.trace_lowering();
        self.lowered.depth += 1;
        let mut term = None;
        if self.lowered.depth <= MAX_DEPTH {
            if self.lowered.depth.is_multiple_of(MAX_CHAIN) {
                self.lower_operands(value);
            }
            if instruction_shape(definition) & self.rules.ruled_instructions != 0 {
                term = self.ruled_term(value);
            }
            term = term.or_else(|| self.translate(definition, width));
        }
        self.lowered.depth -= 1;
        let is_modest = |&term: &Term| {
            let node = self.terms.node(term);
            node.width == width && node.children.len() <= MAX_SUMMANDS && self.terms[term].height <= MAX_HEIGHT
        };
        let term = term.filter(is_modest).unwrap_or_else(|| self.leaf(value, width));
        self.note_origins(value, definition, term);
        self.trace_lowered(value, term);
        if self.lowered.terms.len() <= value.index() {
            self.lowered.terms.resize(self.function.value_count() + 16, None);
        }
        self.lowered.terms[value.index()] = Some((term, self.cycles.end(outer)));
        Some(term)
    }

    /// Lowers the arithmetic that `value` depends on, operands first and without recursion.
    #[cold]
    fn lower_operands(&mut self, value: Value) {
        let (function, mut path) = (self.function, vec![value]);
        while let Some(&user) = path.last() {
            let waiting = function.definition(user).operands.iter().copied().find(|&operand| {
                function.block_of(operand).is_some()
                    && function.kind(operand) == Kind::Pure
                    && function.precedes(self.flow, operand, user)
                    && function.definition(operand).ty.width().is_some()
                    && self.known_term(operand).is_none()
            });
            match waiting {
                Some(operand) => path.push(operand),
                None if path.len() == 1 => break,
                None => drop((path.pop(), self.term(user))),
            }
        }
    }

    #[inline]
    fn known_term(&mut self, value: Value) -> Option<Term> {
        let (term, ticket) = (*self.lowered.terms.get(value.index())?)?;
        self.cycles.reuse(ticket).then_some(term)
    }

    /// The term that the rules give to `value`. A cycle of values should be cut at the phi of a loop, so any other value
    /// that is met again on the way gets a goal of its own.
    fn ruled_term(&mut self, value: Value) -> Option<Term> {
        let is_cut = self.loop_headed_by(value).is_some();
        let attempt =
            if is_cut { 0 } else { self.lowered.open.iter().filter(|&&open| open == value).count().min(MAX_REENTRIES) };
        self.lowered.open.push(value);
        let term = self.ask(self.rules.hooks.value_term, &[value.0, attempt as u32]);
        self.lowered.open.pop();
        term
    }

    /// The phis that compute `term`, and the instructions whose flags or attributes say something about it.
    #[inline]
    pub(crate) fn origins(&self, term: Term) -> Origins {
        self.lowered.in_role(term, Role::Origin).map(copied).unwrap_or_default()
    }

    /// The shifts whose amount is `term`.
    #[inline]
    pub(crate) fn shifts_by(&self, term: Term) -> Origins {
        self.lowered.in_role(term, Role::ShiftAmount).map(copied).unwrap_or_default()
    }

    fn note_origins(&mut self, value: Value, definition: &Definition, term: Term) {
        let telling = Flags::NUW | Flags::NSW | Flags::DISJOINT | Flags::SAME_SIGN | Flags::EDGE_IS_POISON;
        if let (Op::Binary(Binary::Shl | Binary::Shr(_)), &[_, amount]) = (definition.op, definition.operands)
            && let Some(amount) = self.term(amount)
        {
            self.note_origin(amount, value, Role::ShiftAmount);
        }
        if definition.flags.intersects(Flags::NON_NEGATIVE | Flags::EXACT) {
            // These two speak of the operand.
            if let Some(operand) = definition.operands.first().and_then(|&operand| self.term(operand)) {
                self.note_origin(operand, value, Role::Origin);
            }
        } else if definition.flags.intersects(telling)
            || definition.promises.is_some()
            || matches!(definition.op, Op::Phi(_))
        {
            self.note_origin(term, value, Role::Origin);
        }
    }

    fn note_origin(&mut self, term: Term, value: Value, role: Role) {
        if self.terms.head(term) == Head::Constant || self.terms.head(term) == Head::Leaf(value) {
            return;
        }
        let Lowered { origins_at, origins, .. } = &mut self.lowered;
        if origins_at.len() <= term.index() {
            origins_at.resize(term.index() + 64, None);
        }
        let position = *origins_at[term.index()].get_or_insert_with(|| {
            origins.push(Default::default());
            origins.len() as u32 - 1
        });
        let origins = &mut origins[position as usize][role as usize];
        if !origins.contains(&value) {
            if origins.len() == MAX_ORIGINS {
                origins.remove(1);
            }
            origins.push(value);
        }
    }

    /// The places inside `block` and the blocks that it dominates.
    pub(crate) fn region_of(&self, block: Block) -> Region {
        match self.flow.dominated(block) {
            Some(below) => Region { first: 2 * below.start() + 1, last: 2 * below.end() + 1 },
            None => Region { first: u32::MAX, last: 0 },
        }
    }

    pub(crate) fn loop_bit(id: Loop) -> Leaves {
        1 << (56 + id.0 % 8)
    }

    fn leaf_data(&self, value: Value, width: Width) -> LeafData {
        let definition = self.function.definition(value);
        let is_address = matches!(definition.op, Op::Global(_) | Op::Alloca(_) | Op::Freeze);
        LeafData {
            range: promised_range(definition.promises, width),
            region: self.function.block_of(value).map_or(Region::EVERYWHERE, |block| self.region_of(block)),
            leaves: 1 << (value.0 % 56),
            may_be_poison: !is_address && !definition.flags.contains(Flags::NO_UNDEF),
        }
    }

    /// `value` as an unknown.
    pub(crate) fn leaf(&mut self, value: Value, width: Width) -> Term {
        let head = Head::Leaf(value);
        self.terms.leaf(head, width).unwrap_or_else(|| self.terms.add_leaf(head, width, self.leaf_data(value, width)))
    }

    /// The first value that an instruction of a loop takes in a visit.
    pub(crate) fn first(&mut self, id: Loop, value: Value) -> Option<Term> {
        let width = self.function.definition(value).ty.width()?;
        self.function.block_of(value).filter(|&block| self.flow.contains(id, block))?;
        let inside = self.region_of(self.flow.header(id));
        let data = LeafData { region: Region { first: inside.first - 1, ..inside }, ..self.leaf_data(value, width) };
        Some(self.terms.add_leaf(Head::First(value, id), width, data))
    }

    fn vscale(&mut self, width: Width) -> Term {
        let (low, high) = self.function.attributes.vscale.unwrap_or((1, None));
        let span = high.map_or(u128::MAX, |high| high.saturating_sub(low).into());
        let range = if width >= 32 {
            Range::unsigned(low.into(), span.saturating_add(low.into()), width)
        } else {
            Range::wrapping(low.into(), span, width)
        };
        let data = LeafData { range, region: Region::EVERYWHERE, leaves: 1, may_be_poison: false };
        self.terms.add_leaf(Head::VScale, width, data)
    }

    fn operand_terms(&mut self, operands: &[Value]) -> Option<Operands> {
        operands.iter().map(|&operand| self.term(operand)).collect()
    }

    fn is_plain(&self, value: Value) -> bool {
        !matches!(self.function.definition(value).ty, Type::Pointer { plain: false, .. })
    }

    /// What the Language Reference says that an instruction computes.
    fn translate(&mut self, definition: &Definition, width: Width) -> Option<Term> {
        let operands = definition.operands;
        match definition.op {
            Op::Constant(bits) => Some(self.constant(Int::new(bits, width))),
            Op::Binary(operation) => self.binary(operation, definition.flags, operands),
            Op::Compare(predicate) => self.comparison(predicate, operands),
            Op::Extend(sign) => self.term(operands[0]).map(|operand| self.resize(sign, operand, width)),
            Op::IntToPointer if matches!(definition.ty, Type::Pointer { plain: false, .. }) => None,
            Op::Trunc | Op::PointerToInt | Op::IntToPointer if self.is_plain(operands[0]) => {
                self.term(operands[0]).map(|operand| self.resize(Sign::Unsigned, operand, width))
            }
            Op::Copy => self.term(operands[0]),
            Op::Select => self.operand_terms(operands).and_then(|terms| self.apply(Operator::Select, &terms)),
            Op::Offset(scales) => {
                let mut address = Linear::zero(width);
                let base = self.term(operands[0]).filter(|&base| self.terms.width(base) == width)?;
                address.add(&self.terms, base, 1);
                self.add_offsets(&mut address, scales, &operands[1..])?;
                Some(self.sum(&address))
            }
            Op::Field(field) => match *self.function.definition(operands[0]) {
                Definition { op: Op::Call(call), operands, .. } => match (call.intrinsic?, field) {
                    (Intrinsic::WithOverflow(operation, _), 0) => self.binary(operation, Flags::empty(), operands),
                    (Intrinsic::WithOverflow(operation, sign), 1) => self.overflows(operation, sign, operands),
                    _ => None,
                },
                _ => None,
            },
            Op::Call(call) => match call.intrinsic {
                Some(intrinsic) => self.intrinsic(intrinsic, operands, width),
                None => self.term(*operands.get(call.returned? as usize)?),
            },
            _ => None,
        }
    }

    pub(crate) fn add_offsets(&mut self, address: &mut Linear, scales: &[Size], indexes: &[Value]) -> Option<()> {
        for (scale, &index) in scales.iter().zip(indexes) {
            let mut index = match self.function.constant(index) {
                Some(constant) if !scale.scalable => {
                    address.add_constant((constant.signed() as u128).wrapping_mul(scale.bytes.into()));
                    continue;
                }
                _ => self.term(index).map(|index| self.resize(Sign::Signed, index, address.width))?,
            };
            if scale.scalable {
                let vscale = self.vscale(address.width);
                index = self.apply(Operator::Mul, &[index, vscale])?;
            }
            address.add(&self.terms, index, scale.bytes.into());
        }
        Some(())
    }

    fn binary(&mut self, operation: Binary, flags: Flags, operands: &[Value]) -> Option<Term> {
        let &[left, right] = operands else { return None };
        let (left, right) = (self.term(left)?, self.term(right)?);
        let width = Some(self.terms.width(left)).filter(|&width| width == self.terms.width(right))?;
        let operator = match operation {
            Binary::Add => return Some(self.plus_times(left, 1, right)),
            Binary::Or if flags.contains(Flags::DISJOINT) => return Some(self.plus_times(left, 1, right)),
            Binary::Sub => return Some(self.plus_times(left, -1, right)),
            Binary::Mul => Operator::Mul,
            Binary::Div(sign) => Operator::Div(sign),
            Binary::Rem(sign) => Operator::Rem(sign),
            Binary::Shl => Operator::Shl,
            Binary::Shr(sign) => Operator::Shr(sign),
            Binary::And => Operator::And,
            Binary::Or => Operator::Or,
            Binary::Xor => Operator::Xor,
        };
        Some(self.make(operator, width, &[left, right]))
    }

    fn comparison(&mut self, predicate: Predicate, operands: &[Value]) -> Option<Term> {
        let &[left, right] = operands else { return None };
        let sides = (self.term(left)?, self.term(right)?);
        self.is_plain(left).then(|| self.compare(predicate, sides.0, sides.1))?
    }

    /// The condition that `left` and `right` stand in this relation, if their widths agree.
    pub fn compare(&mut self, predicate: Predicate, left: Term, right: Term) -> Option<Term> {
        match predicate {
            Predicate::Eq => self.apply(Operator::Eq, &[left, right]),
            Predicate::Ne => self.apply(Operator::Ne, &[left, right]),
            Predicate::Less(sign) => self.apply(Operator::Less(sign), &[left, right]),
            Predicate::AtMost(sign) => self.apply(Operator::AtMost(sign), &[left, right]),
            Predicate::Greater(sign) => self.apply(Operator::Less(sign), &[right, left]),
            Predicate::AtLeast(sign) => self.apply(Operator::AtMost(sign), &[right, left]),
        }
    }

    /// The condition that an operation overflows. With a constant operand, that is one test of the other.
    fn overflows(&mut self, operation: Binary, sign: Sign, operands: &[Value]) -> Option<Term> {
        let result = self.binary(operation, Flags::empty(), operands)?;
        let (left, right, width) = (self.term(operands[0])?, self.term(operands[1])?, self.terms.width(result));
        let (least, greatest) = (Int::smallest(sign, width), Int::largest(sign, width));
        let falls = self
            .terms
            .value(right)
            .map(|right| (operation == Binary::Sub) != (sign == Sign::Signed && right.signed() < 0));
        match (operation, sign, falls) {
            (Binary::Add | Binary::Sub, _, Some(falls)) => {
                let edge = self.constant(if falls { least } else { greatest });
                let last_safe = self.plus_times(edge, if operation == Binary::Add { -1 } else { 1 }, right);
                self.compare(if falls { Predicate::Less(sign) } else { Predicate::Greater(sign) }, left, last_safe)
            }
            (Binary::Add, Sign::Unsigned, _) => self.compare(Predicate::Less(sign), result, left),
            (Binary::Sub, Sign::Unsigned, _) => self.compare(Predicate::Less(sign), left, right),
            (Binary::Mul, _, Some(_)) if self.terms.value(right)?.read(sign)? > 0 => {
                let [low, high] = [least, greatest]
                    .map(|edge| Operator::Div(sign).apply(width, &[edge, self.terms.value(right).unwrap_or(edge)]));
                let inside = self.is_between(left, low, high);
                Some(self.negated(inside))
            }
            _ => None,
        }
    }

    fn is_between(&mut self, term: Term, low: Int, high: Int) -> Term {
        let [low, high] = [low, high].map(|end| self.constant(end));
        let operands = [self.plus_times(term, -1, low), self.plus_times(high, -1, low)];
        self.make(Operator::AtMost(Sign::Unsigned), 1, &operands)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value], width: Width) -> Option<Term> {
        let (operator, count) = match intrinsic {
            Intrinsic::Min(sign) => (Operator::Min(sign), 2),
            Intrinsic::Max(sign) => (Operator::Max(sign), 2),
            Intrinsic::Ctlz => (Operator::Ctlz, 1),
            Intrinsic::Cttz => (Operator::Cttz, 1),
            Intrinsic::Ctpop => (Operator::Ctpop, 1),
            Intrinsic::VScale => return Some(self.vscale(width)),
            Intrinsic::Identity => return self.term(*operands.first()?),
            Intrinsic::Decrement => return self.binary(Binary::Sub, Flags::empty(), operands),
            Intrinsic::Abs => {
                let operand = self.term(*operands.first()?)?;
                let negative = self.plus_times(operand, -2, operand);
                return self.apply(Operator::Max(Sign::Signed), &[operand, negative]);
            }
            Intrinsic::Saturating(operation, sign) => return self.saturating(operation, sign, operands),
            _ => return None,
        };
        self.operand_terms(operands.get(..count)?).and_then(|terms| self.apply(operator, &terms))
    }

    /// Clamps one operand, so that the plain operation cannot overflow.
    fn saturating(&mut self, operation: Binary, sign: Sign, operands: &[Value]) -> Option<Term> {
        let &[left, right] = &self.operand_terms(operands)?[..] else { return None };
        let width = Some(self.terms.width(left)).filter(|&width| width == self.terms.width(right))?;
        let direction = if operation == Binary::Add { 1 } else { -1 };
        let range = self.terms[right].range;
        let negative = sign == Sign::Signed && !range.is_non_negative();
        if negative && range.highest(sign).signed() > 0 {
            return None;
        }
        let rises = (direction == 1) != negative;
        let edge = self.constant(if rises { Int::largest(sign, width) } else { Int::smallest(sign, width) });
        let last_safe = self.plus_times(edge, -direction, right);
        let clamped =
            self.make(if rises { Operator::Min(sign) } else { Operator::Max(sign) }, width, &[left, last_safe]);
        Some(self.plus_times(clamped, direction, right))
    }

    /// The condition that an `i1` value is `truth`.
    pub(crate) fn condition(&mut self, value: Value, truth: bool) -> Option<Term> {
        let definition = self.function.definition(value);
        match definition.op {
            _ if definition.ty != Type::Int(1) => None,
            _ if truth => self.term(value),
            // Most branches test a comparison, which need not be made in both senses.
            Op::Compare(predicate) if let Some(opposite) = self.opposite(value, predicate) => Some(opposite),
            _ => self.term(value).map(|holds| self.negated(holds)),
        }
    }

    fn opposite(&mut self, comparison: Value, predicate: Predicate) -> Option<Term> {
        // A trace needs to see what each use rests on.
        if let Some(&(known, ticket)) = self.lowered.opposites.get(&comparison).filter(|_| self.trace.is_none())
            && self.cycles.reuse(ticket)
        {
            return Some(known);
        }
        let (definition, outer) = (self.function.definition(comparison), self.cycles.begin());
        let (opposite, ticket) = (self.comparison(predicate.negated(), definition.operands), self.cycles.end(outer));
        self.note_origins(comparison, definition, opposite?);
        self.lowered.opposites.insert(comparison, (opposite?, ticket));
        opposite
    }

    /// The condition under which the terminator of `block` goes to a successor that is `wanted`.
    pub(crate) fn goes_to(&mut self, block: Block, wanted: impl Fn(Block) -> bool) -> Option<Term> {
        let terminator = self.function.definition(self.function.terminator(block));
        let (&otherwise, cases) = self.function.successors(block).split_first()?;
        if cases.iter().all(|&case| wanted(case) == wanted(otherwise)) {
            return Some(self.constant(Int::truth(wanted(otherwise))));
        }
        match terminator.op {
            Op::Branch => self.condition(terminator.operands[0], wanted(otherwise)),
            Op::Switch => {
                let selector = self.term(terminator.operands[0])?;
                let others =
                    cases.iter().zip(&terminator.operands[1..]).filter(|case| wanted(*case.0) != wanted(otherwise));
                let mut values: Vec<Int> =
                    others.map(|case| self.function.constant(*case.1)).take(MAX_CASES + 1).collect::<Option<_>>()?;
                values.sort_unstable();
                let (&low, &high) = values.first().zip(values.last()).filter(|_| values.len() <= MAX_CASES)?;
                let tests: Operands = values
                    .iter()
                    .map(|&value| {
                        let value = self.constant(value);
                        self.apply(if wanted(otherwise) { Operator::Ne } else { Operator::Eq }, &[selector, value])
                    })
                    .collect::<Option<_>>()?;
                let join = if wanted(otherwise) { Operator::And } else { Operator::Or };
                let listed = tests.into_iter().reduce(|all, test| self.make(join, 1, &[all, test]))?;
                if wanted(otherwise) || low == high {
                    return Some(listed);
                }
                let within = self.is_between(selector, low, high);
                let has_gaps = high.unsigned() - low.unsigned() >= values.len() as u128;
                Some(if has_gaps { self.make(Operator::And, 1, &[within, listed]) } else { within })
            }
            _ => None,
        }
    }
}
