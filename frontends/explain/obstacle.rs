//! Why a question has no answer: the rule that came nearest, and the premise that failed.

use super::{Builder, Shown, Step, StepKind};
use crate::engine::builtins::{self, Datum};
use crate::engine::ir::Loop;
use crate::engine::rules::{Conclusion, RuleId};
use crate::engine::trace::{Failure, Question};

/// A failure is followed down through this many relations.
const MAX_DEPTH: usize = 8;
/// This many of the questions of one premise are followed.
const MAX_UNMET: usize = 2;
/// This many uses and attempts of one rule are shown.
const MAX_ATTEMPTS: usize = 4;

impl Builder<'_, '_, '_> {
    /// The share of its premises that an attempt passed, with credit for how near the failed one came and for a
    /// conclusion that was written for goals of this form. None if the rule is not meant for the goal.
    fn nearness(&mut self, failure: &Failure) -> Option<f64> {
        let (rule, passed) = (&self.rules[failure.rule], failure.premise?);
        if matches!(
            rule.premises.get(passed).and_then(|premise| premise.call()),
            Some(("unless" | "not" | "distinct", _))
        ) {
            return Some(0.0);
        }
        let below = failure.unmet.first().map_or(0.0, |question| self.best_nearness(question));
        if below == 0.0 && !failure.unmet.is_empty() && passed == 0 {
            return Some(0.0);
        }
        let is_specific = match &rule.conclusion {
            Conclusion::Fact { relation, text } => {
                text.items[1..=self.rules[*relation].given].iter().any(|column| column.call().is_some())
            }
            Conclusion::Rewrite { .. } => true,
        };
        let share = (passed as f64 + 0.25 + 0.7 * below) / rule.premises.len().max(passed + 1) as f64;
        Some((share + f64::from(u8::from(is_specific))) / 2.0)
    }

    fn best_nearness(&mut self, question: &Question) -> f64 {
        if let Some(&known) = self.nearness.get(question) {
            return known;
        }
        // A question that leads back to itself gets no credit for that.
        self.nearness.insert(question.clone(), 0.0);
        let provenance = self.provenance;
        let best = provenance.failures(question).filter_map(|failure| self.nearness(failure)).fold(0.0, f64::max);
        self.nearness.insert(question.clone(), best);
        best
    }

    /// The attempts that the rules were meant for, nearest first.
    fn ranked<'f>(&mut self, failures: impl Iterator<Item = &'f Failure>) -> Vec<&'f Failure> {
        let mut scored: Vec<_> = failures.filter_map(|failure| Some((self.nearness(failure)?, failure))).collect();
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));
        scored.into_iter().map(|scored| scored.1).collect()
    }

    fn asked(&mut self, question: &Question) -> String {
        self.phrases.statement(&self.rules[question.relation].name, &question.given, &[])
    }

    /// The nearest attempt at `question`, unless that has been shown.
    pub(super) fn obstacle(&mut self, question: &Question, depth: usize) -> Option<Step> {
        if depth == MAX_DEPTH || !self.shown.insert(Shown::Question(question.clone())) {
            return None;
        }
        let provenance = self.provenance;
        let mut ranked = self.ranked(provenance.failures(question));
        // The later rules for a loop's count are last resorts, which say nothing of what stands in its way.
        if Some(question.relation) == self.rules.hooks.exact_count {
            ranked.sort_by_key(|failure| failure.rule);
        }
        let Some((nearest, others)) = ranked.split_first() else {
            return Some(Step::new(StepKind::Failure, format!("no rule is written for {}", self.asked(question))));
        };
        let mut step = self.failure(nearest, depth);
        let mut seen = vec![nearest.rule];
        for other in others {
            if !seen.contains(&other.rule) {
                seen.push(other.rule);
            }
        }
        if seen.len() > 1 && nearest.unmet.is_empty() {
            let names: Vec<_> = seen[1..].iter().map(|&rule| &*self.rules[rule].name).collect();
            step.children.push(Step::new(StepKind::Failure, format!("also tried: {}", names.join(", "))));
        }
        Some(step)
    }

    fn goal(&mut self, failure: &Failure) -> String {
        match self.rules[failure.rule].conclusion {
            Conclusion::Fact { relation, .. } => self.asked(&Question { relation, given: failure.given.clone() }),
            Conclusion::Rewrite { .. } => format!("rewrite of {}", self.phrases.datum(failure.given[0])),
        }
    }

    fn failure(&mut self, failure: &Failure, depth: usize) -> Step {
        let (rule, goal) = (&self.rules[failure.rule], self.goal(failure));
        let (pattern, result) = match &rule.conclusion {
            Conclusion::Fact { text, .. } => (text, text),
            Conclusion::Rewrite { from, to } => (from, to),
        };
        let (cause, text) = match failure.premise.map(|premise| rule.premises.get(premise)) {
            None => ("it is not of the form that the rule needs for", pattern),
            Some(None) => ("cannot compute", result),
            Some(Some(premise)) => ("fails at", premise),
        };
        let below: Vec<_> =
            failure.unmet.iter().filter_map(|question| self.obstacle(question, depth + 1)).take(MAX_UNMET).collect();
        if !below.is_empty() {
            let is_plain = text.call().is_some_and(|(name, _)| self.rules.relation_named(name).is_some());
            let cause = if is_plain || !self.unfolded { String::new() } else { format!(": {cause} {text}") };
            return Step::new(StepKind::Failure, format!("no {goal}{cause}")).by(&rule.name).with(below);
        }
        let mut notes = vec![format!("{cause} {text}")];
        let bindings = self.phrases.bindings(text, &rule.variables, &failure.bindings);
        notes.extend((!bindings.is_empty()).then(|| format!("where {}", bindings.join(", "))));
        let builtin = text.call().and_then(|(name, _)| builtins::named(name));
        notes.extend(
            builtin
                .and_then(|builtin| builtin.doc.split_inclusive(". ").next())
                .map(|doc| format!("not shown: {}", doc.trim_end())),
        );
        let notes = notes.into_iter().map(|note| Step::new(StepKind::Failure, note));
        let mut varying = self.leaves(&failure.given);
        varying.retain(|&value| self.is_in_loop(value));
        let lines: Vec<_> =
            varying.into_iter().take(MAX_ATTEMPTS).flat_map(|value| self.with_operands(value)).collect();
        Step::new(StepKind::Failure, format!("no {goal}")).by(&rule.name).with(notes).with(lines)
    }

    /// Whether columns name the loop, or something in it. Those that name no place may be about any loop.
    fn concerns(&self, columns: &[Datum], l: Loop) -> bool {
        let flow = self.phrases.subject.flow;
        let place = columns.iter().find_map(|datum| match *datum {
            Datum::Loop(other) => Some(other == l),
            Datum::Block(block) => Some(flow.contains(l, block)),
            Datum::Value(value) => Some(self.is_in_loop(value)),
            _ => None,
        });
        place.unwrap_or(true)
    }

    /// Where a rule applied, or else how it failed, or else why it was never tried.
    pub(super) fn fate(&mut self, id: RuleId, l: Loop) -> Vec<Step> {
        let (rule, trace) = (&self.rules[id], &self.provenance.trace);
        let verdict = |text: &str, steps: Vec<Step>| {
            vec![Step::new(StepKind::Answer, format!("{} {text}", rule.name)).with(steps)]
        };
        let derived = |&index: &usize| {
            trace.derivations[index].rule == id && self.concerns(&trace.derivations[index].fact.columns, l)
        };
        let derived: Vec<_> = (0..trace.derivations.len()).filter(derived).take(MAX_ATTEMPTS).collect();
        let rewritten = (0..trace.rewrites.len()).filter(|&index| trace.rewrites[index].rule == id).take(MAX_ATTEMPTS);
        let mut uses: Vec<_> = rewritten.map(|index| self.rewrite(index)).collect();
        uses.extend(derived.into_iter().map(|index| self.derivation(index)));
        if !uses.is_empty() {
            return verdict("did apply", uses);
        }

        let tried = |failure: &&Failure| failure.rule == id && self.concerns(&failure.given, l);
        let tried: Vec<_> = trace.failures.iter().filter(tried).collect();
        let ranked = self.ranked(tried.iter().copied());
        let mut attempts = Vec::new();
        for failure in if ranked.is_empty() { tried } else { ranked } {
            let goal = Shown::Premise(self.goal(failure));
            if attempts.len() < MAX_ATTEMPTS && self.shown.insert(goal) {
                attempts.push(self.failure(failure, 0));
            }
        }
        if !attempts.is_empty() {
            return verdict("did not apply", attempts);
        }

        let relation = match &rule.conclusion {
            Conclusion::Fact { relation, .. } => *relation,
            Conclusion::Rewrite { from, .. } => {
                return verdict(
                    &format!("was not tried: no term like {from} was made, or another rewrite came first"),
                    Vec::new(),
                );
            }
        };
        let answered = trace
            .derivations
            .iter()
            .find(|other| other.fact.relation == relation && self.concerns(&other.fact.columns, l));
        let name = &self.rules[relation].name;
        let cause = match answered {
            _ if rule.assumes => "it assumes something, so it runs only for a loop that has no count without".into(),
            Some(other) => format!("{} answered `{name}` first", self.rules[other.rule].name),
            None => format!("nothing asked about `{name}`"),
        };
        verdict(&format!("was not tried: {cause}"), Vec::new())
    }
}
