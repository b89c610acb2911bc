//! Does a job on every function of many inputs, in parallel, and delivers the results in order.
//!
//! What comes out does not depend on the number of threads. A bad file or function becomes a message, and the rest of
//! the batch goes on.

mod desk;
mod pool;
mod timings;

use std::io;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

pub use self::timings::{Phase, Stopwatch, Timings};
use crate::diagnostic::Diagnostic;
use crate::engine::ir::{Flow, Function};
use crate::input::{Input, Unit};
use crate::llvm::Body;
use crate::symbol::Symbol;

/// The stack of a thread that runs the engine, which recurses. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 1 << 29;

/// For a single input of fewer bytes, further threads would cost more than they save.
const SMALLEST_SHARED: u64 = 1 << 16;

/// One function, ready to be analysed.
#[derive(Clone, Copy)]
pub struct Subject<'s, 'a> {
    /// Its module.
    pub unit: &'s Unit,
    /// The function, with its local variables promoted.
    pub function: &'s Function<'a>,
    /// Its control flow.
    pub flow: &'s Flow,
    /// Its text.
    pub body: &'a Body<'a>,
    /// Counts what follows as analysis, until it is switched.
    pub stopwatch: &'s Stopwatch<'s>,
}

/// What to do with each function.
pub trait Job: Sync {
    /// What a thread keeps from one function to the next, such as an analyzer.
    type Worker;
    /// What is worked out once for each module.
    type Shared: Default + Send + Sync;
    /// The result for one function.
    type Output: Send;

    /// Sets a thread up.
    fn worker(&self) -> Self::Worker;

    /// Looks at a module before any of its functions. `is_chosen` says which of them the batch is to visit.
    #[allow(unused_variables)]
    fn module(&self, unit: &Unit, is_chosen: &dyn Fn(usize) -> bool) -> Result<Self::Shared, Diagnostic> {
        Ok(Self::Shared::default())
    }

    /// Does the job. The result is dropped if the text that it decoded was malformed.
    fn function(&self, worker: &mut Self::Worker, shared: &Self::Shared, subject: &Subject) -> Self::Output;
}

/// Something that a batch delivers.
#[derive(Debug)]
pub enum Event<T> {
    /// The result for one function.
    Output(T),
    /// A file or a function that has no result, or a warning.
    Message(Diagnostic),
    /// The share of the batch that has been delivered, from 0 to 1.
    Progress(f64),
}

/// Which functions to visit, and how.
#[derive(Debug, Default)]
pub struct Batch {
    /// The number of threads. By default, one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// If not empty, only the functions with one of these names: as in the IR, demangled, or the end of that.
    pub functions: Vec<String>,
    /// Also visit the functions that have no cycle.
    pub without_loops: bool,
    /// Check every instruction, not only those that the job decodes.
    pub verify: bool,
    /// Where to add up the time spent.
    pub timings: Option<Timings>,
}

impl Batch {
    /// Runs `job` and gives each event to `deliver`. It stops early only if that fails.
    pub fn run<J: Job>(
        &self,
        inputs: &[Input],
        job: &J,
        mut deliver: impl FnMut(Event<J::Output>) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let jobs = match inputs {
            [only] if only.size().is_some_and(|size| size < SMALLEST_SHARED) => 1,
            _ => self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        };
        let mut deliver_chunk = |file: usize, done: f64, events: Vec<_>| {
            let stopwatch = Stopwatch::new(self.timings.as_ref());
            stopwatch.switch(Some(Phase::Output));
            let progress = Event::Progress((file as f64 + done) / inputs.len() as f64);
            events.into_iter().chain([progress]).try_for_each(&mut deliver)
        };
        let met = pool::run(self, jobs, inputs, job, &mut deliver_chunk)?;
        let mut missing = self.functions.iter().zip(met).filter(|(_, met)| !met);
        missing.try_for_each(|(name, _)| {
            deliver(Event::Message(Diagnostic::error(format!("no function is called `{name}`"))))
        })
    }

    /// If a function is to be visited, the positions of the [`Batch::functions`] that name it.
    fn names_of(&self, unit: &Unit, index: usize) -> Option<Vec<usize>> {
        if self.functions.is_empty() {
            return Some(Vec::new());
        }
        let symbol = Symbol::new(&unit.module().function_name(index));
        let names: Vec<_> = (0..self.functions.len()).filter(|&at| symbol.answers_to(&self.functions[at])).collect();
        Some(names).filter(|names| !names.is_empty())
    }
}

/// Starts a thread whose stack is large enough for the engine.
pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)
}

/// Turns a panic into a message about `subject`.
pub fn contained<T>(subject: impl FnOnce() -> String, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Diagnostic::error(format!("internal error in {}: {}", subject(), cause.unwrap_or("no cause is given")))
            .help("this is a bug in backedge; RUST_BACKTRACE=1 shows where it is")
    })
}
