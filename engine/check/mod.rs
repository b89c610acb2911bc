//! Checks that rules are true.
//!
//! A rewrite, or a derivation rule about arithmetic alone, is a statement about bits, which is
//! [tested](test_on_values) and written out for a [solver](proof_obligations). Any derivation rule speaks of runs: the
//! facts that it derives for a function are [held](hold_facts) against runs of it, by what their relation means.

mod definitions;
mod facts;
mod logic;
mod recording;
mod smt;
mod statements;
mod temporal;
mod translate;

pub use definitions::{claims_nothing, has_meaning};
pub use facts::{Held, Refuted, hold_facts};
pub use statements::{Obligation, Tested, proof_obligations, test_on_values};

use super::rules::Place;
pub use super::solver::probe::{Comparison, Probe};

/// Values of a rule's variables for which it is false.
#[derive(Clone, Debug, Default)]
pub struct Counterexample {
    /// Each variable with its value, as text.
    pub bindings: Vec<(String, String)>,
    /// What goes wrong there.
    pub outcome: String,
}

/// A part of a rule or of a meaning that the checker cannot give a value.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{}` has no meaning that can be checked here", .0.text())]
pub struct Unsupported(pub Place);
