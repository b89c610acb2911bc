//! `backedge rules check`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use backedge::checker::{RuleCheck, Solver, Status};
use backedge::diagnostic::Diagnostic;
use backedge::engine::rules::{Conclusion, RuleId, RuleSet};
use backedge::input::{Input, rule_files};
use clap::Args;

use crate::arguments::RuleArguments;
use crate::{Failure, Outcome, console};

#[derive(Args, Clone, Debug, Default)]
pub struct RulesCheck {
    /// RON files or folders of them [default: the rules that are loaded]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only this rule
    #[arg(long, value_name = "NAME")]
    pub rule: Vec<String>,
    /// Small functions in which the rules fire, to be run and varied too
    #[arg(long, value_name = "PATH")]
    pub on: Vec<PathBuf>,
    /// Run this many times as many loops [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub effort: Option<u32>,
    /// Do only as much as `rules diff --watch` does before it compares
    #[arg(long)]
    pub quick: bool,
    /// Another seed gives other tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Multiplies the work that z3 may spend on one question; 0 leaves it out [default: 1]
    #[arg(long, value_name = "N")]
    pub solver_effort: Option<u32>,
    /// Exit with status 1 if a rule is unchecked, too
    #[arg(long)]
    pub strict: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub rules: RuleArguments,
}

impl RulesCheck {
    /// The rules with those of the paths, and how to check them.
    pub fn prepare(&self) -> Result<(RuleSet, RuleCheck), Failure> {
        let further = self.paths.iter().filter(|path| !self.rules.rules.iter().any(|loaded| path.starts_with(loaded)));
        let added = self.rules.rules.iter().chain(further).cloned().collect();
        let rules = RuleArguments { rules: added, ..self.rules.clone() }.load()?;
        let effort = self.solver_effort.unwrap_or(1);
        let solver = which::which("z3").ok().filter(|_| effort > 0).map(|program| Solver { program, effort });
        let read = |input: &Input| input.load().map(|unit| String::from_utf8_lossy(unit.module().text()).into_owned());
        let examples = Input::find(&self.on, &[]).iter().map(read).collect::<Result<_, _>>()?;
        let (effort, is_quick, seed, jobs) = (self.effort.unwrap_or(1), self.quick, self.seed, self.jobs);
        Ok((rules, RuleCheck { solver, examples, effort, is_quick, seed, jobs, ..RuleCheck::default() }))
    }

    pub fn run(&self) -> Result<Outcome, Failure> {
        let (rules, check) = self.prepare()?;
        self.report(&rules, &check, &check.run(&rules, &self.chosen(&rules)?)?)
    }

    pub fn report(
        &self,
        rules: &RuleSet,
        check: &RuleCheck,
        statuses: &[(RuleId, Status)],
    ) -> Result<Outcome, Failure> {
        let written = report(rules, statuses, check.solver.is_none() && self.solver_effort != Some(0));
        let fails = |status: &Status| {
            matches!(status, Status::Refuted(_)) || (self.strict && matches!(status, Status::Unchecked(_)))
        };
        if statuses.iter().any(|(_, status)| fails(status)) {
            Ok(Outcome::Finding)
        } else {
            Ok(written.map(|()| Outcome::Done)?)
        }
    }

    fn chosen(&self, rules: &RuleSet) -> Result<Vec<RuleId>, Diagnostic> {
        let files = rule_files(&self.paths)?;
        let in_files = rules
            .rules()
            .filter(|(_, rule)| self.paths.is_empty() || files.iter().any(|file| rule.place.file.text == file.text));
        let chosen: Vec<_> = in_files
            .filter(|(_, rule)| self.rule.is_empty() || self.rule.iter().any(|name| **name == *rule.name))
            .collect();
        match self.rule.iter().find(|name| chosen.iter().all(|(_, rule)| ***name != *rule.name)) {
            Some(name) => Err(Diagnostic::error(format!("there is no rule named `{name}` to check"))),
            None => Ok(chosen.into_iter().map(|(id, _)| id).collect()),
        }
    }
}

fn report(rules: &RuleSet, statuses: &[(RuleId, Status)], lacks_solver: bool) -> io::Result<()> {
    const WORDS: [&str; 5] = ["proved", "tested", "timed out", "unchecked", "refuted"];
    let (mut out, mut totals) = (io::BufWriter::new(io::stdout().lock()), [0; WORDS.len()]);
    let is_rewrite = |id: RuleId| matches!(rules[id].conclusion, Conclusion::Rewrite { .. });
    let column = statuses.iter().map(|&(id, _)| rules[id].name.len()).max().unwrap_or(0);
    for (id, status) in statuses {
        let (kind, detail) = match status {
            Status::Proved(widths) => {
                (0, format!("at {} bits", widths.iter().map(u8::to_string).collect::<Vec<_>>().join(", ")))
            }
            Status::Tested(tests) => (1, format!("on {tests} values")),
            Status::Ran(tests) => (1, format!("in {tests} function{}", if *tests == 1 { "" } else { "s" })),
            Status::TimedOut(tests) => (2, format!("tested on {tests} values")),
            Status::Unchecked(reason) => (3, reason.clone()),
            Status::Refuted(_) => (4, format!("{}:{}", rules[*id].place.file.name, rules[*id].place.line())),
        };
        totals[kind] += 1;
        writeln!(out, "{:9}  {:column$}  {detail}", WORDS[kind], rules[*id].name)?;
    }
    for (id, status) in statuses {
        if let Status::Refuted(refutation) = status {
            writeln!(out, "\n{}", refutation.diagnostic(&rules[*id]).render(console::has_colour()))?;
        }
    }
    let totals: Vec<_> = totals.iter().zip(WORDS).map(|(count, word)| format!("{count} {word}")).collect();
    writeln!(out, "\n{}", totals.join(", "))?;
    let rewrites = statuses.iter().filter(|&&(id, _)| is_rewrite(id));
    let proved =
        rewrites.clone().filter(|(_, status)| matches!(status, Status::Proved(widths) if widths.contains(&32))).count();
    match rewrites.count() {
        0 => {}
        _ if lacks_solver => writeln!(out, "With z3 on the PATH, rewrites are also proved.")?,
        count => writeln!(out, "{proved} of {count} rewrites are proved at 32 bits")?,
    }
    out.flush()
}
