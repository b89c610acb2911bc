//! Where new code can go, and what is available there.

use super::editor::Editor;
use super::edits::Place;
use crate::engine::Scope;
use crate::engine::ir::{Block, Kind, Loop, Op, Value};

impl<'f, 'a> Editor<'f, 'a> {
    /// The first place in `block` after its phis.
    pub(super) fn top_of(&self, block: Block) -> Place {
        let is_free = |value| self.function.kind(value) != Kind::Phi && !self.is_pad(value);
        let last = self.function.terminator(block);
        // A block may have thousands of phis, each of which asks.
        let (mut low, mut high) = (self.function.instructions(block).next().unwrap_or(last).0, last.0);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if is_free(Value(middle)) { (low, middle) } else { (middle + 1, high) };
        }
        Place::Before(Value(low))
    }

    /// Where code that stands in for `value` goes.
    pub(super) fn place_of(&self, value: Value) -> Option<Place> {
        let block = self.function.block_of(value)?;
        Some(if self.function.kind(value) == Kind::Phi { self.top_of(block) } else { Place::Before(value) })
    }

    /// A place that runs just when control takes the edge.
    pub(super) fn on_edge(&self, from: Block, to: Block) -> Option<Place> {
        let terminator = self.function.terminator(from);
        let is_pad = self.listing.pads.contains_key(&to);
        match self.function.definition(terminator).op {
            Op::Jump => Some(Place::Before(terminator)),
            Op::Branch | Op::Switch | Op::Call(_) if !is_pad => Some(Place::Edge(from, to)),
            _ => None,
        }
    }

    /// A place that runs before each visit of the loop, and in no other loop but those around it.
    pub(super) fn before_loop(&self, id: Loop) -> Option<Place> {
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

    pub(super) fn scope_at(&mut self, place: Place) -> Scope {
        match place {
            Place::Edge(from, to) => self.analysis.on_edge(from, to),
            Place::Before(value) if self.function.kind(value) == Kind::Control => {
                self.analysis.at_end_of(self.block_at(place))
            }
            _ => self.analysis.in_block(self.block_at(place)),
        }
    }

    /// The loops that `place` is in, innermost first.
    pub(super) fn loops_at(&self, place: Place) -> impl Iterator<Item = Loop> + use<'f, 'a> {
        let flow = self.flow;
        let stays = move |&id: &Loop| !matches!(place, Place::Edge(_, to) if !flow.contains(id, to));
        flow.loops_around(self.block_at(place)).filter(stays)
    }

    pub(super) fn is_available(&self, value: Value, place: Place) -> bool {
        match (place, self.function.block_of(value)) {
            (_, None) => true,
            (Place::Before(user), _) => self.function.precedes(self.flow, value, user),
            (Place::Edge(from, _), Some(home)) => self.flow.dominates(home, from),
            (Place::Header(_), _) => false,
        }
    }

    /// `place`, moved out of each loop that is `indifferent`.
    pub(super) fn hoisted(&self, place: Place, indifferent: impl Fn(Loop, Place) -> bool) -> Place {
        let outside = self.loops_at(place).map_while(|id| self.before_loop(id).filter(|&it| indifferent(id, it)));
        outside.last().unwrap_or(place)
    }

    pub(super) fn runs_before(&self, first: Place, second: Place) -> bool {
        first == second || matches!(first, Place::Before(value) if self.is_available(value, second))
    }

    /// The last place that runs in every round that takes a backedge, and not in an inner loop.
    pub(super) fn end_of_round(&self, id: Loop) -> Option<Place> {
        let latch = *self.flow.latches(id).first()?;
        let mut above = std::iter::successors(Some(latch), |&block| self.flow.immediate_dominator(block));
        let block =
            above.find(|&block| self.flow.loop_of(block) == Some(id) && self.flow.runs_every_round(id, block))?;
        Some(Place::Before(self.function.terminator(block)))
    }
}
