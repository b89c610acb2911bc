//! How rule files spell the operators of terms.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::engine::int::Sign::{self, Signed, Unsigned};
use crate::engine::operator::Operator::{self, *};

/// What the name of an operator stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spelling {
    Plain(Operator),
    /// A comparison with its operands exchanged.
    Reversed(Operator),
    /// Its first argument is a sign, which takes the place of the operator's.
    Signed(Operator),
}

pub(crate) const SPELLINGS: &[(&str, Spelling)] = &[
    ("+", Spelling::Plain(Add)),
    ("*", Spelling::Plain(Mul)),
    ("/u", Spelling::Plain(Div(Unsigned))),
    ("/s", Spelling::Plain(Div(Signed))),
    ("%u", Spelling::Plain(Rem(Unsigned))),
    ("%s", Spelling::Plain(Rem(Signed))),
    ("udiv", Spelling::Plain(Div(Unsigned))),
    ("sdiv", Spelling::Plain(Div(Signed))),
    ("urem", Spelling::Plain(Rem(Unsigned))),
    ("srem", Spelling::Plain(Rem(Signed))),
    ("umin", Spelling::Plain(Min(Unsigned))),
    ("umax", Spelling::Plain(Max(Unsigned))),
    ("smin", Spelling::Plain(Min(Signed))),
    ("smax", Spelling::Plain(Max(Signed))),
    ("umin_seq", Spelling::Plain(MinSeq)),
    ("and", Spelling::Plain(And)),
    ("or", Spelling::Plain(Or)),
    ("xor", Spelling::Plain(Xor)),
    ("shl", Spelling::Plain(Shl)),
    ("lshr", Spelling::Plain(Shr(Unsigned))),
    ("ashr", Spelling::Plain(Shr(Signed))),
    ("zext", Spelling::Plain(Extend(Unsigned))),
    ("sext", Spelling::Plain(Extend(Signed))),
    ("trunc", Spelling::Plain(Trunc)),
    ("==", Spelling::Plain(Eq)),
    ("!=", Spelling::Plain(Ne)),
    ("<u", Spelling::Plain(Less(Unsigned))),
    ("<s", Spelling::Plain(Less(Signed))),
    ("<=u", Spelling::Plain(AtMost(Unsigned))),
    ("<=s", Spelling::Plain(AtMost(Signed))),
    (">u", Spelling::Reversed(Less(Unsigned))),
    (">s", Spelling::Reversed(Less(Signed))),
    (">=u", Spelling::Reversed(AtMost(Unsigned))),
    (">=s", Spelling::Reversed(AtMost(Signed))),
    ("select", Spelling::Plain(Select)),
    ("ctlz", Spelling::Plain(Ctlz)),
    ("cttz", Spelling::Plain(Cttz)),
    ("ctpop", Spelling::Plain(Ctpop)),
    ("log", Spelling::Plain(Log)),
    ("pow", Spelling::Plain(Pow)),
    ("<", Spelling::Signed(Less(Unsigned))),
    ("<=", Spelling::Signed(AtMost(Unsigned))),
    ("min", Spelling::Signed(Min(Unsigned))),
    ("max", Spelling::Signed(Max(Unsigned))),
    ("div", Spelling::Signed(Div(Unsigned))),
    ("rem", Spelling::Signed(Rem(Unsigned))),
    ("shr", Spelling::Signed(Shr(Unsigned))),
    ("extend", Spelling::Signed(Extend(Unsigned))),
];

impl Spelling {
    pub(crate) fn of(name: &str) -> Option<Spelling> {
        static BY_NAME: LazyLock<FxHashMap<&str, Spelling>> = LazyLock::new(|| SPELLINGS.iter().copied().collect());
        BY_NAME.get(name).copied()
    }

    /// The operator under `sign`, which only some spellings heed.
    #[inline]
    pub(crate) fn operator(self, sign: Sign) -> Operator {
        match self {
            Spelling::Signed(mut operator) => {
                if let Less(own) | AtMost(own) | Min(own) | Max(own) | Div(own) | Rem(own) | Shr(own) | Extend(own) =
                    &mut operator
                {
                    *own = sign;
                }
                operator
            }
            Spelling::Plain(operator) | Spelling::Reversed(operator) => operator,
        }
    }

    /// Whether the last argument is the width of the result.
    pub(crate) fn is_cast(self) -> bool {
        matches!(self.operator(Unsigned), Extend(_) | Trunc)
    }

    /// The least and the greatest number of terms that it takes.
    pub(crate) fn arity(self) -> (usize, usize) {
        match self.operator(Unsigned) {
            Extend(_) | Trunc | Ctlz | Cttz | Ctpop => (1, 1),
            Add | Mul | Min(_) | Max(_) | MinSeq => (2, usize::MAX),
            Select => (3, 3),
            _ => (2, 2),
        }
    }
}
