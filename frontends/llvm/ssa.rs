//! The checks that make a function valid SSA, applied to each instruction as it is decoded.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::body::Body;
use super::{ReadError, Result, Span};
use crate::engine::ir::{Block, Flow, Function, Source, Type, Value};

/// The positions, in a preorder of the dominator tree, of a block and of the last block that it dominates.
#[derive(Clone, Copy)]
pub(super) struct Dominance {
    first: u32,
    last: u32,
}

const UNREACHABLE: u32 = u32::MAX;

/// A number whose sums tell multisets of blocks apart.
fn digest(block: Block) -> u64 {
    let hash = FxBuildHasher.hash_one(block.0 + 1);
    hash.wrapping_mul(hash.rotate_left(29) | 1)
}

impl<'a> Body<'a> {
    /// From now on, a use that its definition does not dominate is an error.
    pub fn check_dominance(&self, flow: &Flow) {
        let position = |block: usize| flow.preorder(Block(block as u32));
        let blocks = self.outline.labels.len();
        let spans =
            self.arena.alloc_slice_fill_with(blocks, |at| Dominance { first: position(at), last: position(at) });
        for &block in flow.order().iter().rev() {
            if let Some(above) = flow.immediate_dominator(block) {
                spans[above.index()].last = spans[above.index()].last.max(spans[block.index()].last);
            }
        }
        self.dominance.get_or_init(|| spans);
    }

    /// Decodes and checks every argument and instruction.
    pub fn verify(&self, function: &Function<'a>) -> Result<()> {
        for index in 0..self.outline.items.len() {
            function.definition(Value(index as u32));
        }
        self.errors_so_far()
    }

    /// Whether `value` has been computed on every path to `user`, or for a phi, to the end of the block `from`.
    #[inline]
    pub(super) fn is_available(&self, function: &Function, value: Value, user: Value, from: Option<Block>) -> bool {
        let Some(home) = function.block_of(value) else { return true };
        let place = from.or_else(|| function.block_of(user)).unwrap_or(home);
        let Some(spans) = self.dominance.get() else { return true };
        let (Dominance { first, last }, position) = (spans[home.index()], spans[place.index()].first);
        let is_in_order = (home != place) | from.is_some() | (value < user);
        (position == UNREACHABLE) | (is_in_order & (first <= position) & (position <= last))
    }

    /// Checks that a phi in `block` has one entry for each edge that leads there.
    pub(super) fn check_incoming(
        &self,
        function: &Function,
        block: Block,
        incoming: &[Block],
        phi: Span,
    ) -> Result<()> {
        let edges = || function.blocks().flat_map(|from| function.successors(from).iter().map(move |&to| (from, to)));
        let digests = self.edge_digests.get_or_init(|| {
            let digests = self.arena.alloc_slice_fill_copy(function.blocks().len(), 0u64);
            edges().for_each(|(from, to)| digests[to.index()] = digests[to.index()].wrapping_add(digest(from)));
            digests
        });
        // One fault is reported, so that many bad phis do not each search all edges.
        if incoming.iter().fold(0u64, |sum, &from| sum.wrapping_add(digest(from))) == digests[block.index()] {
            return Ok(());
        }
        self.errors_so_far()?;
        let mut surplus = FxHashMap::<Block, i64>::default();
        incoming.iter().for_each(|&from| *surplus.entry(from).or_default() += 1);
        edges().filter(|edge| edge.1 == block).for_each(|(from, _)| *surplus.entry(from).or_default() -= 1);
        let Some((from, count)) =
            surplus.into_iter().filter(|entry| entry.1 != 0).min_by_key(|entry| (entry.1 > 0, entry.0))
        else {
            return Ok(());
        };
        let name = self.block_name(from);
        Err(ReadError::new(
            phi,
            match count {
                ..0 => format!("this phi has no value for an edge from its predecessor `{name}`"),
                _ => format!("this phi has a value for an edge from `{name}` that does not exist"),
            },
        ))
    }
}

/// A type, for a message.
pub(super) fn describe(ty: Type) -> String {
    match ty {
        Type::Void => "`void`".into(),
        Type::Int(bits) => format!("`i{bits}`"),
        Type::Pointer { space: 0, .. } => "`ptr`".into(),
        Type::Pointer { space, .. } => format!("`ptr addrspace({space})`"),
        Type::Float => "`float`".into(),
        Type::Double => "`double`".into(),
        Type::Other => "a vector, aggregate or other type".into(),
    }
}
