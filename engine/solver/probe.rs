//! Tries a rule on every goal of its relation, so that a checker sees all that it can derive.
//!
//! In an analysis, an earlier rule or an `unless` often keeps a rule from running. It must be true all the same.

use rustc_hash::FxHashSet;

use super::steps::Run;
use super::trace::Fact;
use super::{Frame, Goal, Row};
use crate::engine::Analysis;
use crate::engine::rules::plan::{Plan, Step};
use crate::engine::rules::{Conclusion, RelationId, Rule, RuleId, RuleSet};

/// A derivation rule that is ready to be tried.
pub struct Probe {
    rule: RuleId,
    relation: RelationId,
    plan: Plan,
    /// The plan of the trusted rule that it was made from.
    original: Option<Plan>,
}

/// How a rule compares with its original.
#[derive(Default)]
pub struct Comparison {
    /// The facts that both derive.
    pub shared: Vec<Fact>,
    /// Whether the original derives anything.
    pub original_fires: bool,
}

fn without_unless(plan: &Plan) -> Plan {
    let passed_over = |step: &Step| match *step {
        Step::Absent { inside, logical: false } => Step::Group { inside },
        _ => step.clone(),
    };
    Plan { steps: plan.steps.iter().map(passed_over).collect(), ..plan.clone() }
}

impl Probe {
    /// The probe for `rule`, unless that is a rewrite. Its `original` may be of another set.
    pub fn new(rules: &RuleSet, rule: RuleId, original: Option<&Rule>) -> Option<Probe> {
        let Conclusion::Fact { relation, .. } = rules[rule].conclusion else { return None };
        let original = original.and_then(|original| rules.plan_of(original)).as_ref().map(without_unless);
        Some(Probe { rule, relation, plan: without_unless(&rules[rule].plan), original })
    }
}

impl Analysis<'_, '_> {
    /// The number of goals so far, which is a measure of the work done.
    pub fn goal_count(&self) -> usize {
        self.tables.goals.len()
    }

    /// Adds to the trace what `probe` derives for the goals so far, which keep their facts.
    pub fn run_probe(&mut self, probe: &Probe) -> Comparison {
        let (rule, mut seen) = (&self.rules[probe.rule], FxHashSet::default());
        let goals = self.tables.goals.keys().filter(|goal| goal.relation == probe.relation);
        let goals = goals.map(|&goal| Goal { assuming: goal.assuming || rule.assumes, ..goal });
        let goals: Vec<_> = goals.filter(|goal| seen.insert(*goal)).collect();
        let mut comparison = Comparison::default();
        for goal in goals {
            let rows = self.rows_by(&probe.plan, goal, Some(probe.rule));
            let Some(plan) = &probe.original else { continue };
            let trace = self.trace.take();
            let theirs = self.rows_by(plan, goal, None);
            self.trace = trace;
            comparison.original_fires |= !theirs.is_empty();
            comparison
                .shared
                .extend(rows.into_iter().filter(|row| theirs.contains(row)).map(|row| self.fact(goal, row)));
        }
        comparison
    }

    fn rows_by(&mut self, plan: &Plan, goal: Goal, traced_as: Option<RuleId>) -> Vec<Row> {
        let solve = |this: &mut Self| {
            let first = this.tables.frames.len();
            traced_as.into_iter().for_each(|rule| this.trace_begin(rule, Some(&goal)));
            this.solve(&Run::of_rule(&plan.steps, goal.assuming, false), &mut Frame::new(&goal.given));
            traced_as.into_iter().for_each(|_| this.trace_all(first));
            this.tables.frames.drain(first..).map(|frame| frame.row(&plan.results, plan.results.len())).collect()
        };
        self.within_budget(None, solve).0
    }
}
