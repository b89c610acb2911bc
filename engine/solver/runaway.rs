//! Names and stops a derivation rule that would never finish. The budget alone would end it too, but would also end
//! the other rules, and not say which was at fault.

use rustc_hash::FxHashSet;

use super::Goal;
use crate::engine::Analysis;
use crate::engine::answer::RuleFault;
use crate::engine::rules::{RelationId, RuleId, Type};

/// Running rules are examined when so many are inside each other.
const SUSPECT_DEPTH: usize = 150;
/// A rule grows if it is then running for so many goals that differ only in what rules can make.
const MAX_VARIANTS: usize = 32;
/// A rule grows if it still finds new terms or numbers for one goal after so many passes.
const MAX_GROWING_PASSES: usize = 64;
/// It also grows if the budget runs out in a later pass over a goal with more facts than this.
const MAX_STARVING_FACTS: u32 = 64;

/// Whether rules can make values of the type without end.
fn is_endless(ty: Type) -> bool {
    matches!(ty, Type::Term | Type::Number | Type::Inequality | Type::Scope)
}

impl Analysis<'_, '_> {
    /// The innermost running rule has just begun.
    #[inline]
    pub(super) fn watch_depth(&mut self) {
        if self.tables.running.len() >= SUSPECT_DEPTH
            && let Some(culprit) = self.demanding_without_end(MAX_VARIANTS)
        {
            self.stop_rule(culprit, RuleFault::Grows);
        }
    }

    #[cold]
    fn demanding_without_end(&self, most_variants: usize) -> Option<RuleId> {
        let running = &self.tables.running;
        let goal_at = |index: usize| self.tables.goals.get_index(index).map(|entry| *entry.0);
        let (&(rule, index), outer) = running.split_last()?;
        let goal = goal_at(index)?;
        let columns = &self.rules[goal.relation].columns[..self.rules[goal.relation].given];
        let is_variant = |other: &Goal| {
            columns.iter().enumerate().all(|(at, column)| is_endless(column.1) || other.given[at] == goal.given[at])
        };
        let goals = outer.iter().filter(|entry| entry.0 == rule).filter_map(|entry| goal_at(entry.1));
        let variants: FxHashSet<_> = goals.filter(is_variant).collect();
        let cycle = &running[outer.iter().rposition(|entry| entry.0 == rule)?..];
        let is_broken = cycle.iter().any(|entry| self.is_stopped(entry.0));
        // Added rules come first, and are likelier to be at fault than the shipped ones that they have a cycle with.
        cycle.iter().map(|entry| entry.0).min().filter(|_| variants.len() >= most_variants && !is_broken)
    }

    /// The innermost running rule has made a term that is too high to use.
    #[cold]
    pub(super) fn watch_height(&mut self) {
        if self.rewriting.is_empty()
            && let Some(culprit) = self.demanding_without_end(MAX_VARIANTS / 4)
        {
            self.stop_rule(culprit, RuleFault::Grows);
        }
    }

    /// A pass over the rules of a goal is over. It has so many `facts`, and `rule` found the latest.
    #[cold]
    pub(super) fn watch_passes(&mut self, rule: RuleId, relation: RelationId, pass: usize, facts: u32) {
        if pass > MAX_GROWING_PASSES || (facts > MAX_STARVING_FACTS && self.is_starved()) {
            let relation = &self.rules[relation];
            if relation.columns[relation.given..].iter().any(|column| is_endless(column.1)) {
                self.stop_rule(rule, RuleFault::Grows);
            }
        }
    }
}
