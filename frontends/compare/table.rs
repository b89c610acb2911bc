//! The comparison as text: the loops that need a look, then totals for each project.

use std::fmt::{self, Display, Formatter};

use indexmap::IndexMap;

use super::{Answer, Comparison, Standing};

/// The loops of each project, by standing and by each side's grade.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    projects: IndexMap<String, Row>,
}

/// In the order of [`COLUMNS`].
type Row = [usize; 12];

const COLUMNS: [&str; 12] =
    ["loops", "better", "equal", "worse", "conflict", "unanswered", "open", "LLVM", "bounded", "LLVM", "exact", "LLVM"];

impl Totals {
    /// Counts a loop.
    pub fn add(&mut self, comparison: &Comparison) {
        let Comparison { standing, ours, llvm, .. } = comparison;
        let row = self.projects.entry(comparison.project.clone()).or_default();
        for column in [0, 1 + *standing as usize, 6 + 2 * ours.grade as usize, 7 + 2 * llvm.grade as usize] {
            row[column] += 1;
        }
    }

    /// The loops of all projects that have this standing.
    pub fn count(&self, standing: Standing) -> usize {
        self.total()[1 + standing as usize]
    }

    fn total(&self) -> Row {
        std::array::from_fn(|column| self.projects.values().map(|row| row[column]).sum())
    }
}

impl Display for Totals {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let width = self.projects.keys().map(|name| name.chars().count()).fold("project".len(), usize::max);
        let mut line = |name: &str, cells: [String; 12]| {
            write!(out, "{name:width$}")?;
            let is_shown = |title: &str| title != "unanswered" || self.count(Standing::Unanswered) > 0;
            cells
                .iter()
                .zip(COLUMNS)
                .filter(|(_, title)| is_shown(title))
                .try_for_each(|(cell, title)| write!(out, " {cell:>0$}", title.len().max(5) + 1))?;
            writeln!(out)
        };
        line("project", COLUMNS.map(String::from))?;
        let total = (self.projects.len() != 1).then(|| ("total", self.total()));
        let mut rows = self.projects.iter().map(|(name, row)| (name.as_str(), *row)).chain(total);
        rows.try_for_each(|(name, row)| line(name, row.map(|count| count.to_string())))
    }
}

impl Display for Answer {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let symbolic = self.symbolic_max.as_ref().filter(|max| self.exact.is_none() && max.contains(['%', '@']));
        let parts = [
            self.exact.as_ref().map(|count| format!("exactly {count}")),
            symbolic.map(|max| format!("at most {max}")),
            self.constant_max.as_ref().map(|max| format!("at most {max}")),
            self.predicated.as_ref().map(|count| format!("predicated {count}")),
            self.reason.clone(),
        ];
        let shared = self.shared.iter().zip(1..).map(|(formula, number)| format!("${number} = {formula}"));
        let parts: Vec<_> = parts.into_iter().flatten().chain(shared).collect();
        if parts.is_empty() { out.write_str("unknown") } else { out.write_str(&parts.join("; ")) }
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Comparison { function, header, location, difference, ours, llvm, .. } = self;
        let standing = COLUMNS[1 + self.standing as usize];
        let difference = if difference.is_empty() { String::new() } else { format!(" ({difference})") };
        writeln!(out, "{standing}: {header} in {function} at {location}{difference}")?;
        writeln!(out, "  backedge  {ours}\n  LLVM      {llvm}")?;
        let Some(conflict) = &self.conflict else { return Ok(()) };
        writeln!(out, "  evidence  {}", conflict.evidence)?;
        if conflict.input.is_empty() { Ok(()) } else { writeln!(out, "  input     {}", conflict.input.join(", ")) }
    }
}
