//! The language of the e-graph.

use egg::{Id, Language};
use smallvec::SmallVec;

use crate::engine::int::Width;
use crate::engine::ir::{Loop, Value};
use crate::engine::operator::Operator;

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
    pub(crate) fn shape(self) -> Shapes {
        use Operator::*;
        let by_sign = |first: u32, sign| first + sign as u32;
        1 << match self {
            Head::Constant => 0,
            Head::Leaf(_) => 1,
            Head::First(..) | Head::VScale => 2,
            Head::Round(..) => 3,
            Head::Sum | Head::Apply(Add) => 4,
            Head::Apply(Mul) => 5,
            Head::Apply(Div(sign)) => by_sign(6, sign),
            Head::Apply(Rem(sign)) => by_sign(8, sign),
            Head::Apply(Min(sign)) => by_sign(10, sign),
            Head::Apply(Max(sign)) => by_sign(12, sign),
            Head::Apply(Shr(sign)) => by_sign(14, sign),
            Head::Apply(Extend(sign)) => by_sign(16, sign),
            Head::Apply(Less(sign)) => by_sign(18, sign),
            Head::Apply(AtMost(sign)) => by_sign(20, sign),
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
}

/// A number in 32 bits: a small one itself, or the index of a large one in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Packed(pub(super) i32);

/// An e-node. Flags are not part of it.
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Node {
    pub(crate) head: Head,
    pub(crate) width: Width,
    pub(crate) children: SmallVec<[Id; 4]>,
    pub(super) numbers: SmallVec<[Packed; 4]>,
}

impl Node {
    pub(crate) fn new(head: Head, width: Width, children: &[super::Term]) -> Node {
        let mut node = Node { head, width, children: SmallVec::new(), numbers: SmallVec::new() };
        children.iter().for_each(|term| node.children.push(term.id()));
        node
    }
}

// egg clones each node several times, and a derived clone would copy it item by item.
impl Clone for Node {
    #[inline]
    fn clone(&self) -> Node {
        Node { children: SmallVec::from_slice(&self.children), numbers: SmallVec::from_slice(&self.numbers), ..*self }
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
