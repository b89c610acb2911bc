//! The `backedge` command.

mod allocator;
mod analyze;
mod arguments;
mod check;
mod compare;
mod completions;
mod console;
mod explain;
mod opt;
mod output;
mod rules_check;
mod rules_diff;
mod rules_export;
mod rules_list;
mod rules_stats;

use std::io;
use std::process::ExitCode;
use std::time::Instant;

use backedge::batch::contained;
use backedge::diagnostic::Diagnostic;
use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

// With the unwinder linked in, each run starts without loading `libgcc_s`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Counts the loops of LLVM IR, by rules that you can read and change.
#[derive(Parser)]
#[command(name = "backedge", version, after_help = "Exit status: 0 done, 1 a finding, 2 bad input or usage.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the arguments of the command that runs are built, so each is described here.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Count the iterations of every loop
    Analyze(analyze::Analyze),
    /// Class each loop as better than LLVM's answer, equal, worse or in conflict
    Compare(compare::Compare),
    /// Run the functions, and hold every answer against the runs
    Check(check::Check),
    /// Work on rule files
    #[command(subcommand)]
    Rules(Rules),
    /// Show the rules behind the counts of a loop, or the rule that came nearest to one
    Explain(explain::Explain),
    /// Transform the loops of a module
    Opt(opt::Opt),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Rules {
    /// Test rules, prove rewrites if z3 is installed, and show a counterexample for each false one
    Check(rules_check::RulesCheck),
    /// Show the loops whose counts change from the shipped rules to yours
    Diff(rules_diff::RulesDiff),
    /// Show how often each rule runs and fires, its time, and the loops whose counts rest on it
    Stats(rules_stats::RulesStats),
    /// Print the catalogue of rules, in the order in which they are tried
    List(rules_list::RulesList),
    /// Print the operators, builtins, relations and reasons that rules can use, in Markdown
    Reference(rules_list::RulesReference),
    /// Write the shipped rule files into a folder, for editing
    Export(rules_export::RulesExport),
}

/// How a command that ran to its end turned out. The number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Done = 0,
    /// A refuted rule, a broken claim or a failed gate.
    Finding = 1,
    /// Some input got an error, which has been shown.
    BadInput = 2,
}

/// Why a command stopped early.
enum Failure {
    Messages(Vec<Diagnostic>),
    Output(io::Error),
}

impl From<Diagnostic> for Failure {
    fn from(message: Diagnostic) -> Self {
        Failure::Messages(vec![message])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(messages: Vec<Diagnostic>) -> Self {
        Failure::Messages(messages)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Output(error)
    }
}

fn run(command: Command, started: Instant) -> Result<Outcome, Failure> {
    match command {
        Command::Analyze(analyze) => analyze.run(started),
        Command::Compare(compare) => compare.run(),
        Command::Check(check) => check.run(),
        Command::Rules(Rules::Check(check)) => check.run(),
        Command::Rules(Rules::Diff(diff)) => diff.run(),
        Command::Rules(Rules::Stats(stats)) => stats.run(),
        Command::Rules(Rules::List(list)) => list.run(),
        Command::Rules(Rules::Reference(reference)) => reference.run(),
        Command::Rules(Rules::Export(export)) => export.run(),
        Command::Explain(explain) => explain.run(),
        Command::Opt(opt) => opt.run(),
        Command::Completions(completions) => completions.run(),
    }
}

fn main() -> ExitCode {
    let started = Instant::now();
    let command = Cli::parse().command;
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|level| level == "0") {
        // A panic is caught and reported with the input that caused it.
        std::panic::set_hook(Box::new(|_| {}));
    }
    let messages = match contained(|| "this run".into(), || run(command, started)) {
        Ok(Ok(outcome)) => return ExitCode::from(outcome as u8),
        Ok(Err(Failure::Output(error))) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Ok(Err(Failure::Output(error))) => vec![Diagnostic::error(format!("cannot write the results: {error}"))],
        Ok(Err(Failure::Messages(messages))) => messages,
        Err(panic) => vec![panic],
    };
    messages.iter().for_each(console::show);
    ExitCode::from(Outcome::BadInput as u8)
}
