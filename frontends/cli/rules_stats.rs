//! `backedge rules stats`.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Write;

use backedge::diagnostic::Diagnostic;
use backedge::engine::answer::Detail;
use backedge::workbench::{RuleStats, Stats};
use clap::{Args, ValueEnum};

use crate::arguments::{InputArguments, RuleArguments};
use crate::console::Console;
use crate::{Failure, Outcome};

#[derive(Args)]
pub struct RulesStats {
    #[command(flatten)]
    input: InputArguments,
    /// The column to sort by
    #[arg(long, value_enum, default_value = "time")]
    sort: Column,
    /// Ask the rules about exits, predicated counts and values too
    #[arg(long)]
    values: bool,
    #[command(flatten)]
    rules: RuleArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Column {
    Attempts,
    Firings,
    Time,
    Loops,
    Name,
}

impl RulesStats {
    pub fn run(self) -> Result<Outcome, Failure> {
        let (rules, console) = (self.rules.load()?, Console::new());
        let job = Stats { rules: &rules, detail: if self.values { Detail::Values } else { Detail::Counts } };
        let mut rows: Vec<_> = rules.rules().map(|(_, rule)| (&*rule.name, RuleStats::default())).collect();
        let (mut loops, mut faults) = (0, BTreeSet::new());
        let outcome = console.run(&self.input.batch(), &self.input.inputs()?, &job, |found| {
            loops += found.loops;
            faults.extend(found.faults);
            rows.iter_mut().zip(found.rules).for_each(|(row, more)| row.1 += more);
            Ok(())
        })?;
        faults.iter().for_each(|fault| console.show(&Diagnostic::warning(fault.to_string())));
        rows.sort_by_key(|&(name, stats)| {
            let figure = match self.sort {
                Column::Attempts => stats.attempts.into(),
                Column::Firings => stats.firings.into(),
                Column::Time => stats.time.as_nanos(),
                Column::Loops => stats.loops.into(),
                Column::Name => 0,
            };
            (Reverse(figure), name)
        });
        let mut out = console.results();
        writeln!(out, "{:>10}{:>10}{:>10}{:>8}  rule", "attempts", "firings", "ms", "loops")?;
        for (name, RuleStats { attempts, firings, time, loops }) in &rows {
            writeln!(out, "{attempts:10}{firings:10}{:10.3}{loops:8}  {name}", time.as_secs_f64() * 1e3)?;
        }
        let fired = rows.iter().filter(|row| row.1.firings > 0).count();
        writeln!(out, "{fired} of {} rules fired in {loops} loop{}", rows.len(), if loops == 1 { "" } else { "s" })?;
        out.flush()?;
        Ok(outcome)
    }
}
