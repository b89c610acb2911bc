//! Tools for those who write rules: what a change does to a corpus, what each rule is worth, and the reference.

mod diff;
mod reference;
mod stats;

pub(crate) use self::diff::written_parts;
pub use self::diff::{Change, Diff, FunctionDiff, LoopChange, changed_rules};
pub use self::reference::reference;
pub use self::stats::{FunctionStats, RuleStats, Stats};
