//! The reports of `backedge analyze`, and the same for programs.

mod bounds;
pub mod dag;
mod findings;
mod grade;
pub mod notation;
mod numbering;
mod ordinary;
mod reading;
mod record;
mod sarif;
mod scev;
mod stand_in;
mod summary;
mod text;

use std::io::{self, Write};

pub use self::findings::{Findings, formulas_of};
pub use self::grade::Grade;
pub use self::record::*;
pub use self::summary::Summary;
use self::summary::Tally;
use crate::assume::Fact;
use crate::batch::{Batch, Event, Job, Subject};
use crate::diagnostic::Diagnostic;
use crate::engine::Analyzer;
use crate::engine::answer::Detail;
use crate::engine::rules::RuleSet;
use crate::input::Input;

/// The form of a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people, in the terms of the source
    #[default]
    Text,
    /// JSON Lines: one record for each loop
    Json,
    /// The text of LLVM's `print<scalar-evolution>`
    Llvm,
    /// SARIF 2.1.0: the loops without a useful bound, for code review
    Sarif,
}

/// What to analyse, and what to say of it.
#[derive(Debug, Default)]
pub struct Options {
    /// The threads, the functions and the checks.
    pub batch: Batch,
    /// How much the records hold. Other formats ask for what they need.
    pub detail: Detail,
    /// If not empty, only loops of these grades are reported.
    pub only: Vec<Grade>,
    /// Facts about arguments. Each applies to every function that has the arguments it names.
    pub assume: Vec<Fact>,
    /// Whether the text format uses ANSI colours.
    pub colour: bool,
}

/// The result of [`analyze`].
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// What `--format json` prints, in the same order.
    pub loops: Vec<LoopRecord>,
    /// The files and functions that got no answer, and warnings.
    pub messages: Vec<Diagnostic>,
    /// The totals.
    pub summary: Summary,
}

/// Something that is not part of the report itself.
#[derive(Debug)]
pub enum Notice {
    /// An error or a warning.
    Message(Diagnostic),
    /// The share of the inputs that is done, from 0 to 1.
    Progress(f64),
}

/// Analyses every loop of `inputs`. It fails only if the system refuses a thread.
pub fn analyze(inputs: &[Input], rules: &RuleSet, options: &Options) -> io::Result<Report> {
    let (mut loops, mut messages) = (Vec::new(), Vec::new());
    let job = Reporter { rules, options, detail: options.detail, render: record::records };
    let keep = |notice| messages.extend(if let Notice::Message(message) = notice { Some(message) } else { None });
    let collect = |records| {
        loops.extend(records);
        Ok(())
    };
    let summary = job.run(inputs, collect, keep)?;
    Ok(Report { loops, messages, summary })
}

/// Analyses every loop of `inputs`, and writes the report as it goes. It stops early only if that fails.
pub fn write(
    inputs: &[Input],
    rules: &RuleSet,
    options: &Options,
    format: Format,
    out: &mut (dyn Write + Send),
    notify: impl FnMut(Notice) + Send,
) -> io::Result<Summary> {
    let (least, render): (_, fn(&Findings) -> Vec<u8>) = match format {
        Format::Text => (Detail::Loops, |findings| text::write(findings).into_bytes()),
        Format::Json => (Detail::Counts, record::json_lines),
        Format::Llvm => (Detail::Values, |findings| scev::write(findings).into_bytes()),
        Format::Sarif => (Detail::Loops, sarif::results),
    };
    let job = Reporter { rules, options, detail: options.detail.max(least), render };
    let mut is_first = true;
    if format == Format::Sarif {
        out.write_all(sarif::opening().as_bytes())?;
    }
    let emit = |section: Vec<u8>| {
        // Every SARIF result comes with a comma in front.
        let skipped = format == Format::Sarif && !section.is_empty() && std::mem::take(&mut is_first);
        out.write_all(&section[usize::from(skipped)..])
    };
    let summary = job.run(inputs, emit, notify)?;
    match format {
        Format::Text => out.write_all(text::summary(&summary, options.colour).as_bytes())?,
        Format::Sarif => out.write_all(sarif::closing(&summary).as_bytes())?,
        Format::Json | Format::Llvm => {}
    }
    out.flush().map(|()| summary)
}

struct Reporter<'r, T> {
    rules: &'r RuleSet,
    options: &'r Options,
    detail: Detail,
    render: fn(&Findings) -> T,
}

impl<T: Send> Reporter<'_, T> {
    fn run(
        &self,
        inputs: &[Input],
        mut emit: impl FnMut(T) -> io::Result<()> + Send,
        mut notify: impl FnMut(Notice) + Send,
    ) -> io::Result<Summary> {
        let mut summary = Summary::default();
        self.options.batch.run(inputs, self, |event| {
            match event {
                Event::Output((section, tally)) => {
                    summary.add(tally).for_each(|warning| notify(Notice::Message(warning)));
                    return emit(section);
                }
                Event::Message(message) => {
                    summary.errors += 1;
                    notify(Notice::Message(message));
                }
                Event::Progress(share) => notify(Notice::Progress(share)),
            }
            Ok(())
        })?;
        for (_, fact) in
            self.options.assume.iter().enumerate().filter(|(index, _)| !summary.facts_applied.contains(index))
        {
            let message = Diagnostic::error(format!("the assumption `{fact}` fits no function that has a loop"))
                .help("each name must be an integer or pointer argument, and its type must hold the numbers");
            notify(Notice::Message(message));
            summary.errors += 1;
        }
        Ok(summary)
    }
}

impl<'r, T: Send> Job for Reporter<'r, T> {
    type Worker = Analyzer<'r>;
    type Shared = ();
    type Output = (T, Tally);

    fn worker(&self) -> Analyzer<'r> {
        Analyzer::new(self.rules)
    }

    fn function(&self, analyzer: &mut Analyzer<'r>, (): &(), subject: &Subject) -> (T, Tally) {
        let findings = Findings::new(analyzer, subject, self.options, self.detail);
        ((self.render)(&findings), Tally::of(&findings))
    }
}
