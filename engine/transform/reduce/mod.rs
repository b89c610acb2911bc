//! Strength reduction of innermost loops.
//!
//! It collects what the loop needs of its counters, proposes counters from the normal forms of those terms, prices
//! each need on each counter by the target's rules, searches for the cheapest set, and rewrites the needs on it.

mod describe;
mod formulas;
mod needs;
mod rewrite;
mod search;

use super::editor::Editor;
use super::uses::Site;
use crate::engine::Term;
use crate::engine::int::Int;
use crate::engine::ir::{Block, Loop, Value};

/// A loop with more needs is left alone.
const MAX_NEEDS: usize = 256;

/// Something that the loop computes from its counters.
enum Need {
    /// A use of an affine value.
    Value(ValueNeed),
    /// The test of an exit with a count.
    Test { exit: Block, test: Value },
}

#[derive(Clone, Copy)]
struct ValueNeed {
    value: Value,
    term: Term,
    /// If the value is a pointer, the first of its ancestors.
    root: Option<Value>,
    site: Site,
    /// If the value is used as the address of an access, the size of that.
    bytes: Option<u64>,
    /// Whether the use is in the loop.
    is_inside: bool,
}

/// A counter that the loop might keep.
#[derive(Clone, Copy)]
struct Candidate {
    term: Term,
    start: Term,
    step: Term,
    /// If it is a pointer, one that may access the same objects.
    model: Option<Value>,
    /// The first of the model's ancestors.
    root: Option<Value>,
}

/// What a need is computed from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The candidate with this index.
    Counter(usize),
    /// The earlier need with this index: a link in a chain of increments.
    Chain(usize),
}

/// `factor * source + base + offset`. For a test, the base is the round in which it fails.
#[derive(Clone, Copy)]
struct Formula {
    source: Source,
    factor: Int,
    base: Option<Term>,
    offset: Int,
    /// Its cost in each round.
    cost: i128,
    /// The invariant that it keeps in a register.
    register: Option<Term>,
    /// What the step of its counter costs less, if the access can make it.
    saving: i128,
}

/// The formulas for one need.
struct Ways {
    link: Option<Formula>,
    /// Those on each candidate.
    on_candidates: Vec<Vec<Formula>>,
}

/// All that the search needs.
struct Problem {
    /// One entry for each need.
    ways: Vec<Ways>,
    /// For each candidate, the cost of its step, and the invariant that this keeps in a register.
    steps: Vec<(i128, Option<Term>)>,
    /// The cost of each number of registers.
    register_costs: Vec<i128>,
}

impl Editor<'_, '_> {
    pub(super) fn reduce_strength(&mut self) {
        for id in self.loops().filter(|&id| self.analysis.conduct.is_innermost(id)).collect::<Vec<_>>() {
            if let Err(why) = self.reduce_loop(id) {
                self.missed(id, None, why);
            }
        }
    }

    fn reduce_loop(&mut self, id: Loop) -> Result<(), &'static str> {
        let affine = self.affine_values(id);
        let needs = self.needs(id, &affine).ok_or("keeps its counters, since there is no place for new code")?;
        match needs.len() {
            0 => return Err("has no affine counter to reduce"),
            MAX_NEEDS.. => return Err("keeps its counters, since they have too many uses"),
            _ => {}
        }
        let candidates = self.candidates(id, &needs);
        let chosen = self.problem(id, &affine, &needs, &candidates).and_then(|problem| problem.solve());
        let chosen = chosen.ok_or("keeps its counters, since the target has no price for some use of them")?;
        if self.is_in_place(id, &needs, &candidates, &chosen) {
            return Err("has the cheapest counters already");
        }
        self.attempt(|this| this.rewrite(id, &affine, &needs, &candidates, &chosen))
            .ok_or("keeps its counters, since the new ones are not safe and cheap to set up")
    }
}
