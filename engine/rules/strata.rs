//! What each relation depends on: negation must be stratified, and may look only at facts that are complete.

use super::plan::{Plan, Step, each_step, outermost};
use super::{Conclusion, Merge, RelationId, RuleError, RuleSet};
use crate::engine::builtins::Basis;

/// Whether failure of `step` may mean "unknown" rather than "false".
fn is_approximate(step: &Step, inside: &[Step], rules: &RuleSet) -> bool {
    match step {
        Step::Test { base, .. } | Step::Call { base, .. } | Step::Find { base, .. } => {
            base.builtin.basis != Basis::Exact
        }
        Step::Join { relation, .. } => !rules[*relation].exact,
        Step::Absent { logical, .. } => !logical,
        // `first-of` drops solutions.
        Step::Either { .. } => outermost(inside).count() == 1,
        Step::Put { .. } | Step::IsCell { .. } | Step::IsSame { .. } | Step::Group { .. } | Step::Fold(_) => false,
        _ => true,
    }
}

fn is_approximate_anywhere(plan: &Plan, rules: &RuleSet) -> bool {
    let mut found = false;
    each_step(&plan.steps, false, &mut |step, inside, _| found = found || is_approximate(step, inside, rules));
    found
}

impl RuleSet {
    /// Works out which relations are exact and which may carry assumptions.
    pub(super) fn classify_relations(&mut self) {
        for relation in self.relations.values_mut() {
            relation.exact = relation.merge != Merge::First || relation.given == relation.columns.len();
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for rule in &self.rules {
                let Conclusion::Fact { relation: id, .. } = rule.conclusion else { continue };
                let assumes = |step: &Step| match step {
                    Step::Join { relation, .. } => self[*relation].may_assume,
                    _ => matches!(step, Step::Assume { .. }),
                };
                let starts_assuming = !self[id].may_assume && rule.plan.steps.iter().any(assumes);
                let stops_being_exact = self[id].exact && is_approximate_anywhere(&rule.plan, self);
                let relation = &mut self.relations[usize::from(id.0)];
                relation.may_assume |= starts_assuming;
                relation.exact &= !stops_being_exact;
                changed |= starts_assuming || stops_being_exact;
            }
        }
    }

    fn depends_on(&self, from: RelationId, target: RelationId) -> bool {
        let mut reached = vec![from];
        let mut next = 0;
        while let Some(&relation) = reached.get(next) {
            next += 1;
            for step in self.procedure(relation).trials.iter().flat_map(|trial| &*trial.steps) {
                if let Step::Join { relation, .. } = step
                    && !reached.contains(relation)
                {
                    reached.push(*relation);
                }
            }
        }
        reached.contains(&target)
    }

    /// The premises that need a complete set of facts, and cannot have one.
    pub(super) fn check_strata(&self, errors: &mut Vec<RuleError>) {
        for rule in &self.rules {
            for (premise, steps) in rule.premises.iter().zip(rule.plan.premise_starts.windows(2)) {
                let steps = &rule.plan.steps[steps[0].step..steps[1].step];
                if !steps.iter().any(|step| matches!(step, Step::Absent { logical: true, .. } | Step::Fold(_))) {
                    continue;
                }
                let mut problem = None;
                each_step(steps, false, &mut |step, inside, needs_all| match (step, &rule.conclusion) {
                    _ if !needs_all || problem.is_some() => {}
                    (Step::Join { relation, .. }, Conclusion::Fact { relation: own, .. })
                        if self.depends_on(*relation, *own) =>
                    {
                        let (name, own) = (&self[*relation].name, &self[*own].name);
                        let message =
                            format!("not stratified: this needs all facts of `{name}`, which depend on `{own}`");
                        problem = Some(RuleError::at(&premise.place, message).also(&self[*relation].place));
                    }
                    _ if is_approximate(step, inside, self) => {
                        let error = RuleError::at(
                            &premise.place,
                            "this takes failure to mean false, where it may mean unknown",
                        );
                        problem =
                            Some(error.help(
                                "state the opposite as a premise, or use `unless` if the rule is true without it",
                            ));
                    }
                    _ => {}
                });
                errors.extend(problem.map(|error| *error));
            }
        }
    }
}
