//! Finds out whether rules are true, and whether answers hold in runs.

mod answers;
mod search;
mod solver;
mod trial;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

pub use self::answers::{AnswerCheck, Checked};
pub use self::solver::Solver;
use crate::batch;
use crate::diagnostic::{Diagnostic, Excerpt};
use crate::engine::check::{Counterexample, Tested, Unsupported, test_on_values};
use crate::engine::int::Width;
use crate::engine::rules::{Conclusion, Rule, RuleId, RuleSet};

/// How rules are checked.
#[derive(Clone, Debug)]
pub struct RuleCheck {
    /// Proves rewrites. Without one they are only tested.
    pub solver: Option<Solver>,
    /// Modules of IR in which the rules fire, to be run and varied besides the generated loops.
    pub examples: Vec<String>,
    /// Multiplies the number of loops that are run.
    pub effort: u32,
    /// Whether the check must be over in about a second: the solver gets less work, and the rules share that of the search.
    pub is_quick: bool,
    /// Another seed gives other tests.
    pub seed: u64,
    /// The number of threads. By default, one for each core.
    pub jobs: Option<NonZeroUsize>,
    /// Setting this ends the search for functions early, with what it has found.
    pub stop: Arc<AtomicBool>,
}

impl Default for RuleCheck {
    fn default() -> Self {
        RuleCheck {
            solver: None,
            examples: Vec::new(),
            effort: 1,
            is_quick: false,
            seed: 0,
            jobs: None,
            stop: Arc::default(),
        }
    }
}

/// What is known of one rule.
#[derive(Clone, Debug)]
pub enum Status {
    /// It passed its tests, and is true at these widths. The solver gave up at the next one, if there is one.
    Proved(Vec<Width>),
    /// It passed so many tests, and the solver gave up at the first width.
    TimedOut(u64),
    /// It held for so many values.
    Tested(u64),
    /// Its facts held in runs of so many functions.
    Ran(u64),
    /// Nothing put it to the test, for this reason.
    Unchecked(String),
    /// It is false.
    Refuted(Box<Refutation>),
}

/// Why a rule is false.
#[derive(Clone, Debug)]
pub struct Refutation {
    /// The values of its variables.
    pub counterexample: Counterexample,
    /// For a derivation rule: a function, and the input on which it shows the fault.
    pub run: Option<(String, String)>,
}

impl From<Counterexample> for Status {
    fn from(counterexample: Counterexample) -> Self {
        Status::Refuted(Box::new(Refutation { counterexample, run: None }))
    }
}

impl From<Unsupported> for Status {
    fn from(part: Unsupported) -> Self {
        Status::Unchecked(part.to_string())
    }
}

impl Refutation {
    /// The message that points at `rule`.
    pub fn diagnostic(&self, rule: &Rule) -> Diagnostic {
        let Counterexample { bindings, outcome } = &self.counterexample;
        let mut lines = vec![outcome.clone()];
        lines.extend(bindings.iter().map(|(name, value)| format!("  {name} = {value}")));
        lines.extend(self.run.iter().map(|(function, input)| format!("when this runs {input}:\n{function}")));
        Diagnostic::error(format!("rule `{}` is false", rule.name))
            .at(Excerpt::from(&rule.place))
            .help(lines.join("\n"))
    }
}

impl RuleCheck {
    /// The status of each of the `chosen` rules, in order. It fails if the solver cannot be run.
    pub fn run(&self, rules: &RuleSet, chosen: &[RuleId]) -> Result<Vec<(RuleId, Status)>, Diagnostic> {
        let is_rewrite = |id: RuleId| matches!(rules[id].conclusion, Conclusion::Rewrite { .. });
        let statuses = self.in_parallel(chosen, |&id| self.on_values(rules, &rules[id]).map(|status| (id, status)));
        let mut statuses = statuses.into_iter().collect::<Result<BTreeMap<_, _>, _>>()?;
        let to_run =
            chosen.iter().copied().filter(|&id| !is_rewrite(id) && !matches!(statuses[&id], Status::Refuted(_)));
        for (id, by_runs) in search::check_derivations(self, rules, &to_run.collect::<Vec<_>>()) {
            match (statuses.get(&id), &by_runs) {
                (Some(Status::Refuted(_)), _) | (Some(Status::Proved(_)), Status::Ran(_) | Status::Unchecked(_)) => {}
                (Some(Status::TimedOut(_) | Status::Tested(_)), Status::Unchecked(_)) => {}
                _ => drop(statuses.insert(id, by_runs)),
            }
        }
        Ok(chosen.iter().filter_map(|id| statuses.remove_entry(id)).collect())
    }

    /// The rules that do nothing for any of the examples and of `generated` loops.
    pub fn idle_rules(&self, rules: &RuleSet, generated: u64) -> Vec<RuleId> {
        search::idle_rules(self, rules, generated)
    }

    fn on_values(&self, rules: &RuleSet, rule: &Rule) -> Result<Status, Diagnostic> {
        Ok(match (test_on_values(rules, rule, self.seed), &self.solver) {
            (Err(part), _) => part.into(),
            (Ok(Tested::Refuted(counterexample)), _) => counterexample.into(),
            (Ok(Tested::Passed(0)), _) => Status::Unchecked("its premises held in no test".into()),
            (Ok(Tested::Passed(tests)), None) => Status::Tested(tests),
            (Ok(Tested::Passed(tests)), Some(solver)) => solver.prove(rules, rule, tests, self.is_quick)?,
        })
    }

    /// The result of `work` for each item, in order.
    fn in_parallel<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        let jobs = self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let next = AtomicUsize::new(0);
        let take_turns = || {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            turns.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
        };
        let mut results = thread::scope(|scope| {
            let spawn = |_| batch::spawn(scope, take_turns).ok();
            let threads: Vec<_> = (0..jobs.min(items.len())).map_while(spawn).collect();
            let joined = threads
                .into_iter()
                .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.collect::<Vec<_>>()
        });
        // Anything is left only if no thread could be started.
        results.extend(take_turns());
        results.sort_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }
}
