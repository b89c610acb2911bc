//! `backedge check`.

use std::io::Write;

use backedge::batch::Event;
use backedge::checker::{AnswerCheck, Checked};
use backedge::diagnostic::Severity;
use backedge::engine::interpret::Effort;
use backedge::{Input, generate};
use clap::Args;

use crate::arguments::{InputArguments, RuleArguments};
use crate::console::{self, Console};
use crate::{Failure, Outcome};

#[derive(Args)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("generated")))]
// Changing an argument moves it to the end, where the flags must stay.
#[command(mut_arg("flags", |flags| flags))]
pub struct Check {
    #[command(flatten)]
    input: InputArguments,
    /// Also check this many generated functions
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=1_000_000))]
    generated: Option<u64>,
    /// The instructions to run for each function
    #[arg(long, value_name = "N", default_value_t = Effort::default().steps)]
    effort: u64,
    /// Another seed gives other runs; it is also the number of the first generated function
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    rules: RuleArguments,
}

impl Check {
    pub fn run(self) -> Result<Outcome, Failure> {
        let rules = self.rules.load()?;
        let mut inputs = self.input.inputs()?;
        let seeds = (0..self.generated.unwrap_or(0)).map(|index| self.seed.wrapping_add(index));
        let first_generated = inputs.len();
        inputs.extend(seeds.map(|seed| Input::memory(format!("generated-{seed}.ll"), generate::module(seed))));
        let steps_per_run = Effort::default().steps_per_run.max(self.effort / 16);
        let job = AnswerCheck { rules: &rules, effort: Effort { steps: self.effort, steps_per_run, seed: self.seed } };

        let (console, colour) = (Console::new(), console::has_colour());
        let (mut results, mut total, mut outcome) = (console.results(), Checked::default(), Outcome::Done);
        let delivered = self.input.batch().run(&inputs, &job, |event| {
            match event {
                Event::Progress(share) => console.progress(share),
                Event::Message(message) => {
                    console.show(&message);
                    outcome = outcome.max(if message.severity == Severity::Error {
                        Outcome::BadInput
                    } else {
                        Outcome::Done
                    });
                }
                Event::Output(checked) => {
                    (total.loops, total.reached) = (total.loops + checked.loops, total.reached + checked.reached);
                    (total.runs, total.broken) = (total.runs + checked.runs, total.broken + checked.broken);
                    checked
                        .findings
                        .iter()
                        .try_for_each(|finding| writeln!(results, "{}\n", finding.render(colour)))?;
                    let file = checked
                        .findings
                        .first()
                        .and_then(|finding| finding.excerpts.first())
                        .map(|excerpt| &*excerpt.file);
                    if let Some(index) = inputs[first_generated..].iter().position(|input| file == Some(input.name())) {
                        writeln!(results, "{}", generate::module(self.seed.wrapping_add(index as u64)))?;
                    }
                }
            }
            Ok(())
        });
        let Checked { loops, reached, runs, broken, .. } = total;
        let written = delivered
            .and_then(|()| {
                writeln!(results, "loops: {loops}, reached: {reached}, runs: {runs}, broken answers: {broken}")
            })
            .and_then(|()| results.flush());
        if broken > 0 {
            // A finding decides the exit status even if nobody reads about it.
            return Ok(outcome.max(Outcome::Finding));
        }
        Ok(written.map(|()| outcome)?)
    }
}
