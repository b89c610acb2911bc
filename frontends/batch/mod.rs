//! Does a job on every function of many inputs, in parallel, and delivers the results in order.
//!
//! What comes out does not depend on the number of threads. A bad file or function becomes a message, and the rest of
//! the batch goes on.

mod pool;
mod timings;

use std::io;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

pub use self::timings::{Phase, Stopwatch, Timings};
use crate::diagnostic::Diagnostic;
use crate::engine::ir::{self, Flow, Function};
use crate::input::{Input, Unit};
use crate::llvm::{Arena, Body, ReadError};
use crate::symbol::Symbol;

/// The stack of a thread that runs the engine, which recurses. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 1 << 29;

/// Functions are handed out in runs of about this much text.
const CHUNK_BYTES: usize = 1 << 16;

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

/// A module, split into runs of functions.
struct Open<J: Job> {
    unit: Unit,
    shared: J::Shared,
    chunks: Vec<Range<usize>>,
}

/// What one thread works with.
struct Desk<'b, J: Job> {
    batch: &'b Batch,
    job: &'b J,
    /// Made when the first function needs it, and again after a panic.
    worker: Option<J::Worker>,
    arena: Arena,
    stopwatch: Stopwatch<'b>,
    /// For each of [`Batch::functions`], whether it has been met.
    met: Vec<bool>,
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
            // It is one run of functions, so further threads would only cost their start.
            [only] if only.size().is_some_and(|size| size < CHUNK_BYTES as u64) => 1,
            _ => self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        };
        let mut deliver_chunk = |file: usize, done: f64, events: Vec<_>| {
            let stopwatch = Stopwatch::new(self.timings.as_ref());
            stopwatch.switch(Some(Phase::Output));
            let progress = Event::Progress((file as f64 + done) / inputs.len() as f64);
            events.into_iter().chain([progress]).try_for_each(&mut deliver)
        };
        let met = match jobs {
            1 => stacker::grow(STACK_BYTES, || self.run_alone(inputs, job, &mut deliver_chunk))?,
            _ => pool::run(self, jobs, inputs, job, &mut deliver_chunk)?,
        };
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

    fn run_alone<J: Job>(&self, inputs: &[Input], job: &J, deliver: &mut Deliver<J>) -> io::Result<Vec<bool>> {
        let mut desk = Desk::new(self, job);
        for (file, input) in inputs.iter().enumerate() {
            match desk.open(input) {
                Err(fault) => deliver(file, 1.0, vec![Event::Message(fault)])?,
                Ok(open) => {
                    for chunk in 0..open.chunks.len() {
                        deliver(file, (chunk + 1) as f64 / open.chunks.len() as f64, desk.chunk(&open, chunk))?;
                    }
                }
            }
        }
        Ok(desk.met)
    }
}

/// Takes the events of one chunk, with its file and the share of that file that is then done.
type Deliver<'d, J> = dyn FnMut(usize, f64, Events<J>) -> io::Result<()> + Send + 'd;
type Events<J> = Vec<Event<<J as Job>::Output>>;

/// Starts a thread whose stack is large enough for the engine.
pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<thread::ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Turns a panic into a message about `subject`.
pub fn contained<T>(subject: impl FnOnce() -> String, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Diagnostic::error(format!("internal error in {}: {}", subject(), cause.unwrap_or("no cause is given")))
            .help("this is a bug in backedge; RUST_BACKTRACE=1 shows where it is")
    })
}

impl<'b, J: Job> Desk<'b, J> {
    fn new(batch: &'b Batch, job: &'b J) -> Self {
        let (stopwatch, met) = (Stopwatch::new(batch.timings.as_ref()), vec![false; batch.functions.len()]);
        Desk { batch, job, worker: None, arena: Arena::new(), stopwatch, met }
    }

    fn open(&mut self, input: &Input) -> Result<Open<J>, Diagnostic> {
        self.stopwatch.switch(Some(Phase::Reading));
        let open = contained(
            || input.name().into(),
            || {
                let unit = input.load()?;
                if self.batch.verify {
                    unit.module().verify().map_err(|error| unit.diagnose(&error))?;
                }
                Ok(Open {
                    shared: self.job.module(&unit, &|index| self.batch.names_of(&unit, index).is_some())?,
                    chunks: chunks(&unit),
                    unit,
                })
            },
        );
        self.stopwatch.switch(None);
        open?
    }

    fn chunk(&mut self, open: &Open<J>, chunk: usize) -> Events<J> {
        let mut events = Vec::new();
        for index in open.chunks[chunk].clone() {
            self.stopwatch.switch(Some(Phase::Reading));
            let subject = || format!("{} of {}", open.unit.module().function_name(index), open.unit.name());
            match contained(subject, || self.function(open, index)) {
                Ok(Ok(output)) => events.extend(output.map(Event::Output)),
                Ok(Err(error)) => events.push(Event::Message(open.unit.diagnose(&error))),
                Err(panic) => events.push(Event::Message(panic)),
            }
        }
        self.stopwatch.switch(None);
        events
    }

    fn is_chosen(&mut self, unit: &Unit, index: usize) -> bool {
        self.batch.names_of(unit, index).map(|names| names.into_iter().for_each(|name| self.met[name] = true)).is_some()
    }

    fn function(&mut self, open: &Open<J>, index: usize) -> Result<Option<J::Output>, ReadError> {
        let (unit, batch) = (&open.unit, self.batch);
        if !self.is_chosen(unit, index) || !(batch.without_loops || batch.verify || unit.module().may_loop(index)) {
            return Ok(None);
        }
        self.arena.reset();
        let (mut function, body) = unit.module().function(index, &self.arena)?;
        self.stopwatch.switch(Some(Phase::Analysis));
        let flow = Flow::new(&function);
        let is_wanted = batch.without_loops || flow.loops().len() > 0 || !flow.irreducible().is_empty();
        if !is_wanted && !batch.verify {
            return Ok(None);
        }
        self.stopwatch.switch(Some(Phase::Reading));
        body.check_dominance(&flow);
        if batch.verify {
            body.verify(&function)?;
        }
        if !is_wanted {
            return Ok(None);
        }
        self.stopwatch.switch(Some(Phase::StartUp));
        let mut worker = self.worker.take().unwrap_or_else(|| self.job.worker());
        self.stopwatch.switch(Some(Phase::Analysis));
        if batch.timings.is_some() {
            body.start_timing();
        }
        let output = catch_unwind(AssertUnwindSafe(|| {
            ir::promote(&mut function, &flow);
            let subject = Subject { unit, function: &function, flow: &flow, body, stopwatch: &self.stopwatch };
            self.job.function(&mut worker, &open.shared, &subject)
        }));
        self.stopwatch.move_to_reading(body.decoding_time());
        self.worker = output.is_ok().then_some(worker);
        // Malformed text is the cause of whatever else went wrong.
        body.errors_so_far()?;
        Ok(Some(output.unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    }
}

/// At least one run of functions, which together are all of them.
fn chunks(unit: &Unit) -> Vec<Range<usize>> {
    let (functions, mut chunks, mut first) = (unit.module().functions(), Vec::new(), 0);
    for (index, function) in functions.iter().enumerate().skip(1) {
        if function.span.start - functions[first].span.start >= CHUNK_BYTES {
            chunks.push(std::mem::replace(&mut first, index)..index);
        }
    }
    chunks.push(first..functions.len());
    chunks
}
