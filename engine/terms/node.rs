//! The language of the e-graph.

use std::hash::Hasher;

use egg::{Id, Language};
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::engine::int::Width;
use crate::engine::ir::{Loop, Value};
use crate::engine::operator::Operator;
use crate::engine::small::copied;

/// What a node computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Head {
    /// Its one number.
    Constant,
    /// The latest value of something in the IR.
    Leaf(Value),
    /// The first value of an instruction in this visit of a loop.
    First(Value, Loop),
    VScale,
    /// "k choose degree", where k is the number of the loop's current or last round. Recurrences are sums of these.
    Round(Loop, u8),
    /// The first number, plus each child times a further number. No child is a sum or a constant.
    Sum,
    /// Never [`Operator::Add`]. A product has no constant factor.
    Apply(Operator),
}

/// A set of kinds of node or of instruction, by which rules that cannot match are skipped.
pub(crate) type Shapes = u64;

impl Head {
    #[inline]
    pub(crate) const fn shape(self) -> Shapes {
        use Operator::*;
        1 << match self {
            Head::Constant => 0,
            Head::Leaf(_) => 1,
            Head::First(..) | Head::VScale => 2,
            Head::Round(..) => 3,
            Head::Sum | Head::Apply(Add) => 4,
            Head::Apply(Mul) => 5,
            Head::Apply(Div(sign)) => 6 + sign as u32,
            Head::Apply(Rem(sign)) => 8 + sign as u32,
            Head::Apply(Min(sign)) => 10 + sign as u32,
            Head::Apply(Max(sign)) => 12 + sign as u32,
            Head::Apply(Shr(sign)) => 14 + sign as u32,
            Head::Apply(Extend(sign)) => 16 + sign as u32,
            Head::Apply(Less(sign)) => 18 + sign as u32,
            Head::Apply(AtMost(sign)) => 20 + sign as u32,
            Head::Apply(MinSeq) => 22,
            Head::Apply(And) => 23,
            Head::Apply(Or) => 24,
            Head::Apply(Xor) => 25,
            Head::Apply(Shl) => 26,
            Head::Apply(Trunc) => 27,
            Head::Apply(Eq) => 28,
            Head::Apply(Ne) => 29,
            Head::Apply(Select) => 30,
            Head::Apply(Ctlz) => 31,
            Head::Apply(Cttz) => 32,
            Head::Apply(Ctpop) => 33,
            Head::Apply(Log) => 34,
            Head::Apply(Pow) => 35,
        }
    }

    /// A number for the head at a width. Only heads of the kind [`Head::First`] may share one.
    #[inline]
    pub(super) fn code(self, width: Width) -> u64 {
        let (kind, detail) = match self {
            Head::Constant => (0, 0),
            Head::Leaf(value) => (1, value.0),
            Head::First(value, _) => (2, value.0),
            Head::VScale => (3, 0),
            Head::Sum => (4, 0),
            Head::Apply(_) => (5, self.shape().trailing_zeros()),
            Head::Round(id, degree) => (6 + u64::from(degree), id.0),
        };
        kind << 40 | u64::from(width) << 32 | u64::from(detail)
    }
}

/// A number in 32 bits: a small one itself, or the index of a large one in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Packed(pub(super) i32);

/// An e-node. Flags are not part of it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Node {
    pub(crate) head: Head,
    pub(crate) width: Width,
    pub(crate) children: SmallVec<[Id; 4]>,
    pub(super) numbers: SmallVec<[Packed; 4]>,
    /// A hash of all but the children, which egg may change. It is set when the node is added.
    digest: u32,
}

impl Node {
    pub(crate) fn new(head: Head, width: Width, children: &[super::Term]) -> Node {
        let mut node = Node { head, width, children: SmallVec::new(), numbers: SmallVec::new(), digest: 0 };
        children.iter().for_each(|term| node.children.push(term.id()));
        node
    }

    /// Makes a node that has all its numbers ready to be looked up.
    #[inline]
    pub(super) fn seal(&mut self) {
        let mut state = FxHasher::default();
        state.write_u64(self.head.code(self.width));
        self.numbers.iter().for_each(|number| state.write_i32(number.0));
        self.digest = state.finish() as u32;
    }
}

// egg clones each node several times, and a derived clone would copy it item by item.
impl Clone for Node {
    #[inline]
    fn clone(&self) -> Node {
        Node { children: copied(&self.children), numbers: copied(&self.numbers), ..*self }
    }
}

impl std::hash::Hash for Node {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.digest);
        self.children.iter().for_each(|&child| state.write_usize(child.into()));
    }
}

impl Language for Node {
    type Discriminant = Shapes;

    fn discriminant(&self) -> Shapes {
        self.head.shape()
    }

    fn matches(&self, other: &Self) -> bool {
        (self.head, self.width, &self.numbers, self.len()) == (other.head, other.width, &other.numbers, other.len())
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}
