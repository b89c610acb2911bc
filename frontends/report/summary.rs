//! The totals of a run.

use std::collections::{BTreeMap, BTreeSet};

use super::{Findings, Grade};
use crate::diagnostic::Diagnostic;
use crate::engine::answer::{Reason, RuleFault};

/// The most open loops that a summary names.
const OPEN_LOOPS_NAMED: usize = 20;

/// Totals over all loops that were analysed, whether or not they were shown.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The functions that have a loop.
    pub functions: usize,
    /// The loops with an exact count.
    pub exact: usize,
    /// The loops with only a useful bound.
    pub bounded: usize,
    /// The other loops.
    pub open: usize,
    /// The cycles with several entries, which are not loops and have no bound.
    pub irreducible: usize,
    /// The files, functions and options that got an error.
    pub errors: usize,
    /// For each reason why a count is unknown, the loops that have it.
    pub reasons: BTreeMap<Reason, usize>,
    /// The first few open loops and irreducible cycles, each as its function and its header.
    pub unbounded: Vec<String>,
    pub(super) facts_applied: BTreeSet<usize>,
    faults: BTreeSet<RuleFault>,
}

/// What one function adds to a [`Summary`].
pub(super) struct Tally {
    grades: [usize; 3],
    irreducible: usize,
    reasons: Vec<Reason>,
    unbounded: Vec<String>,
    facts_applied: Vec<usize>,
    faults: Vec<RuleFault>,
}

impl Tally {
    pub fn of(findings: &Findings) -> Tally {
        let (function, flow) = (findings.subject.function, findings.subject.flow);
        let mut grades = [0; 3];
        flow.loops().for_each(|l| grades[findings.grade(l) as usize] += 1);
        let open = findings.loops().filter(|&l| findings.grade(l) == Grade::Open).map(|l| flow.header(l));
        let unbounded = open.chain(flow.irreducible().iter().copied()).take(OPEN_LOOPS_NAMED).map(|block| {
            format!(
                "{} in {} ({})",
                function.source.block_name(block),
                findings.symbol.shown(),
                findings.subject.unit.name()
            )
        });
        Tally {
            grades,
            irreducible: flow.irreducible().len(),
            reasons: flow.loops().filter_map(|l| findings.best(l).0.loops[l.index()].reason.clone()).collect(),
            unbounded: unbounded.collect(),
            facts_applied: findings.facts_applied.clone(),
            faults: findings.faults().cloned().collect(),
        }
    }
}

impl Summary {
    /// All natural loops.
    pub fn loops(&self) -> usize {
        self.exact + self.bounded + self.open
    }

    /// Adds a function, and returns a warning for each faulty rule that it is the first to show.
    pub(super) fn add(&mut self, tally: Tally) -> impl Iterator<Item = Diagnostic> {
        let [open, bounded, exact] = tally.grades;
        self.functions += usize::from(open + bounded + exact > 0);
        self.open += open;
        self.bounded += bounded;
        self.exact += exact;
        self.irreducible += tally.irreducible;
        tally.reasons.into_iter().for_each(|reason| *self.reasons.entry(reason).or_default() += 1);
        self.unbounded.extend(tally.unbounded.into_iter().take(OPEN_LOOPS_NAMED - self.unbounded.len()));
        self.facts_applied.extend(tally.facts_applied);
        let fresh = tally.faults.into_iter().filter(|fault| self.faults.insert(fault.clone()));
        fresh.map(|fault| Diagnostic::warning(fault.to_string()))
    }
}
