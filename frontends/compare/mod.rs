//! Holds our answers against those of the installed LLVM, loop by loop.

mod claims;
mod opt;
mod page;
mod standing;
mod table;

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::claims::Claims;
pub use self::opt::Opt;
pub use self::page::page;
use self::standing::Runs;
pub use self::standing::{Conflict, Standing, Wrong};
pub use self::table::Totals;
use crate::batch::{Job, Subject};
use crate::diagnostic::Diagnostic;
use crate::engine::Analyzer;
use crate::engine::answer::{Answers, Detail};
use crate::engine::int::Sign;
use crate::engine::ir::Loop;
use crate::engine::rules::RuleSet;
use crate::explain::Explainer;
use crate::input::Unit;
use crate::report::notation::Notation;
use crate::report::{self, Findings, Grade, Options};

/// How much of the code of a loop, and of its proof, is kept.
const LINES_KEPT: usize = 60;
const LINE_LENGTH: usize = 200;

/// One loop, with both answers.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// [`report::VERSION`].
    pub version: u32,
    /// As in [`report::LoopRecord::id`].
    pub id: String,
    /// The name of the folder that holds the input.
    pub project: String,
    /// The input.
    pub file: String,
    /// The function, demangled.
    pub function: String,
    /// The header block, with its `%`.
    pub header: String,
    /// Where the loop is: in the source, or else in the IR.
    pub location: String,
    /// How our answer stands beside LLVM's.
    pub standing: Standing,
    /// Why, in a few words. Empty if they are equal.
    pub difference: String,
    /// Our answer.
    pub ours: Answer,
    /// LLVM's answer.
    pub llvm: Answer,
    /// For a conflict, how it was settled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<Conflict>,
    /// The IR of the loop, if [`Comparer::with_evidence`] is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// Why our rules give our answer, if [`Comparer::with_evidence`] is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<String>,
}

/// What one side says of a loop. Counts are of backedges, in LLVM's notation.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "the counts are those of `engine::answer::LoopAnswer`")]
pub struct Answer {
    pub grade: Grade,
    pub exact: Option<String>,
    pub constant_max: Option<String>,
    pub symbolic_max: Option<String>,
    /// A count under run-time conditions.
    pub predicated: Option<String>,
    pub trip_multiple: String,
    /// Why there is no exact count, where that is known.
    pub reason: Option<String>,
    /// The subformulas `$1`, `$2` and so on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
}

/// The job of comparing. Its output for a function is one [`Comparison`] for each loop.
pub struct Comparer<'c> {
    /// Our rules.
    pub rules: &'c RuleSet,
    /// LLVM.
    pub opt: Opt,
    /// Whether to keep each loop's code and proof.
    pub with_evidence: bool,
}

impl<'c> Job for Comparer<'c> {
    type Worker = Analyzer<'c>;
    /// What `opt` printed for each function, or why it printed nothing.
    type Shared = FxHashMap<String, Result<String, &'static str>>;
    type Output = Vec<Comparison>;

    fn worker(&self) -> Analyzer<'c> {
        Analyzer::new(self.rules)
    }

    fn module(&self, unit: &Unit, is_chosen: &dyn Fn(usize) -> bool) -> Result<Self::Shared, Diagnostic> {
        self.opt.loop_sections(unit, is_chosen)
    }

    fn function(&self, analyzer: &mut Analyzer<'c>, sections: &Self::Shared, subject: &Subject) -> Vec<Comparison> {
        let Subject { unit, function, flow, body, .. } = *subject;
        if body.verify(function).is_err() {
            return Vec::new();
        }
        let options = Options::default();
        let findings = Findings::new(analyzer, subject, &options, Detail::Loops);
        let section = sections
            .get(function.name)
            .map_or(Err("printed nothing"), |section| section.as_deref().map_err(|&cause| cause));
        let claims = Claims::read(subject, section.unwrap_or(""));
        let runs = Runs::new(subject, &findings.plain, &claims.answers);
        let folder = std::path::absolute(Path::new(unit.name()))
            .ok()
            .and_then(|path| Some(path.parent()?.file_name()?.to_owned()));
        let mut explainer = self.with_evidence.then(|| Explainer::new(self.rules, subject, Detail::Counts));
        let compare = |l: Loop| {
            let ours = answer(subject, &findings.plain, l);
            let mut llvm = answer(subject, &claims.answers, l);
            llvm.predicated = claims.predicated[l.index()].clone();
            let (standing, difference, conflict) = match section {
                Ok(_) => runs.standing(l, &ours, &llvm),
                Err(cause) => (Standing::Unanswered, format!("opt {cause}"), None),
            };
            Comparison {
                version: report::VERSION,
                id: findings.id(l),
                project: folder.as_deref().unwrap_or_default().to_string_lossy().replace(char::is_control, "\u{fffd}"),
                file: unit.name().into(),
                function: findings.symbol.shown().into(),
                header: function.source.block_name(flow.header(l)).into_owned(),
                location: findings.location(l).to_string(),
                standing,
                difference,
                ours,
                llvm,
                conflict,
                code: self.with_evidence.then(|| code(subject, l)),
                proof: explainer.as_mut().map(|explainer| abridged(explainer.explain(l).to_string().lines())),
            }
        };
        findings.loops().map(compare).collect()
    }
}

fn answer(subject: &Subject, answers: &Answers, l: Loop) -> Answer {
    let (own, formulas) = (&answers.loops[l.index()], &answers.formulas);
    let mut notation = Notation::new(subject.function, subject.flow, formulas, report::formulas_of(own));
    let predicated = own.predicated_exact.as_ref().or(own.predicated_max.as_ref()).map(|predicated| {
        let conditions: Vec<_> = predicated.conditions.iter().map(|&condition| notation.condition(condition)).collect();
        let limit = if own.predicated_exact.is_some() { "" } else { "at most " };
        format!("{limit}{}; {}", notation.count(predicated.count), conditions.join("; "))
    });
    Answer {
        grade: Grade::of(subject.function, formulas, &own.counts),
        exact: own.counts.exact.map(|count| notation.count(count)),
        constant_max: own.counts.constant_max.map(|max| report::decimal(max, Sign::Unsigned)),
        symbolic_max: own.counts.symbolic_max.map(|count| notation.count(count)),
        predicated,
        trip_multiple: own.trip_multiple.to_string(),
        reason: own.reason.as_ref().map(|reason| reason.text.to_string()),
        shared: notation.definitions,
    }
}

fn code(subject: &Subject, l: Loop) -> String {
    let Subject { function, flow, body, .. } = *subject;
    abridged(flow.blocks(l).iter().flat_map(|&block| {
        let instructions = function.instructions(block).filter_map(|instruction| body.span(instruction));
        let label = format!("{}:", &function.source.block_name(block)[1..]);
        [label].into_iter().chain(instructions.map(|span| format!("  {}", body.module().on_one_line(span))))
    }))
}

fn abridged(mut lines: impl Iterator<Item = impl AsRef<str>>) -> String {
    let shown: String =
        lines.by_ref().take(LINES_KEPT).map(|line| format!("{:.LINE_LENGTH$}\n", line.as_ref())).collect();
    shown + lines.next().map_or("", |_| "...\n")
}
