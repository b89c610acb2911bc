//! Proves rewrites with z3.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::Status;
use crate::diagnostic::Diagnostic;
use crate::engine::check::{Obligation, proof_obligations};
use crate::engine::int::{Int, Width};
use crate::engine::rules::{Rule, RuleSet};

/// The work for one question at effort 1, in z3's own units. Unlike a time, it gives the same outcome on any machine.
const RESOURCES: u32 = 2_400_000;
const QUICK_RESOURCES: u32 = 300_000;

/// Some steps of z3 count too little work, so the time for one rule is limited too, far above what proofs take.
const SECONDS: u32 = 60;

/// The program `z3`.
#[derive(Clone, Debug)]
pub struct Solver {
    /// Where it is.
    pub program: PathBuf,
    /// Multiplies the work that it may spend on one question.
    pub effort: u32,
}

/// A running solver, which ends when this is dropped.
struct Session(Child);

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Session {
    /// Sends commands, and reads the lines that they print.
    fn ask(&mut self, commands: &str) -> std::io::Result<String> {
        let (Some(input), Some(output)) = (&mut self.0.stdin, &mut self.0.stdout) else { return Ok(String::new()) };
        // A solver that has run out of time is gone, and its last words are still to be read.
        _ = input.write_all(format!("{commands}(echo \"done\")\n").as_bytes());
        let lines = BufReader::new(output).lines();
        lines.take_while(|line| !line.as_ref().is_ok_and(|line| line.trim() == "done")).collect()
    }

    /// Whether the scripts can be satisfied, if one of them settles that. If so, the solver is left with a model.
    fn is_satisfiable(&mut self, scripts: &[String]) -> std::io::Result<Option<bool>> {
        for script in scripts {
            match self.ask(&format!("(pop)\n(push)\n{script}"))?.trim() {
                reply @ ("sat" | "unsat") => return Ok(Some(reply == "sat")),
                reply if reply.contains("timeout") => break,
                reply if ["unknown", "canceled", "resource"].iter().any(|word| reply.contains(word)) => {}
                reply => return Err(std::io::Error::other(format!("it replied \"{reply:.200}\""))),
            }
        }
        Ok(None)
    }

    fn model(&mut self, obligation: &Obligation) -> std::io::Result<Option<Vec<Int>>> {
        let values = (0..obligation.variables()).map(|index| self.ask(&format!("(eval v{index} :completion true)\n")));
        let parse = |literal: &String| {
            let (digits, bits) =
                literal.strip_prefix("#x").map(|hex| (hex, 4)).or_else(|| Some((literal.strip_prefix("#b")?, 1)))?;
            Some(Int::new(u128::from_str_radix(digits, 1 << bits).ok()?, (digits.len() * bits).min(128) as Width))
        };
        Ok(values.collect::<Result<Vec<_>, _>>()?.iter().map(parse).collect())
    }
}

impl Solver {
    /// The widths at which rewrites are proved.
    pub const WIDTHS: [Width; 4] = [8, 16, 32, 64];

    /// Proves a rule that has passed so many `tests`, at one width after another.
    pub(super) fn prove(&self, rules: &RuleSet, rule: &Rule, tests: u64, is_quick: bool) -> Result<Status, Diagnostic> {
        let failure =
            |error| Diagnostic::error(format!("{} failed on rule `{}`: {error}", self.program.display(), rule.name));
        let resources = if is_quick { QUICK_RESOURCES } else { RESOURCES };
        self.prove_in_session(rules, rule, tests, resources.saturating_mul(self.effort)).map_err(failure)
    }

    fn prove_in_session(&self, rules: &RuleSet, rule: &Rule, tests: u64, resources: u32) -> std::io::Result<Status> {
        let mut command = Command::new(&self.program);
        command.arg("-in").arg(format!("-T:{}", SECONDS.saturating_mul(self.effort)));
        let mut session = Session(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
        session.ask(&format!("(set-option :rlimit {resources})\n(push)\n"))?;
        let mut proved = Vec::new();
        'widths: for width in Solver::WIDTHS {
            let Ok(obligations) = proof_obligations(rules, rule, width) else { break };
            for obligation in &obligations {
                match session.is_satisfiable(&obligation.scripts)? {
                    Some(false) => {}
                    Some(true) => {
                        let unconfirmed = || {
                            Status::Unchecked(format!("the solver finds a fault at {width} bits that no test confirms"))
                        };
                        let confirmed = session.model(obligation)?.and_then(|model| obligation.confirm(&model));
                        return Ok(confirmed.map_or_else(unconfirmed, Status::from));
                    }
                    None => break 'widths,
                }
            }
            proved.extend((!obligations.is_empty()).then_some(width));
        }
        Ok(if proved.is_empty() { Status::TimedOut(tests) } else { Status::Proved(proved) })
    }
}
