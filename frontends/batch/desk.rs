//! The work of one thread: opening a module, and doing the job on a run of its functions.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Batch, Event, Job, Phase, Stopwatch, Subject, contained};
use crate::diagnostic::Diagnostic;
use crate::engine::ir::{self, Flow};
use crate::input::{Input, Unit};
use crate::llvm::{Arena, ReadError};

/// Functions are handed out in runs of about this much text.
const CHUNK_BYTES: usize = 1 << 15;

pub(super) type Events<J> = Vec<Event<<J as Job>::Output>>;

/// A module, split into runs of functions.
pub(super) struct Open<J: Job> {
    unit: Unit,
    shared: J::Shared,
    pub chunks: Vec<Range<usize>>,
}

/// What one thread works with.
pub(super) struct Desk<'b, J: Job> {
    batch: &'b Batch,
    job: &'b J,
    /// Made when the first function needs it, and again after a panic.
    worker: Option<J::Worker>,
    arena: Arena,
    stopwatch: Stopwatch<'b>,
    /// For each of [`Batch::functions`], whether it has been met.
    pub met: Vec<bool>,
}

impl<'b, J: Job> Desk<'b, J> {
    pub fn new(batch: &'b Batch, job: &'b J) -> Self {
        let (stopwatch, met) = (Stopwatch::new(batch.timings.as_ref()), vec![false; batch.functions.len()]);
        Desk { batch, job, worker: None, arena: Arena::new(), stopwatch, met }
    }

    pub fn open(&mut self, input: &Input) -> Result<Open<J>, Diagnostic> {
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

    pub fn chunk(&mut self, open: &Open<J>, chunk: usize) -> Events<J> {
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
