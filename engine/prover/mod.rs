//! One small decision procedure, which rules call on demand.
//!
//! It answers first from intervals and low bits. Where those do not settle a question it writes the terms as linear
//! forms in unbounded integers and eliminates their atoms with the inequalities of the scope. In a thorough scope it
//! also goes by cases over phis, selects, minima and maxima. It knows nothing of loops but what rules tell it.

mod cases;
mod constraints;
mod decide;
mod defined;
mod divisors;
mod facts;
mod flags;
mod forms;
mod number;
mod ranges;
mod scope;
mod search;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub(crate) use self::divisors::gcd;
pub(crate) use self::number::{Atom, Numbers};
pub use self::number::{Number, NumberId};
pub use self::scope::{Guard, Scope, Setting};
use super::Analysis;
use super::range::Range;
use super::solver::cycles::Ticket;
use super::terms::Term;

/// How deeply the prover's questions may nest.
const MAX_DEPTH: u32 = 48;

/// Results by scope. While one is being worked out, its entry holds a weaker result, which ends cycles.
type Memo<Key, Result> = IndexMap<(Scope, Key), (Result, Ticket), FxBuildHasher>;

#[derive(Default)]
pub(crate) struct Prover {
    scopes: scope::Scopes,
    ranges: Memo<Term, Range>,
    forms: Memo<Atom, NumberId>,
    constraints: Memo<Atom, smallvec::SmallVec<[NumberId; 4]>>,
    divisors: Memo<Term, u128>,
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

impl Analysis<'_, '_> {
    /// Looks a result up, or computes it. `weak` is true too, and stands in when the question leads back to itself.
    #[inline]
    fn remembered<Key: Copy + Eq + std::hash::Hash, Result: Clone>(
        &mut self,
        memo: impl Fn(&mut Prover) -> &mut Memo<Key, Result>,
        key: (Scope, Key),
        weak: impl FnOnce(&mut Self) -> Result,
        compute: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        if let Some((known, ticket)) = memo(&mut self.prover).get(&key)
            && self.cycles.reuse(*ticket)
        {
            return known.clone();
        }
        let weak = weak(self);
        if self.prover.depth >= MAX_DEPTH || !self.spend(2) {
            return weak;
        }
        let (index, _) = memo(&mut self.prover).insert_full(key, (weak, Ticket::FINAL));
        let outer = self.cycles.begin();
        self.prover.depth += 1;
        let result = compute(self);
        self.prover.depth -= 1;
        let ticket = self.cycles.end(outer);
        memo(&mut self.prover)[index] = (result.clone(), ticket);
        result
    }
}
