//! Runs passes over a module: each stage edits the text, which the next one reads again.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use memchr::memmem;

use crate::batch::{STACK_BYTES, contained};
use crate::diagnostic::Diagnostic;
use crate::engine::ir::Flow;
use crate::engine::rules::RuleSet;
use crate::engine::transform::{Pass, Stage, Transformer};
use crate::input::{Input, Unit};
use crate::llvm::{Arena, Module, ReadError, Rewritten, spliced};

/// What was done to a loop, or why something was not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The name of the function.
    pub function: String,
    /// The header of the loop, unless it is about the whole function.
    pub header: Option<String>,
    /// Whether it tells of a change.
    pub is_done: bool,
    /// A sentence.
    pub text: String,
}

impl std::fmt::Display for Remark {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let header = self.header.as_ref().map_or(String::new(), |header| format!(" {header}"));
        write!(out, "{}{header}: {}: {}", self.function, if self.is_done { "done" } else { "missed" }, self.text)
    }
}

/// A module after some passes.
#[derive(Debug)]
pub struct Optimized {
    /// Its text.
    pub text: Vec<u8>,
    /// The remarks, by function.
    pub remarks: Vec<Remark>,
}

/// What has happened to one function.
#[derive(Clone, Default)]
struct History {
    /// The stages that have nothing to do on its current text.
    settled: BTreeSet<Stage>,
    done: Vec<Remark>,
    /// What each stage missed when it last ran.
    missed: BTreeMap<Stage, Vec<Remark>>,
}

type Outcome = (Option<Rewritten>, Vec<Remark>);

/// Runs `passes` on `unit`. The rules must include [`rule_files`](crate::engine::transform::rule_files).
pub fn optimize(
    mut unit: Unit,
    passes: &[Pass],
    rules: &RuleSet,
    jobs: Option<NonZeroUsize>,
) -> Result<Optimized, Diagnostic> {
    let transformer = Transformer::new(rules).map_err(|error| Diagnostic::from(*error))?;
    let jobs = jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    unit.module().verify().map_err(|error| unit.diagnose(&error))?;
    let mut histories = vec![History::default(); unit.module().functions().len()];
    let has = |word: &[u8]| memmem::find(unit.module().text(), word).is_some();
    let keeps_labels = has(b"blockaddress");
    if has(b"\nuselistorder") {
        return Err(Diagnostic::error(format!(
            "{} has `uselistorder` directives, which edits would break",
            unit.name()
        ))
        .help("print it without `-preserve-ll-uselistorder`"));
    }
    let looping: Vec<usize> = (0..histories.len()).filter(|&index| unit.module().may_loop(index)).collect();
    for stage in passes.iter().flat_map(|pass| pass.stages()) {
        let due: Vec<usize> = looping.iter().copied().filter(|&it| histories[it].settled.insert(stage)).collect();
        let outcomes = in_parallel(&due, jobs, |index| {
            let subject = || format!("{} of {}", unit.module().function_name(index), unit.name());
            contained(subject, || run_stage(&transformer, stage, unit.module(), index, keeps_labels))?
                .map_err(|error| unit.diagnose(&error))
        })?;
        let mut changes = Vec::new();
        for (index, (rewritten, remarks)) in outcomes {
            let history = &mut histories[index];
            let (done, missed): (Vec<_>, _) = remarks.into_iter().partition(|remark| remark.is_done);
            history.done.extend(done);
            history.missed.insert(stage, missed);
            if let Some(rewritten) = rewritten {
                history.settled.clear();
                changes.push((index, rewritten));
            }
        }
        if !changes.is_empty() {
            unit = Input::memory(unit.name(), assembled(unit.module(), &changes)).load()?;
        }
    }
    let mut remarks: Vec<Remark> =
        histories.into_iter().flat_map(|it| it.done.into_iter().chain(it.missed.into_values().flatten())).collect();
    remarks.dedup();
    Ok(Optimized { text: unit.module().text().to_vec(), remarks })
}

/// The result for each index, in order, or the first error.
fn in_parallel<T: Send>(
    indexes: &[usize],
    jobs: usize,
    work: impl Fn(usize) -> Result<T, Diagnostic> + Sync,
) -> Result<Vec<(usize, T)>, Diagnostic> {
    let next = AtomicUsize::new(0);
    let drain = || {
        let taken = std::iter::from_fn(|| indexes.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|&index| (index, work(index))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain);
        let threads: std::io::Result<Vec<_>> = (0..jobs.min(indexes.len())).map(spawn).collect();
        let threads = threads.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        Ok::<_, Diagnostic>(Vec::from_iter(threads.into_iter().flat_map(|it| it.join().expect("panics are contained"))))
    })?;
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|(index, result)| Ok((index, result?))).collect()
}

fn run_stage(
    transformer: &Transformer,
    stage: Stage,
    module: &Module,
    index: usize,
    keeps_labels: bool,
) -> Result<Outcome, ReadError> {
    let arena = Arena::new();
    let (function, body) = module.function(index, &arena)?;
    let flow = Flow::new(&function);
    if flow.loops().len() == 0 {
        return Ok((None, Vec::new()));
    }
    body.check_dominance(&flow);
    body.verify(&function)?;
    let remark = |header, is_done, text| Remark { function: function.name.into(), header, is_done, text };
    let listing = match body.listing(&function) {
        Ok(listing) => listing,
        Err(reason) => {
            return Ok((None, vec![remark(None, false, format!("the function is left alone, since {reason}"))]));
        }
    };
    let (plan, remarks) = transformer.run(stage, &function, &flow, &listing);
    let remarks = remarks.into_iter().map(|it| {
        let subject = it.subject.map_or("the loop".into(), |value| function.value_name(value));
        remark(Some(function.source.block_name(it.header).into()), it.is_done, format!("{subject} {}", it.text))
    });
    Ok((plan.map(|plan| body.rewritten(&function, &flow, &plan, keeps_labels)), remarks.collect()))
}

/// The module with new bodies, and with declarations of the intrinsics that it lacks.
fn assembled(module: &Module, changes: &[(usize, Rewritten)]) -> Vec<u8> {
    let bodies = changes.iter().map(|(index, new)| (module.functions()[*index].body.clone(), &new.text)).collect();
    let mut text = spliced(module.text(), 0..module.text().len(), bodies);
    let callees: BTreeSet<_> = changes.iter().flat_map(|change| &change.1.callees).collect();
    for callee in callees.into_iter().filter(|callee| !module.has_global(&callee.name)) {
        text.extend(format!("\n{}\n", callee.declaration).bytes());
    }
    text
}
