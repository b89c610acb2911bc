//! `backedge explain`.

use std::io::Write;

use backedge::batch::{Job, Subject};
use backedge::diagnostic::Diagnostic;
use backedge::engine::answer::Detail;
use backedge::engine::ir::Loop;
use backedge::engine::rules::{RuleId, RuleSet};
use backedge::explain::Explainer;
use clap::Args;

use crate::arguments::{InputArguments, RuleArguments};
use crate::console::Console;
use crate::{Failure, Outcome};

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    input: InputArguments,
    /// Only the loop with this header block
    #[arg(long = "loop", value_name = "HEADER")]
    header: Option<String>,
    /// Show what became of this rule or rewrite
    #[arg(long, value_name = "RULE")]
    why_not: Option<String>,
    /// Show every step, including those that only hand a result on
    #[arg(long)]
    unfold: bool,
    /// Print the e-graph of the function for Graphviz
    #[arg(long, conflicts_with_all = ["why_not", "unfold"])]
    dot: bool,
    #[command(flatten)]
    rules: RuleArguments,
}

struct Explaining<'e> {
    arguments: &'e Explain,
    rules: &'e RuleSet,
    why_not: Option<RuleId>,
}

/// The text for one function, the headers of its loops, and the rules that had to be stopped.
type Explained = (String, Vec<String>, Vec<Diagnostic>);

impl Job for Explaining<'_> {
    type Worker = ();
    type Shared = ();
    type Output = Explained;

    fn worker(&self) {}

    fn function(&self, (): &mut (), (): &(), subject: &Subject) -> Explained {
        let header = |l: Loop| subject.function.source.block_name(subject.flow.header(l)).into_owned();
        let bare = |name: &str| name.trim_start_matches('%').trim_matches('"').to_owned();
        let is_chosen = |&l: &Loop| self.arguments.header.as_ref().is_none_or(|name| bare(name) == bare(&header(l)));
        let (chosen, headers) =
            (Vec::from_iter(subject.flow.loops().filter(is_chosen)), subject.flow.loops().map(header));
        if chosen.is_empty() {
            return (String::new(), headers.collect(), Vec::new());
        }
        let detail = if self.why_not.is_some() { Detail::Values } else { Detail::Counts };
        let mut explainer = Explainer::new(self.rules, subject, detail);
        explainer.unfolded = self.arguments.unfold;
        let text = if self.arguments.dot {
            explainer.dot()
        } else {
            let explain = |l| match self.why_not {
                Some(rule) => explainer.why_not(l, rule).to_string(),
                None => explainer.explain(l).to_string(),
            };
            chosen.into_iter().map(explain).collect::<Vec<_>>().join("\n")
        };
        let faults = explainer.answers().faults.iter().map(|fault| Diagnostic::warning(fault.to_string()));
        (text, headers.collect(), faults.collect())
    }
}

impl Explain {
    pub fn run(self) -> Result<Outcome, Failure> {
        let rules = self.rules.load()?;
        let why_not = self.why_not.as_ref().map(|name| rules.rule_named(name));
        let why_not = why_not.transpose().map_err(|error| Diagnostic::from(*error))?;
        let console = Console::new();
        let (mut results, mut is_empty, mut headers) = (console.results(), true, Vec::new());
        let job = Explaining { arguments: &self, rules: &rules, why_not };
        let outcome = console.run(&self.input.batch(), &self.input.inputs()?, &job, |(text, seen, faults)| {
            faults.iter().for_each(|fault| console.show(fault));
            headers.extend(seen);
            if !text.is_empty() {
                write!(results, "{}{text}", if std::mem::take(&mut is_empty) { "" } else { "\n" })?;
            }
            Ok(())
        })?;
        results.flush()?;
        match &self.header {
            _ if !is_empty || outcome != Outcome::Done => Ok(outcome),
            Some(name) if !headers.is_empty() => Err(Diagnostic::error(format!("no loop has the header `{name}`"))
                .help(format!("the headers are {}", headers[..headers.len().min(40)].join(", ")))
                .into()),
            _ => Err(Diagnostic::error("there is no natural loop to explain").into()),
        }
    }
}
