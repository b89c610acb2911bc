//! A loop analyzer for LLVM IR, driven by rule files.
//!
//! [`analyze`] does what `backedge analyze --format json` does, and returns the records:
//!
//! ```
//! use backedge::engine::rules::{RuleFile, RuleSet};
//! use backedge::{Input, Options, analyze};
//!
//! let ir = "
//!     define void @ten() {
//!     entry:
//!       br label %loop
//!     loop:
//!       %i = phi i32 [ 0, %entry ], [ %next, %loop ]
//!       %next = add i32 %i, 1
//!       %more = icmp ult i32 %next, 10
//!       br i1 %more, label %loop, label %done
//!     done:
//!       ret void
//!     }";
//! let rules = RuleSet::load(&RuleFile::shipped(), &[], &[]).expect("the shipped rules load");
//! let report = analyze(&[Input::memory("ten.ll", ir)], &rules, &Options::default())?;
//! assert_eq!(report.loops[0].counts.constant_max.as_deref(), Some("9"));
//! assert!(report.messages.is_empty());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! Each layer under it can be used alone:
//!
//! | Module | Does |
//! |---|---|
//! | [`report`] | Writes any of the formats as a stream |
//! | [`explain`] | Shows the rules behind an answer |
//! | [`workbench`] | Compares and measures rule sets |
//! | [`batch`] | Runs a job of your own on every function, in parallel and in order |
//! | [`input`] | Finds files, and runs compilers |
//! | [`llvm`] | Reads textual IR |
//! | [`engine`] | Analyses one function |

pub mod assume;
pub mod batch;
pub mod checker;
pub mod compare;
pub mod diagnostic;
#[path = "../engine/mod.rs"]
pub mod engine;
pub mod explain;
pub mod generate;
pub mod input;
pub mod llvm;
pub mod optimize;
pub mod report;
pub mod symbol;
pub mod workbench;

pub use input::Input;
pub use report::{Options, Report, analyze};
