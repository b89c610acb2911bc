//! `backedge compare`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use backedge::batch::Event;
use backedge::compare::{self, Comparer, Comparison, Opt, Standing, Totals, Wrong};
use clap::{Args, ValueEnum};

use crate::arguments::{InputArguments, RuleArguments};
use crate::console::Console;
use crate::output::OutputFile;
use crate::{Failure, Outcome};

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    input: InputArguments,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// In text, list every loop, also those that are better or equal
    #[arg(long)]
    all: bool,
    /// Also write a page with charts, and with each loop's code and proof
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Exit with status 1 if a loop has this standing
    #[arg(long, value_enum, value_delimiter = ',', value_name = "STANDING")]
    fail_on: Vec<Gate>,
    /// LLVM's opt [default: the newest of versions 19 to 22 on the PATH]
    #[arg(long, value_name = "PATH")]
    opt: Option<PathBuf>,
    /// How long opt may take for one function
    #[arg(long, default_value_t = 10, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    rules: RuleArguments,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// The loops that need a look, and totals for each project
    #[default]
    Text,
    /// JSON Lines: one record for each loop
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Gate {
    Worse,
    Conflict,
}

impl Compare {
    pub fn run(self) -> Result<Outcome, Failure> {
        let rules = self.rules.load()?;
        let opt = Opt::find(self.opt.as_deref(), Duration::from_secs(self.timeout.into()))?;
        let comparer = Comparer { rules: &rules, opt, with_evidence: self.html.is_some() };
        let page = self.html.as_deref().map(|path| OutputFile::create(path, &self.input.paths)).transpose()?;
        let console = Console::new();
        let mut results = console.results_or_nothing(page.is_some() || !self.fail_on.is_empty());
        let (mut totals, mut kept, mut outcome) = (Totals::default(), Vec::new(), Outcome::Done);
        self.input.batch().run(&self.input.inputs()?, &comparer, |event| {
            match event {
                Event::Progress(share) => console.progress(share),
                Event::Message(message) => {
                    console.show(&message);
                    outcome = Outcome::BadInput;
                }
                Event::Output(comparisons) => {
                    for comparison in comparisons {
                        totals.add(&comparison);
                        self.write(&mut results, &comparison)?;
                        if comparison.conflict.as_ref().is_some_and(|conflict| conflict.wrong == Some(Wrong::Backedge))
                        {
                            outcome = outcome.max(Outcome::Finding);
                        }
                        kept.extend(page.is_some().then_some(comparison));
                    }
                }
            }
            Ok(())
        })?;
        if self.format == Format::Text {
            write!(results, "Beside LLVM {}:\n{totals}", comparer.opt.version)?;
        }
        results.flush()?;
        page.map(|file| file.finish(compare::page(&comparer.opt.version, &kept).as_bytes())).transpose()?;
        let fails = |gate: &Gate| {
            totals.count(if matches!(gate, Gate::Worse) { Standing::Worse } else { Standing::Conflict }) > 0
        };
        Ok(outcome.max(if self.fail_on.iter().any(fails) { Outcome::Finding } else { Outcome::Done }))
    }

    fn write(&self, out: &mut impl Write, comparison: &Comparison) -> std::io::Result<()> {
        match self.format {
            Format::Json => writeln!(out, "{}", serde_json::to_string(comparison)?),
            Format::Text if self.all || !matches!(comparison.standing, Standing::Better | Standing::Equal) => {
                writeln!(out, "{comparison}")
            }
            Format::Text => Ok(()),
        }
    }
}
