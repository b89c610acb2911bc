//! `backedge rules diff`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use backedge::checker::{RuleCheck, Status};
use backedge::diagnostic::Diagnostic;
use backedge::engine::rules::{RuleId, RuleSet};
use backedge::input::{Input, rule_files};
use backedge::workbench::{Change, Diff, changed_rules};
use clap::Args;

use crate::arguments::{InputArguments, RuleArguments};
use crate::console::{self, Console};
use crate::rules_check::RulesCheck;
use crate::{Failure, Outcome};

/// How often `--watch` reads the rule files.
const POLL: Duration = Duration::from_millis(40);
const WATCHING: &str = "Watching for changes. Ctrl-C ends this.";

#[derive(Args)]
pub struct RulesDiff {
    #[command(flatten)]
    input: InputArguments,
    /// Compare with these files or folders alone, in place of the shipped rules
    #[arg(long, value_name = "PATH")]
    base: Vec<PathBuf>,
    /// Each time a file of --rules is saved, check the rules that it changes and compare again
    #[arg(long, requires = "rules")]
    watch: bool,
    /// With --watch: small functions in which the changed rules fire, for their check
    #[arg(long, value_name = "PATH", requires = "watch")]
    on: Vec<PathBuf>,
    #[command(flatten)]
    rules: RuleArguments,
}

impl RulesDiff {
    pub fn run(self) -> Result<Outcome, Failure> {
        let base =
            RuleArguments { rules: self.base.clone(), no_default_rules: !self.base.is_empty(), without: Vec::new() };
        let (base, inputs) = (base.load()?, self.input.inputs()?);
        if self.watch { self.watch(&base, inputs) } else { self.compare(&base, &self.rules.load()?, &inputs) }
    }

    fn compare(&self, base: &RuleSet, rules: &RuleSet, inputs: &[Input]) -> Result<Outcome, Failure> {
        let console = Console::new();
        let mut out = console.results_or_nothing(!self.watch);
        let (mut loops, mut totals, mut times) = (0, [0; Change::ALL.len()], [Duration::ZERO; 2]);
        let mut faults = BTreeSet::new();
        let outcome = console.run(&self.input.batch(), inputs, &Diff { rules: [base, rules] }, |found| {
            loops += found.loops;
            times = [times[0] + found.times[0], times[1] + found.times[1]];
            faults.extend(found.faults);
            found.changes.iter().try_for_each(|changed| {
                totals[changed.change as usize] += 1;
                let [old, new] = &changed.counts;
                writeln!(out, "{}: {}\n  - {old}\n  + {new}", changed.change.name(), changed.title)
            })
        })?;
        faults.iter().for_each(|fault| console.show(&Diagnostic::warning(fault.to_string())));
        let counted = Change::ALL.map(|change| format!("{} {}", totals[change as usize], change.name()));
        writeln!(out, "{loops} loop{}: {}", if loops == 1 { "" } else { "s" }, counted.join(", "))?;
        let [old, new] = times.map(|time| time.as_secs_f64() * 1e3);
        if old > 0.0 {
            writeln!(out, "analysis: {old:.2} ms before, {new:.2} ms after ({:+.0}%)", (new / old - 1.0) * 100.0)?;
        }
        out.flush()?;
        Ok(outcome.max(if totals[Change::Conflict as usize] > 0 { Outcome::Finding } else { Outcome::Done }))
    }

    fn watch(&self, base: &RuleSet, inputs: Vec<Input>) -> Result<Outcome, Failure> {
        // A source is compiled once, and standard input can be read only once.
        let keep = |input: &Input| Ok(Input::memory(input.name(), input.load()?.module().text()));
        let inputs: Vec<_> = inputs.iter().map(keep).collect::<Result<_, Diagnostic>>()?;
        let (mut seen, mut passed) = (Ok(rule_files(&self.rules.rules)?), None);
        loop {
            let doubt = match self.check_and_compare(base, &mut passed, &inputs) {
                Err(Failure::Messages(messages)) => {
                    messages.iter().for_each(console::show);
                    None
                }
                result => result?,
            };
            writeln!(io::stdout(), "{WATCHING}")?;
            thread::scope(|scope| {
                doubt.iter().for_each(|doubt| _ = scope.spawn(|| doubt.search_on()));
                // An editor may save in several steps, so wait until the files are the same twice in a row.
                let mut latest = seen.clone();
                seen = loop {
                    thread::sleep(POLL);
                    let earlier = std::mem::replace(&mut latest, rule_files(&self.rules.rules));
                    if latest != seen && latest == earlier {
                        break latest;
                    }
                };
                doubt.iter().for_each(|doubt| doubt.check.stop.store(true, Ordering::Relaxed));
            });
            writeln!(io::stdout())?;
        }
    }

    /// Checks the rules that differ from those of `base`, but not the rewrites of the last set that `passed`.
    fn check_and_compare(
        &self,
        base: &RuleSet,
        passed: &mut Option<Arc<RuleSet>>,
        inputs: &[Input],
    ) -> Result<Option<Doubt>, Failure> {
        let options = RulesCheck {
            quick: true,
            on: self.on.clone(),
            jobs: self.input.jobs,
            rules: self.rules.clone(),
            ..Default::default()
        };
        let (rules, check) = options.prepare()?;
        let unchecked = passed.as_ref().map(|passed| changed_rules(passed, &rules));
        let mut changed = changed_rules(base, &rules);
        // A rewrite is true or false by itself, but an edit to one derivation rule may make another fire.
        changed
            .retain(|id| !rules[*id].is_rewrite() || unchecked.as_ref().is_none_or(|unchecked| unchecked.contains(id)));
        let has_passed =
            changed.is_empty() || options.report(&rules, &check, &check.run(&rules, &changed)?)? == Outcome::Done;
        self.compare(base, &rules, inputs)?;
        if !has_passed {
            return Ok(None);
        }
        let rules = Arc::new(rules);
        *passed = Some(rules.clone());
        changed.retain(|&id| !rules[id].is_rewrite());
        Ok(Some(Doubt { rules, changed, check: RuleCheck { is_quick: false, solver: None, ..check } }))
    }
}

/// Derivation rules that have passed only the quick check.
struct Doubt {
    rules: Arc<RuleSet>,
    changed: Vec<RuleId>,
    check: RuleCheck,
}

impl Doubt {
    /// Makes the full check, and speaks only of what it refutes.
    fn search_on(&self) {
        for (id, status) in self.check.run(&self.rules, &self.changed).unwrap_or_default() {
            if let Status::Refuted(refutation) = status {
                let message = refutation.diagnostic(&self.rules[id]).render(console::has_colour());
                _ = writeln!(io::stdout(), "\nA longer search has found a fault.\n{message}\n{WATCHING}");
            }
        }
    }
}
