//! The analysis. It knows nothing of files, terminals or the syntax of IR.
//!
//! [`Analyzer`] gives all [answers](answer) for a function. [`Analysis`] takes single questions about its terms.

mod analysis;
pub mod answer;
pub mod builtins;
pub mod check;
mod collect;
pub mod formula;
pub mod int;
pub mod interpret;
pub mod ir;
mod lower;
pub mod operator;
mod prover;
mod query;
pub mod range;
pub mod rules;
mod small;
mod solver;
mod terms;
pub mod transform;

pub use analysis::{Analysis, Analyzer, Assumption, Request, Side};
pub use prover::{Guard, Number, NumberId, Scope, Setting};
pub use query::Monotonicity;
pub use solver::trace;
pub use terms::Term;
