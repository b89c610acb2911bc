//! The terminal: results on stdout; messages and a progress bar on stderr.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use backedge::Input;
use backedge::batch::{Batch, Event, Job};
use backedge::diagnostic::Diagnostic;
use backedge::report::Notice;
use indicatif::{ProgressBar, ProgressStyle};

use crate::Outcome;

/// A shorter run shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);
const BAR_STEPS: f64 = 1000.0;

/// Whether results may be coloured. It honours `NO_COLOR` and `CLICOLOR_FORCE`.
pub fn has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Prints a message.
pub fn show(message: &Diagnostic) {
    let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    // There is nowhere left to report that stderr is closed.
    _ = writeln!(io::stderr(), "{}", message.render(colour));
}

/// Keeps results, messages and the bar from writing over each other.
pub struct Console {
    started: Instant,
    is_terminal: bool,
    bar: std::sync::OnceLock<ProgressBar>,
}

impl Console {
    pub fn new() -> Self {
        Console { started: Instant::now(), is_terminal: io::stderr().is_terminal(), bar: Default::default() }
    }

    /// Standard output, buffered unless someone is watching it. A closed pipe ends the run.
    pub fn results(&self) -> impl Write + Send {
        self.results_or_nothing(false)
    }

    /// The same, but with `must_finish` the run outlives a closed pipe, so that a gate still reaches its verdict.
    pub fn results_or_nothing(&self, must_finish: bool) -> impl Write + Send {
        let is_watched = io::stdout().is_terminal();
        BufWriter::with_capacity(
            if is_watched { 0 } else { 1 << 16 },
            Results { console: self, is_watched, must_finish },
        )
    }

    pub fn show(&self, message: &Diagnostic) {
        self.without_bar(|| show(message));
    }

    /// Shows that this share of the work is done.
    pub fn progress(&self, share: f64) {
        if self.is_terminal && self.started.elapsed() > PATIENCE {
            let style = || {
                ProgressStyle::with_template("{bar:40} {percent}% {elapsed}").unwrap_or(ProgressStyle::default_bar())
            };
            let bar =
                self.bar.get_or_init(|| ProgressBar::new(BAR_STEPS as u64).with_style(style()).with_elapsed(PATIENCE));
            bar.set_position((share * BAR_STEPS) as u64);
            if share >= 1.0 {
                bar.finish_and_clear();
            }
        }
    }

    /// Runs a batch, shows its messages and its progress, and hands each result to `take`.
    pub fn run<J: Job>(
        &self,
        batch: &Batch,
        inputs: &[Input],
        job: &J,
        mut take: impl FnMut(J::Output) -> io::Result<()> + Send,
    ) -> io::Result<Outcome> {
        let mut outcome = Outcome::Done;
        batch.run(inputs, job, |event| {
            match event {
                Event::Output(output) => take(output)?,
                Event::Message(message) => {
                    self.show(&message);
                    outcome = Outcome::BadInput;
                }
                Event::Progress(share) => self.progress(share),
            }
            Ok(())
        })?;
        Ok(outcome)
    }

    pub fn notice(&self, notice: Notice) {
        match notice {
            Notice::Message(message) => self.show(&message),
            Notice::Progress(share) => self.progress(share),
        }
    }

    fn without_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match self.bar.get() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

struct Results<'c> {
    console: &'c Console,
    is_watched: bool,
    must_finish: bool,
}

impl Results<'_> {
    fn excused(&self, result: io::Result<()>) -> io::Result<()> {
        result.or_else(
            |error| if self.must_finish && error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
        )
    }
}

impl Write for Results<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || io::stdout().write_all(bytes);
        self.excused(if self.is_watched { self.console.without_bar(write) } else { write() }).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.excused(io::stdout().flush())
    }
}
