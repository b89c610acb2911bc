//! What every stage works with: the analysis, the uses of values, places for new code, and the log of edits.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edits::{Added, Edits, Operand, Operation, Place, Use};
use super::questions::Questions;
use super::{Listing, Remark};
use crate::engine::builtins::Column;
use crate::engine::int::{Sign, Width};
use crate::engine::ir::{Binary, Block, Flags, Flow, Function, Kind, Loop, Op, Type, Value};
use crate::engine::prover::NumberId;
use crate::engine::rules::RelationId;
use crate::engine::rules::plan::{Cell, MAX_FOUND};
use crate::engine::{Analysis, Scope, Term};

/// An instruction is compared with so many of the latest added ones, to find a twin.
const MAX_TWINS: usize = 256;

pub(super) struct Editor<'f, 'a> {
    pub analysis: Analysis<'f, 'a>,
    pub function: &'f Function<'a>,
    pub flow: &'f Flow,
    pub listing: &'f Listing,
    pub questions: &'f Questions,
    pub edits: Edits,
    pub remarks: Vec<Remark>,
    /// The instructions that compute each term, in the order of their blocks.
    pub by_term: FxHashMap<Term, SmallVec<[Value; 2]>>,
    /// The values that are recurrences of each loop.
    pub recurrences: Vec<Vec<(Value, Term)>>,
    users: Vec<Vec<Value>>,
}

/// A header phi to which one instruction adds something from outside the loop.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub id: Loop,
    pub phi: Value,
    pub start: Value,
    pub next: Value,
}

impl<'f, 'a> Editor<'f, 'a> {
    pub fn new(analysis: Analysis<'f, 'a>, listing: &'f Listing, questions: &'f Questions) -> Self {
        let (function, flow) = (analysis.function, analysis.flow);
        let mut editor = Editor {
            analysis,
            function,
            flow,
            listing,
            questions,
            edits: Edits::default(),
            remarks: Vec::new(),
            by_term: FxHashMap::default(),
            recurrences: vec![Vec::new(); flow.loops().len()],
            users: vec![Vec::new(); listing.mentions.len()],
        };
        for value in flow.order().iter().flat_map(|&block| function.instructions(block)) {
            listing.mentions[value.index()].iter().for_each(|used| editor.users[used.index()].push(value));
            let Some(term) = editor.term(value) else { continue };
            editor.by_term.entry(term).or_default().push(value);
            if let Some(id) = editor.analysis.loop_counted_by(term) {
                editor.recurrences[id.index()].push((value, term));
            }
        }
        editor
    }

    pub fn term(&mut self, value: Value) -> Option<Term> {
        self.analysis.within_budget(None, |analysis| analysis.term(value)).0
    }

    /// The found columns of each fact.
    pub fn facts(&mut self, relation: Option<RelationId>, given: &[Cell]) -> SmallVec<[[Cell; MAX_FOUND]; 2]> {
        let rows = self.analysis.within_budget(None, |analysis| analysis.facts(relation, given, false)).0;
        rows.iter().map(|row| row.cells).collect()
    }

    pub fn holds(&mut self, relation: Option<RelationId>, given: &[Cell]) -> bool {
        !self.facts(relation, given).is_empty()
    }

    pub fn ask<T: Column>(&mut self, relation: Option<RelationId>, given: &[Cell]) -> Option<T> {
        self.facts(relation, given).first().map(|cells| T::from_cell(cells[0]))
    }

    /// The constant in a column of numbers.
    pub fn number(&self, cell: Cell) -> Option<i128> {
        self.analysis.numbers[NumberId(cell)].as_constant()
    }

    pub fn ask_number(&mut self, relation: Option<RelationId>, given: &[Cell]) -> Option<i128> {
        self.facts(relation, given).first().and_then(|cells| self.number(cells[0]))
    }

    /// Keeps the edits of `work` only if it succeeds.
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (mark, remarks) = (self.edits.mark(), self.remarks.len());
        work(self).or_else(|| {
            self.edits.roll_back(mark);
            self.remarks.truncate(remarks);
            None
        })
    }

    pub fn did(&mut self, id: Loop, subject: Option<Value>, text: &'static str) {
        self.remarks.push(Remark { header: self.flow.header(id), is_done: true, subject, text });
    }

    pub fn missed(&mut self, id: Loop, subject: Option<Value>, text: &'static str) {
        self.remarks.push(Remark { header: self.flow.header(id), is_done: false, subject, text });
    }

    /// The reachable instructions that name `value`.
    pub fn users(&self, value: Value) -> &[Value] {
        self.users.get(value.index()).map_or(&[], Vec::as_slice)
    }

    pub fn loop_of(&self, value: Value) -> Option<Loop> {
        self.flow.loop_of(self.function.block_of(value)?)
    }

    pub fn is_in(&self, id: Loop, value: Value) -> bool {
        self.function.block_of(value).is_some_and(|block| self.flow.contains(id, block))
    }

    pub fn escapes(&self, id: Loop, value: Value) -> bool {
        self.users(value).iter().any(|&user| !self.is_in(id, user))
    }

    /// The instructions of a loop, those of inner loops included.
    pub fn instructions(&self, id: Loop) -> impl Iterator<Item = Value> + use<'f, 'a> {
        let function = self.function;
        self.flow.blocks(id).iter().flat_map(move |&block| function.instructions(block))
    }

    /// Each instruction that is in a loop, with the innermost one, after those that dominate it.
    pub fn loop_instructions(&self) -> impl Iterator<Item = (Loop, Value)> + use<'f, 'a> {
        let (function, flow) = (self.function, self.flow);
        let blocks = flow.order().iter().filter_map(move |&block| Some((flow.loop_of(block)?, block)));
        blocks.flat_map(move |(id, block)| function.instructions(block).map(move |value| (id, value)))
    }

    /// Whether the instruction does nothing but give its result.
    pub fn is_removable(&self, value: Value) -> bool {
        self.analysis.is_without_effect(value)
            && self.function.definition(value).ty != Type::Void
            && !self.is_pad(value)
    }

    fn is_pad(&self, value: Value) -> bool {
        self.function.block_of(value).and_then(|block| self.listing.pads.get(&block)) == Some(&value)
    }

    /// The value as an operand, which is a number if it is an integer literal.
    pub fn operand(&self, value: Value) -> Operand {
        let is_integer = matches!(self.function.definition(value).ty, Type::Int(_));
        self.function.constant(value).filter(|_| is_integer).map_or(Operand::Old(value), Operand::Int)
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Old(value) => self.function.definition(value).ty,
            Operand::New(index) => self.edits.added[index].ty,
            Operand::Int(number) => Type::Int(number.width().into()),
            Operand::Real(_, ty) => ty,
        }
    }

    pub fn counter(&self, phi: Value) -> Option<Counter> {
        let id = self.analysis.loop_headed_by(phi)?;
        let (start, next) = self.analysis.start_and_next(id, phi)?;
        let definition = self.function.definition(next);
        let position = definition.operands.iter().position(|&operand| operand == phi)?;
        let adds = matches!(
            (definition.op, position),
            (Op::Binary(Binary::Add), _) | (Op::Binary(Binary::Sub) | Op::Offset(_), 0)
        );
        let inside = definition.operands.iter().filter(|&&operand| self.is_in(id, operand)).count();
        (adds && inside == 1).then_some(Counter { id, phi, start, next })
    }

    pub fn counters(&self, id: Loop) -> Vec<Counter> {
        self.function.phis(self.flow.header(id)).filter_map(|phi| self.counter(phi)).collect()
    }

    /// The two-way branch that ends `block`, and the instruction or argument that it tests.
    pub fn branch(&self, block: Block) -> Option<(Value, Value)> {
        let branch = self.function.terminator(block);
        let definition = self.function.definition(branch);
        let (Op::Branch, &[test]) = (definition.op, definition.operands) else { return None };
        self.listing.mentions[branch.index()].contains(&test).then_some((branch, test))
    }

    /// The first place in `block` after its phis.
    pub fn top_of(&self, block: Block) -> Place {
        let is_free = |value: &Value| self.function.kind(*value) != Kind::Phi && !self.is_pad(*value);
        Place::Before(self.function.instructions(block).find(is_free).unwrap_or(self.function.terminator(block)))
    }

    /// Where code that stands in for `value` goes.
    pub fn place_of(&self, value: Value) -> Option<Place> {
        let block = self.function.block_of(value)?;
        Some(if self.function.kind(value) == Kind::Phi { self.top_of(block) } else { Place::Before(value) })
    }

    /// A place that runs just when control takes the edge.
    pub fn on_edge(&self, from: Block, to: Block) -> Option<Place> {
        let terminator = self.function.terminator(from);
        let is_pad = self.listing.pads.contains_key(&to);
        match self.function.definition(terminator).op {
            Op::Jump => Some(Place::Before(terminator)),
            Op::Branch | Op::Switch | Op::Call(_) if !is_pad => Some(Place::Edge(from, to)),
            _ => None,
        }
    }

    /// A place that runs before each visit of the loop, and in no other loop but those around it.
    pub fn before_loop(&self, id: Loop) -> Option<Place> {
        let header = self.flow.header(id);
        if let &[entry] = self.flow.entries(id) {
            return self.on_edge(entry, header);
        }
        let above = self.flow.immediate_dominator(header)?;
        (self.flow.loop_of(above) == self.flow.parent(id)).then(|| Place::Before(self.function.terminator(above)))
    }

    /// The block that `place` is in, or after whose end it comes.
    fn block_at(&self, place: Place) -> Block {
        match place {
            Place::Before(value) => self.function.block_of(value).expect("a place is before an instruction"),
            Place::Edge(from, _) => from,
            Place::Header(id) => self.flow.header(id),
        }
    }

    pub fn scope_at(&mut self, place: Place) -> Scope {
        match place {
            Place::Edge(from, to) => self.analysis.on_edge(from, to),
            Place::Before(value) if self.function.kind(value) == Kind::Control => {
                self.analysis.at_end_of(self.block_at(place))
            }
            _ => self.analysis.in_block(self.block_at(place)),
        }
    }

    /// The loops that `place` is in, innermost first.
    pub fn loops_at(&self, place: Place) -> impl Iterator<Item = Loop> + use<'f, 'a> {
        let flow = self.flow;
        let stays = move |&id: &Loop| !matches!(place, Place::Edge(_, to) if !flow.contains(id, to));
        flow.loops_around(self.block_at(place)).filter(stays)
    }

    pub fn is_available(&self, value: Value, place: Place) -> bool {
        match (place, self.function.block_of(value)) {
            (_, None) => true,
            (Place::Before(user), _) => self.function.precedes(self.flow, value, user),
            (Place::Edge(from, _), Some(home)) => self.flow.dominates(home, from),
            (Place::Header(_), _) => false,
        }
    }

    /// `place`, moved out of each loop that is `indifferent`.
    pub fn hoisted(&self, place: Place, indifferent: impl Fn(Loop, Place) -> bool) -> Place {
        let outside = self.loops_at(place).map_while(|id| self.before_loop(id).filter(|&it| indifferent(id, it)));
        outside.last().unwrap_or(place)
    }

    pub fn runs_before(&self, first: Place, second: Place) -> bool {
        first == second || matches!(first, Place::Before(value) if self.is_available(value, second))
    }

    /// Adds an instruction, unless an equal one has been added on every path to `place`.
    pub fn add_flagged(
        &mut self,
        place: Place,
        operation: Operation,
        ty: Type,
        flags: Flags,
        operands: &[Operand],
    ) -> Operand {
        let added = Added { place, operation, ty, flags, operands: operands.into() };
        let is_twin = |other: &Added| {
            (other.operation, other.ty, other.flags, &other.operands) == (operation, ty, flags, &added.operands)
                && self.runs_before(other.place, place)
                && self.loops_at(other.place).next().is_none_or(|id| self.loops_at(place).any(|own| own == id))
        };
        // Two freezes of one value could differ.
        let reach = if operation == Operation::Freeze { usize::MAX } else { MAX_TWINS };
        let twin = self.edits.added.iter().enumerate().rev().take(reach).find(|other| is_twin(other.1));
        Operand::New(twin.map(|twin| twin.0).unwrap_or_else(|| {
            self.edits.added.push(added);
            self.edits.added.len() - 1
        }))
    }

    /// Adds an instruction without flags. Unless it compares, it has the type of its last operand, or of its pointer.
    pub fn add(&mut self, place: Place, operation: Operation, operands: &[Operand]) -> Operand {
        let ty = match operation {
            Operation::Compare(_) => Type::Int(1),
            Operation::Offset => self.type_of(operands[0]),
            _ => self.type_of(operands[operands.len() - 1]),
        };
        self.add_flagged(place, operation, ty, Flags::empty(), operands)
    }

    /// An integer, or the address of a pointer, at another width.
    pub fn resized(&mut self, place: Place, sign: Sign, operand: Operand, width: Width) -> Operand {
        let operation = match (operand, self.type_of(operand)) {
            (Operand::Int(number), _) => return Operand::Int(number.resize(sign, width)),
            (_, Type::Int(bits)) if bits == u32::from(width) => return operand,
            (_, Type::Int(bits)) if bits < u32::from(width) => Operation::Extend(sign),
            (_, Type::Int(_)) => Operation::Trunc,
            _ => Operation::PointerToInt,
        };
        self.add_flagged(place, operation, Type::Int(width.into()), Flags::empty(), &[operand])
    }

    /// Adds a phi that begins at `start`, and returns it with the next value that `advance` makes of it.
    pub fn add_counter(
        &mut self,
        id: Loop,
        start: Operand,
        advance: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> [Operand; 2] {
        let (index, ty, operands) = (self.edits.added.len(), self.type_of(start), [start][..].into());
        let place = Place::Header(id);
        self.edits.added.push(Added { place, operation: Operation::Phi, ty, flags: Flags::empty(), operands });
        let next = advance(self, Operand::New(index));
        self.edits.added[index].operands.push(next);
        [Operand::New(index), next]
    }

    /// The last place that runs in every round that takes a backedge, and not in an inner loop.
    pub fn end_of_round(&self, id: Loop) -> Option<Place> {
        let latch = *self.flow.latches(id).first()?;
        let mut above = std::iter::successors(Some(latch), |&block| self.flow.immediate_dominator(block));
        let block =
            above.find(|&block| self.flow.loop_of(block) == Some(id) && self.flow.runs_every_round(id, block))?;
        Some(Place::Before(self.function.terminator(block)))
    }

    /// Changes every use of `value`, unless another edit relies on it.
    pub fn replace(&mut self, value: Value, new: Operand) -> Option<()> {
        let is_free = !self.edits.pinned.contains(&value) && !self.edits.replaced.contains_key(&value);
        (is_free && self.edits.resolved(new) != Operand::Old(value)).then(|| _ = self.edits.replaced.insert(value, new))
    }

    pub fn change(&mut self, one: Use, new: Operand) {
        self.edits.uses.entry(one).or_insert(new);
    }
}
