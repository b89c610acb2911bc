//! What the analysis says about a function.
//!
//! An answer holds in every run that has no undefined behaviour. A count is the number of backedges that one visit of
//! a loop takes, and names only what is fixed when the loop is entered.

use std::sync::Arc;

use super::formula::{Formula, Formulas};
use super::int::Int;
use super::ir::{Block, Loop, Value};
use super::range::Range;

/// How much to work out. The three counts of a loop are the same at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// The exact count, the constant max and the symbolic max of each loop, and the reason where one is unknown.
    #[default]
    Counts,
    /// Also the other fields of [`LoopAnswer`].
    Loops,
    /// Also [`Answers::values`].
    Values,
}

/// The answers for one function.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// The formulas that the answers refer to.
    pub formulas: Formulas,
    /// One answer for each natural loop, in the order of [`Loop`] indexes.
    pub loops: Vec<LoopAnswer>,
    /// One answer for each integer or pointer instruction that can run, in program order.
    pub values: Vec<ValueAnswer>,
    /// Rules that had to be stopped.
    pub faults: Vec<RuleFault>,
}

/// How many backedges a visit takes, at most or exactly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// No visit takes more, and one that leaves (by this exit, for the counts of an exit) takes exactly this many.
    pub exact: Option<Formula>,
    /// No visit takes more.
    pub constant_max: Option<Int>,
    /// No visit takes more. It is known whenever one of the other two is.
    pub symbolic_max: Option<Formula>,
}

/// The answers for one loop.
#[derive(Clone, Debug)]
pub struct LoopAnswer {
    /// The loop.
    pub id: Loop,
    /// Its three counts.
    pub counts: Counts,
    /// Why there is no exact count. Present exactly when there is none.
    pub reason: Option<Reason>,
    /// A visit that leaves takes either the constant max or no backedge.
    pub max_or_zero: bool,
    /// Divides the number of rounds (backedges plus one) of every visit that leaves.
    pub trip_multiple: u64,
    /// The counts of each exiting block.
    pub exits: Vec<ExitAnswer>,
    /// An exact count under run-time conditions, where there is none without.
    pub predicated_exact: Option<Predicated>,
    /// A symbolic max under run-time conditions, where there is no exact count of either kind.
    pub predicated_max: Option<Predicated>,
    /// No visit that leaves takes fewer backedges.
    pub minimum: Option<Formula>,
    /// No visit leaves by an exit.
    pub never_ends: bool,
    /// For a nested loop: how often its header runs in all, over one visit of the outermost loop around it.
    pub total_rounds: Option<Formula>,
}

impl LoopAnswer {
    /// The answer that claims nothing.
    pub fn unknown(id: Loop) -> LoopAnswer {
        LoopAnswer {
            id,
            counts: Counts::default(),
            reason: None,
            max_or_zero: false,
            trip_multiple: 1,
            exits: Vec::new(),
            predicated_exact: None,
            predicated_max: None,
            minimum: None,
            never_ends: false,
            total_rounds: None,
        }
    }
}

/// The answers for one exiting block.
#[derive(Clone, Debug)]
pub struct ExitAnswer {
    /// The block whose terminator may leave the loop.
    pub block: Block,
    /// Its counts.
    pub counts: Counts,
}

/// A count that holds in the visits that meet every one of its conditions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predicated {
    /// The count.
    pub count: Formula,
    /// At least one condition.
    pub conditions: Vec<Condition>,
}

/// Something that can be tested at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// An `i1` formula over what is fixed when the loop is entered.
    Holds(Formula),
    /// An instruction has one value for the whole visit of a loop.
    Unchanged(Value, Loop),
}

/// Why a count is unknown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reason {
    /// A stable name, such as `exit-depends-on-memory`.
    pub name: Arc<str>,
    /// A sentence in plain words.
    pub text: Arc<str>,
}

/// What is known of one instruction. It holds whenever the instruction is computed and is not poison.
#[derive(Clone, Debug)]
pub struct ValueAnswer {
    /// The instruction.
    pub value: Value,
    /// Its value.
    pub formula: Formula,
    /// If the formula is a recurrence of degree one, how it does not wrap up to this round.
    pub no_wrap: NoWrap,
    /// Its unsigned and signed range.
    pub range: Range,
    /// Its value in the last round of the innermost loop around it, if it is computed in that round.
    pub exit: Option<Formula>,
    /// How it behaves in each loop around it, innermost first.
    pub dispositions: Vec<(Loop, Disposition)>,
}

/// The ways in which `{start,+,step}` does not wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoWrap {
    /// `nuw`: `start + round * step` fits, both read as unsigned.
    pub unsigned: bool,
    /// `nsw`: `start + round * step` fits, both read as signed.
    pub signed: bool,
    /// `nw`: `round * |step|` is below 2^w, so the recurrence never passes its start.
    pub itself: bool,
}

/// How a value behaves from round to round of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disposition {
    /// It is the same in every round.
    Invariant,
    /// It is a function of the round's number and of invariants.
    Computable,
    /// Neither is known.
    Variant,
}

/// A rule that misbehaved and was stopped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum RuleFault {
    /// It kept making new terms.
    #[error("rule `{0}` grows terms without end, and was stopped")]
    Grows(Arc<str>),
    /// It claimed that two different constants are equal.
    #[error("rule `{0}` merges two different constants, so it is false, and was stopped")]
    MergesConstants(Arc<str>),
}
