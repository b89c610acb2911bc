//! A bounded local search for the cheapest set of counters.

use super::{Formula, Problem, Source};
use crate::engine::Term;

/// The formulas that one search may look at.
const MAX_WORK: usize = 4_000_000;

/// A formula for each need, and what is used in choosing them.
#[derive(Clone, Default)]
struct Choice<'p> {
    cost: i128,
    formulas: Vec<&'p Formula>,
    invariants: Vec<Term>,
    /// For each candidate that is used, the most that an access saves of its step.
    savings: Vec<Option<i128>>,
}

impl Problem {
    /// A formula for each need. The search starts from all candidates and from the best single one, and takes the
    /// best step of adding, dropping or swapping one until none helps.
    pub(super) fn solve(&self) -> Option<Vec<Formula>> {
        let count = self.steps.len();
        let formulas = self.ways.iter().map(|ways| ways.link.iter().chain(ways.on_candidates.iter().flatten()).count());
        let mut tries = MAX_WORK / formulas.sum::<usize>().max(1);
        let single = self.best(&vec![false; count], (0..count).map(|only| (only, only)));
        let mut all = Choice::default();
        let starts = single.into_iter().chain(self.assign(&Vec::from_iter(0..count), &mut all).map(|()| all));
        let best = starts.map(|start| self.improve(start, &mut tries)).min_by_key(|choice| choice.cost)?;
        Some(best.formulas.into_iter().copied().collect())
    }

    fn improve<'p>(&'p self, mut best: Choice<'p>, tries: &mut usize) -> Choice<'p> {
        let count = self.steps.len();
        loop {
            let used: Vec<bool> = best.savings.iter().map(Option::is_some).collect();
            let swaps = (0..count).filter(|&old| used[old]).flat_map(|old| (0..count).map(move |new| (old, new)));
            let steps = (0..count).map(|at| (at, at)).chain(swaps.filter(|&(_, new)| !used[new]));
            match self.best(&used, steps.take(*tries).inspect(|_| *tries -= 1)) {
                Some(better) if better.cost < best.cost => best = better,
                _ => return best,
            }
        }
    }

    /// The cheapest choice among those that differ from `used` in a pair of candidates, which may be one twice.
    fn best(&self, used: &[bool], steps: impl Iterator<Item = (usize, usize)>) -> Option<Choice<'_>> {
        let (mut allowed, mut trial, mut best) = (Vec::new(), Choice::default(), None::<Choice>);
        for (first, second) in steps {
            allowed.clear();
            allowed.extend((0..used.len()).filter(|&at| used[at] != (at == first || at == second)));
            if self.assign(&allowed, &mut trial).is_some() && best.as_ref().is_none_or(|best| trial.cost < best.cost) {
                best = Some(trial.clone());
            }
        }
        best
    }

    /// Gives each need in turn the formula that adds the least to the cost, among those on the `allowed` candidates.
    fn assign<'p>(&'p self, allowed: &[usize], choice: &mut Choice<'p>) -> Option<()> {
        let Choice { cost: total, formulas: chosen, invariants, savings } = choice;
        chosen.clear();
        invariants.clear();
        savings.clear();
        savings.resize(self.steps.len(), None);
        let mut registers = 0;
        *total = 0;
        for ways in &self.ways {
            let mut cheapest = None;
            for formula in ways.link.iter().chain(allowed.iter().flat_map(|&at| &ways.on_candidates[at])) {
                let (saving, opens) = match formula.source {
                    Source::Counter(at) => ((formula.saving - savings[at].unwrap_or(0)).max(0), savings[at].is_none()),
                    Source::Chain(_) => (0, false),
                };
                let is_new = formula.register.is_some_and(|it| !invariants.contains(&it));
                let cost = formula.cost - saving;
                let rank = (cost + self.register_costs[registers + usize::from(is_new)], opens);
                if cheapest.is_none_or(|(least, _, _)| rank < least) {
                    cheapest = Some((rank, cost, formula));
                }
            }
            let (_, cost, formula) = cheapest?;
            let mut held = [formula.register, None];
            if let Source::Counter(at) = formula.source {
                if savings[at].is_none() {
                    (*total, registers, held[1]) = (*total + self.steps[at].0, registers + 1, self.steps[at].1);
                }
                savings[at] = savings[at].max(Some(formula.saving));
            }
            for register in held.into_iter().flatten() {
                if !invariants.contains(&register) {
                    invariants.push(register);
                    registers += 1;
                }
            }
            *total += cost;
            chosen.push(formula);
        }
        *total += self.register_costs[registers];
        Some(())
    }
}
