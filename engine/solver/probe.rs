//! Tries a rule on every goal of its relation, so that a checker sees all that it can derive.
//!
//! In an analysis, an earlier rule or an `unless` often keeps a rule from running. It must be true all the same.

use rustc_hash::FxHashSet;

use super::trace::Fact;
use super::{Frame, Goal, Row};
use crate::engine::Analysis;
use crate::engine::rules::plan::{Plan, Register, Step};
use crate::engine::rules::{Conclusion, RelationId, Rule, RuleId, RuleSet};

/// A derivation rule that is ready to be tried.
pub struct Probe {
    rule: RuleId,
    relation: RelationId,
    plan: Plan,
    /// The plans and results of trusted rules for the same relation.
    peers: Vec<(Plan, Vec<Register>)>,
}

fn drop_unless(plan: &mut Plan) {
    for step in &mut plan.steps {
        match step {
            Step::Absent { plan, logical: false } => plan.steps = vec![Step::Either([].into())],
            Step::Either(plans) => plans.iter_mut().for_each(drop_unless),
            Step::Fold(fold) => [&mut fold.body].into_iter().chain(&mut fold.excuse).for_each(drop_unless),
            _ => {}
        }
    }
}

impl Probe {
    /// The probe for `rule`, unless that is a rewrite. A fact that a rule of `trusted` gives too is no news.
    pub fn new(rules: &RuleSet, rule: RuleId, trusted: Option<&RuleSet>) -> Option<Probe> {
        let Conclusion::Fact { relation, .. } = rules[rule].conclusion else { return None };
        let name = &rules[relation].name;
        let is_peer = |set: &RuleSet, peer: &Rule| matches!(peer.conclusion, Conclusion::Fact { relation, .. } if set[relation].name == *name);
        let peers = trusted
            .into_iter()
            .flat_map(|set| set.rules().map(|(_, peer)| peer).filter(move |peer| is_peer(set, peer)));
        let mut peers = Vec::from_iter(peers);
        peers.sort_by_key(|peer| peer.name != rules[rule].name);
        let mut peers: Vec<_> = peers.into_iter().filter_map(|peer| rules.plan_of(peer)).collect();
        let mut plan = rules[rule].plan.clone();
        peers.iter_mut().map(|peer| &mut peer.0).chain([&mut plan]).for_each(drop_unless);
        Some(Probe { rule, relation, plan, peers })
    }
}

impl Analysis<'_, '_> {
    /// The number of goals so far, which is a measure of the work done.
    pub fn goal_count(&self) -> usize {
        self.tables.goals.len()
    }

    /// Adds to the trace what `probe` derives for the goals so far, which keep their facts. Returns those of its facts
    /// that are no news.
    pub fn run_probe(&mut self, probe: &Probe) -> Vec<Fact> {
        let (rule, mut seen) = (&self.rules[probe.rule], FxHashSet::default());
        let goals = self.tables.goals.keys().filter(|goal| goal.relation == probe.relation);
        let goals = goals.map(|&goal| Goal { assuming: goal.assuming || rule.assumes, ..goal });
        let goals: Vec<_> = goals.filter(|goal| seen.insert(*goal)).collect();
        let mut known = Vec::new();
        for goal in goals {
            let mut rows = self.rows_by(&probe.plan, &rule.results, goal, Some(probe.rule));
            let trace = self.trace.take();
            for (plan, results) in &probe.peers {
                if rows.is_empty() {
                    break;
                }
                let theirs = self.rows_by(plan, results, goal, None);
                known.extend(rows.extract_if(.., |row| theirs.contains(row)).map(|row| self.fact(goal, row)));
            }
            self.trace = trace;
        }
        known
    }

    fn rows_by(&mut self, plan: &Plan, results: &[Register], goal: Goal, traced_as: Option<RuleId>) -> Vec<Row> {
        let solve = |this: &mut Self| {
            let first = this.tables.frames.len();
            traced_as.into_iter().for_each(|rule| this.trace_begin(rule, Some(&goal)));
            this.all_solutions(plan, &mut Frame::new(&goal.given), goal.assuming);
            traced_as.into_iter().for_each(|_| this.trace_all(first));
            this.tables.frames.drain(first..).map(|frame| frame.row(results)).collect()
        };
        self.within_budget(None, solve).0
    }
}
