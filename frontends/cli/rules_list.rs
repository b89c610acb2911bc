//! `backedge rules list` and `backedge rules reference`.

use std::io::Write;

use backedge::diagnostic::Diagnostic;
use backedge::engine::rules::Conclusion;
use backedge::workbench::reference;
use clap::Args;

use crate::arguments::RuleArguments;
use crate::console::Console;
use crate::{Failure, Outcome};

#[derive(Args)]
pub struct RulesList {
    /// Print these rules in full, or all the rules for these relations
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    rules: RuleArguments,
}

impl RulesList {
    pub fn run(self) -> Result<Outcome, Failure> {
        let (rules, console) = (self.rules.load()?, Console::new());
        for name in self.names.iter().filter(|name| rules.relation_named(name).is_none()) {
            rules.rule_named(name).map_err(|error| Diagnostic::from(*error))?;
        }
        let mut out = console.results();
        let width = rules.rules().map(|(_, rule)| rule.name.len()).max().unwrap_or(0);
        for (_, rule) in rules.rules() {
            let (kind, conclusion) = match &rule.conclusion {
                Conclusion::Rewrite { from, to } => ("rewrite", format!("from {from}\n  to   {to}")),
                Conclusion::Fact { relation, text } => (rules[*relation].name.as_str(), format!("then {text}")),
            };
            let place = format!("{}:{}", rule.place.file.name, rule.place.line());
            if self.names.is_empty() {
                writeln!(out, "{:width$}  {kind:24}  {place}", rule.name)?;
            } else if self.names.iter().any(|name| *name == *rule.name || name == kind) {
                writeln!(out, "{} ({place})", rule.name)?;
                rule.doc.lines().try_for_each(|line| writeln!(out, "  {}", line.trim()))?;
                rule.premises.iter().try_for_each(|premise| writeln!(out, "  when {premise}"))?;
                writeln!(out, "  {conclusion}")?;
            }
        }
        out.flush()?;
        Ok(Outcome::Done)
    }
}

#[derive(Args)]
pub struct RulesReference {
    #[command(flatten)]
    rules: RuleArguments,
}

impl RulesReference {
    pub fn run(self) -> Result<Outcome, Failure> {
        std::io::stdout().write_all(reference(&self.rules.load()?).as_bytes())?;
        Ok(Outcome::Done)
    }
}
