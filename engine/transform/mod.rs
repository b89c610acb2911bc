//! Transformations of loops. Rules say when each applies and what it may cost; the code here makes the edits.
//!
//! A pass is a sequence of stages. Every edit keeps each value that was not poison, in every run without undefined
//! behaviour. The edited function therefore follows the same path, and many edits may rest on the facts of the function
//! as it was. Those that are made on one analysis are a sitting.

mod editor;
mod edits;
mod exit_tests;
mod exit_values;
mod expand;
mod nest;
mod places;
mod plan;
mod preheaders;
mod questions;
mod reals;
mod reduce;
mod reuse;
mod schedule;
mod simplify;
mod uses;
mod widen;

use rustc_hash::FxHashMap;

use self::editor::Editor;
pub use self::edits::{Added, Description, Operand, Operation, Place};
pub use self::plan::Plan;
use self::questions::Questions;
pub use self::schedule::{Progress, Run};
use super::Analyzer;
use super::ir::{Block, Flow, Function, Groups, Value};
use super::rules::{RuleError, RuleFile, RuleSet};

/// A transformation that a user can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Induction-variable simplification.
    Indvars,
    /// Strength reduction.
    Lsr,
}

/// A step of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stage {
    /// Gives a loop one entry, where its counters need that.
    Preheaders,
    /// Turns floating-point counters into integers.
    Reals,
    /// Folds values and branches.
    Simplify,
    /// Replaces a value by another with its term. That is the part of `Simplify` which needs no proof.
    Reuse,
    /// Gives closed forms to what is used after a loop.
    ExitValues,
    /// Deletes loops that do nothing, or decides their exits before them.
    IdleLoops,
    /// Widens counters.
    Widen,
    /// Computes counters from each other.
    Merge,
    /// Moves tests that only the first round can fail out of their loops.
    InvariantTests,
    /// Tests counters with `!=`.
    EqualityTests,
    /// Adds the flags that are proved.
    Flags,
    /// Gives a conversion to floating point a counter of its own.
    Shadows,
    /// Chooses the cheapest counters for the target.
    Reduce,
    /// Tests a counter against what its limit is the maximum of.
    Maxima,
}

impl Pass {
    /// Its stages, in order. A stage does not run again on a nest that has not changed since.
    fn stages(self) -> Vec<Stage> {
        use Stage::*;
        let shrink = &[Simplify, Reuse, ExitValues, IdleLoops][..];
        match self {
            Pass::Indvars => {
                let tests = &[InvariantTests, EqualityTests, Flags][..];
                [&[Preheaders, Reals], shrink, shrink, shrink, &[Widen, Widen], shrink, &[Merge, Reuse], tests].concat()
            }
            Pass::Lsr => vec![Preheaders, Shadows, Reduce, Maxima],
        }
    }
}

/// What a transformation must know of a function beyond its definitions.
#[derive(Debug)]
pub struct Listing {
    /// For each argument and instruction, every one that it uses, with callees and operand bundles.
    pub mentions: Groups<Value>,
    /// The number of arguments and instructions.
    pub values: usize,
    /// The blocks that only unwinding enters, each with the instruction that must stay first in it.
    pub pads: FxHashMap<Block, Value>,
    /// Whether it tells a debugger of any value.
    pub has_debug_records: bool,
    /// The widths of the target's integer registers.
    pub native_widths: Vec<u32>,
}

/// What was done to a loop, or why something was not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The header of the loop.
    pub header: Block,
    /// Whether it tells of a change.
    pub is_done: bool,
    /// The value that it is about.
    pub subject: Option<Value>,
    /// The words, which follow the name of the subject.
    pub text: &'static str,
}

macro_rules! shipped {
    ($($name:literal)*) => {
        vec![$(RuleFile { name: $name.into(), text: include_str!(concat!("../../rules/", $name)).into() }),*]
    };
}

/// The rules of the transformations and of the target with this triple, which go on top of [`RuleFile::shipped`]. An
/// unknown target gets the costs of RISC-V, whose addressing is the plainest.
pub fn rule_files(triple: &str) -> Vec<RuleFile> {
    let common = shipped!(
        "transform/costs.ron" "transform/counters.ron" "transform/exits.ron" "transform/reduction.ron"
        "transform/values.ron"
    );
    let target = match triple.split('-').next() {
        Some("x86_64" | "amd64" | "i386" | "i686") => shipped!("targets/x86-64.ron"),
        Some("aarch64" | "aarch64_be" | "arm64" | "arm64e") => shipped!("targets/aarch64.ron"),
        _ => shipped!("targets/riscv64.ron"),
    };
    [common, target].concat()
}

/// Runs passes by one set of rules. Each thread needs its own.
pub struct Transformer<'r> {
    analyzer: Analyzer<'r>,
    questions: Questions,
    stages: Vec<Stage>,
}

impl<'r> Transformer<'r> {
    /// Fails if a relation that the stages ask about has other columns than they expect.
    pub fn new(rules: &'r RuleSet, passes: &[Pass]) -> Result<Self, Box<RuleError>> {
        let stages = passes.iter().flat_map(|pass| pass.stages()).collect();
        Ok(Transformer { analyzer: Analyzer::new(rules), questions: Questions::find(rules)?, stages })
    }

    /// Whether a nest has been through all stages.
    pub fn is_finished(&self, progress: Progress) -> bool {
        progress.next == self.stages.len()
    }

    /// The next changes to `function`, which must not be promoted. It advances the `progress` of each loop, and there
    /// is no plan only if all have finished. The first sitting removes the dead code of loops, if there is any.
    pub fn sitting(
        &mut self,
        function: &Function,
        flow: &Flow,
        listing: &Listing,
        progress: &mut [Progress],
        is_first: bool,
    ) -> (Option<Plan>, Vec<Run>) {
        let mut editor = Editor::new(self.analyzer.begin(function, flow, &[]), listing, &self.questions);
        let swept = if is_first { editor.sweep() } else { None };
        let runs = if swept.is_none() { editor.advance(&self.stages, progress) } else { Vec::new() };
        let plan = swept.or_else(|| editor.plan_of_edits());
        self.analyzer.recycle(editor.analysis);
        (plan, runs)
    }
}
