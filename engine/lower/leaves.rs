//! Terms without operands, and what the function says of them.

use crate::engine::Analysis;
use crate::engine::int::{Int, Width};
use crate::engine::ir::{Block, Flags, Loop, Op, Promises, Value};
use crate::engine::range::Range;
use crate::engine::terms::{Head, LeafData, Leaves, Region, Term};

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

    pub(super) fn vscale(&mut self, width: Width) -> Term {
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
}
