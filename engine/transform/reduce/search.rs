//! A bounded local search for the cheapest set of counters.

use super::{Formula, Problem, Source};
use crate::engine::Term;

/// The formulas that one search may look at.
const MAX_WORK: usize = 4_000_000;

/// Whether each candidate may be used.
type Allowed = Vec<bool>;

impl Problem {
    /// A formula for each need. The search starts from all candidates and from the best single one, and takes the
    /// best step of adding, dropping or swapping one until none helps.
    pub(super) fn solve(&self) -> Option<Vec<Formula>> {
        let count = self.steps.len();
        let mut tries = MAX_WORK / self.formulas.iter().map(Vec::len).sum::<usize>().max(1);
        let singles = (0..count).map(|only| (0..count).map(|index| index == only).collect::<Allowed>());
        let single = singles.filter_map(|allowed| self.assign(&allowed)).min_by_key(|it| it.0);
        let starts = single.into_iter().chain(self.assign(&vec![true; count]));
        starts.map(|start| self.improve(start, &mut tries)).min_by_key(|it| it.0).map(|best| best.1)
    }

    fn improve(&self, mut best: (i128, Vec<Formula>), tries: &mut usize) -> (i128, Vec<Formula>) {
        let count = self.steps.len();
        loop {
            let used: Allowed = (0..count).map(|at| best.1.iter().any(|it| it.source == Source::Counter(at))).collect();
            let swaps = (0..count).filter(|&old| used[old]).flat_map(|old| (0..count).map(move |new| (old, new)));
            let steps = (0..count).map(|at| (at, at)).chain(swaps.filter(|&(_, new)| !used[new]));
            let tried = steps.take(*tries).filter_map(|(first, second)| {
                *tries -= 1;
                let mut allowed = used.clone();
                (allowed[first], allowed[second]) = (!used[first], !used[second]);
                self.assign(&allowed)
            });
            match tried.min_by_key(|it| it.0) {
                Some(better) if better.0 < best.0 => best = better,
                _ => return best,
            }
        }
    }

    /// Gives each need in turn the formula that adds the least to the cost, which is returned too.
    fn assign(&self, allowed: &[bool]) -> Option<(i128, Vec<Formula>)> {
        let (mut invariants, mut savings) = (Vec::<Term>::new(), vec![None::<i128>; allowed.len()]);
        let (mut total, mut registers, mut chosen) = (0, 0, Vec::new());
        for formulas in &self.formulas {
            let is_new = |register: Option<Term>| usize::from(register.is_some_and(|it| !invariants.contains(&it)));
            let price = |formula: &Formula| {
                let saving = match formula.source {
                    Source::Counter(at) if !allowed[at] => return None,
                    Source::Counter(at) => (formula.saving - savings[at].unwrap_or(0)).max(0),
                    Source::Chain(_) => 0,
                };
                let opens = matches!(formula.source, Source::Counter(at) if savings[at].is_none());
                let cost = formula.cost - saving;
                Some((cost + self.register_costs[registers + is_new(formula.register)], opens, cost, *formula))
            };
            let (_, _, cost, formula) = formulas.iter().filter_map(price).min_by_key(|it| (it.0, it.1))?;
            let mut held = [formula.register, None];
            if let Source::Counter(at) = formula.source {
                if savings[at].is_none() {
                    (total, registers, held[1]) = (total + self.steps[at].0, registers + 1, self.steps[at].1);
                }
                savings[at] = savings[at].max(Some(formula.saving));
            }
            for register in held.into_iter().flatten() {
                if !invariants.contains(&register) {
                    invariants.push(register);
                    registers += 1;
                }
            }
            total += cost;
            chosen.push(formula);
        }
        Some((total + self.register_costs[registers], chosen))
    }
}
