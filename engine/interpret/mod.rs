//! An interpreter that tracks poison and undefined behaviour, and a judge that holds answers against its runs.
//!
//! A function runs alone, on chosen arguments and memory. A callee is bound only by its attributes. A run that meets
//! something that is not modelled is discarded like one with undefined behaviour, so every run that counts is real.
//! Nothing here uses [`Conduct`](super::ir::Conduct) or [`Memory`](super::ir::Memory), whose answers it tests.

mod calls;
mod choices;
mod contents;
mod datum;
mod evaluate;
mod explore;
mod heap;
mod judge;
mod machine;
pub(crate) mod scalar;
mod state;

pub use choices::Input;
pub use datum::Datum;
pub use evaluate::{Evaluator, no_wrap};
pub use explore::{Effort, Explorer};
pub use judge::{Breach, Claim, CountKind, Observation, ValuePart, Verdict, judge};
pub use machine::{End, Leaving, Machine, Observer, Run};
pub use state::State;
