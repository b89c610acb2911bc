//! One small decision procedure, which rules call on demand.
//!
//! It answers first from intervals and low bits. Where those do not settle a question it writes the terms as linear
//! forms in unbounded integers and eliminates their atoms with the inequalities of the scope. In a thorough scope it
//! also goes by cases over phis, selects, minima and maxima. It knows nothing of loops but what rules tell it.

mod cases;
mod chains;
mod constraints;
mod decide;
mod defined;
mod divisors;
mod facts;
mod flags;
mod forms;
mod memo;
mod number;
mod ranges;
mod rounds;
mod scope;
mod search;

pub(crate) use self::divisors::gcd;
use self::memo::Memo;
pub(crate) use self::number::{Atom, Numbers};
pub use self::number::{Number, NumberId};
pub use self::scope::{Guard, Scope, Setting};
use super::range::Range;

#[derive(Default)]
pub(crate) struct Prover {
    scopes: chains::Scopes,
    ranges: Memo<Range>,
    forms: Memo<NumberId>,
    constraints: Memo<constraints::Kept>,
    divisors: Memo<u128>,
    depth: u32,
    /// How many searches for a bound are running.
    searches: u32,
    /// How many phis are having their ranges worked out.
    open_phis: u32,
}

impl Prover {
    pub(crate) fn clear(&mut self) {
        self.scopes.clear();
        self.ranges.clear();
        self.forms.clear();
        self.constraints.clear();
        self.divisors.clear();
    }
}
