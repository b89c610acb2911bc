//! `backedge analyze`.

use std::io::Write;
use std::time::Instant;

use backedge::assume::Fact;
use backedge::batch::{Batch, Phase, Timings};
use backedge::diagnostic::Diagnostic;
use backedge::engine::answer::Detail;
use backedge::report::{self, Format, Grade, Options, Summary};
use clap::Args;

use crate::arguments::{InputArguments, RuleArguments};
use crate::console::{self, Console};
use crate::{Failure, Outcome};

#[derive(Args)]
pub struct Analyze {
    #[command(flatten)]
    input: InputArguments,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Only loops of these grades
    #[arg(long, value_enum, value_delimiter = ',', value_name = "GRADE")]
    only: Vec<Grade>,
    /// In JSON, add each exit's counts, predicated counts, the minimum and the trip multiple
    #[arg(long)]
    details: bool,
    /// Add the recurrence and the range of every value in a loop
    #[arg(long)]
    values: bool,
    /// Take a fact about arguments as given, such as 'n <= 1024'
    #[arg(long, value_name = "FACT", allow_hyphen_values = true)]
    assume: Vec<Fact>,
    /// Exit with status 1 if a loop has no useful bound
    #[arg(long)]
    require_bound: bool,
    /// Check every instruction, not only those that an answer depends on
    #[arg(long)]
    verify: bool,
    /// Print the time of each phase on stderr
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    rules: RuleArguments,
}

impl Analyze {
    pub fn run(self, started: Instant) -> Result<Outcome, Failure> {
        let rules = self.rules.load()?;
        let inputs = self.input.inputs()?;
        let timings =
            self.timings.then(Timings::default).inspect(|timings| timings.add(Phase::StartUp, started.elapsed()));
        let without_loops = self.format == Format::Llvm && self.only.is_empty();
        let options = Options {
            batch: Batch { without_loops, verify: self.verify, timings, ..self.input.batch() },
            detail: match (self.values, self.details) {
                (true, _) => Detail::Values,
                (false, true) => Detail::Loops,
                (false, false) => Detail::Counts,
            },
            only: self.only,
            assume: self.assume,
            colour: console::has_colour(),
        };
        let console = Console::new();
        let mut results = console.results_or_nothing(self.require_bound);
        let summary =
            report::write(&inputs, &rules, &options, self.format, &mut results, |notice| console.notice(notice))?;
        if let Some(timings) = &options.batch.timings {
            show_timings(timings, started);
        }
        let failed_gate = unbounded(&summary).filter(|_| self.require_bound).inspect(console::show);
        // Taking the rules apart would only delay the exit.
        std::mem::forget(rules);
        Ok(match failed_gate {
            _ if summary.errors > 0 => Outcome::BadInput,
            Some(_) => Outcome::Finding,
            None => Outcome::Done,
        })
    }
}

fn unbounded(summary: &Summary) -> Option<Diagnostic> {
    let count = Some(summary.open + summary.irreducible).filter(|&count| count > 0)?;
    let named: String = summary.unbounded.iter().map(|name| format!("\n{name}")).collect();
    let more = if count > summary.unbounded.len() { "\n..." } else { "" };
    let subject = if count == 1 { "1 loop has".into() } else { format!("{count} loops have") };
    Some(
        Diagnostic::error(format!("{subject} no useful bound:{named}{more}"))
            .help("`--only open` shows why, and `--assume` adds what you know"),
    )
}

fn show_timings(timings: &Timings, started: Instant) {
    let phases = [
        ("start-up", Phase::StartUp),
        ("reading", Phase::Reading),
        ("analysis", Phase::Analysis),
        ("output", Phase::Output),
    ];
    for (name, time) in
        phases.map(|(name, phase)| (name, timings.get(phase))).into_iter().chain([("elapsed", started.elapsed())])
    {
        _ = writeln!(std::io::stderr(), "{name:9}{:10.3} ms", time.as_secs_f64() * 1e3);
    }
}
