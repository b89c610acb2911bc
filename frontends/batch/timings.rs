//! Where the time of a run goes.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A part of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Arguments, rules and the engine of each thread.
    StartUp,
    /// Getting text and decoding it, whenever that happens.
    Reading,
    /// Dominators, loops and the engine.
    Analysis,
    /// Making and writing the report.
    Output,
}

/// The time spent in each phase, summed over threads.
#[derive(Debug, Default)]
pub struct Timings([AtomicU64; 4]);

impl Timings {
    /// Adds to a phase.
    pub fn add(&self, phase: Phase, time: Duration) {
        self.0[phase as usize].fetch_add(time.as_nanos() as u64, Relaxed);
    }

    /// The sum for a phase.
    pub fn get(&self, phase: Phase) -> Duration {
        Duration::from_nanos(self.0[phase as usize].load(Relaxed))
    }
}

/// Attributes the time of one thread to phases. Without [`Timings`] it never reads the clock.
pub struct Stopwatch<'t> {
    timings: Option<&'t Timings>,
    running: Cell<Option<(Phase, Instant)>>,
    /// How much decoding has been moved out of analysis, in the current function.
    decoding_in_analysis: Cell<Option<Duration>>,
}

impl<'t> Stopwatch<'t> {
    /// A stopwatch that is not running.
    pub fn new(timings: Option<&'t Timings>) -> Self {
        Stopwatch { timings, running: Cell::new(None), decoding_in_analysis: Cell::new(None) }
    }

    /// Ends the current phase and starts `next`.
    #[inline]
    pub fn switch(&self, next: Option<Phase>) {
        let Some(timings) = self.timings else { return };
        let now = Instant::now();
        if let Some((phase, since)) = self.running.replace(next.map(|phase| (phase, now))) {
            timings.add(phase, now - since);
        }
    }

    /// Ends the analysis of a function, of which `decoding` went to decoding, and starts its output.
    pub fn start_output(&self, decoding: Duration) {
        self.decoding_in_analysis.set(Some(decoding));
        self.switch(Some(Phase::Output));
    }

    /// Ends a function, and counts all its `decoding` as reading.
    pub(super) fn move_to_reading(&self, decoding: Duration) {
        self.switch(Some(Phase::Reading));
        let Some(timings) = self.timings else { return };
        let in_analysis = self.decoding_in_analysis.take().unwrap_or(decoding);
        for (phase, time) in [(Phase::Analysis, in_analysis), (Phase::Output, decoding - in_analysis)] {
            timings.0[phase as usize].fetch_sub(time.as_nanos() as u64, Relaxed);
        }
        timings.add(Phase::Reading, decoding);
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        self.switch(None);
    }
}
