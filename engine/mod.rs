//! The analysis. It knows nothing of files, terminals or the syntax of IR.

pub mod answer;
pub mod formula;
pub mod int;
pub mod interpret;
pub mod ir;
pub mod operator;
pub mod range;
