//! Finds in a trace what a fact rests on, and what was tried for a question that has none.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fact, Failure, Question, Support, Trace};
use crate::engine::rules::{Conclusion, RuleId, RuleSet};

/// A trace, indexed by question.
pub struct Provenance<'r> {
    /// The trace.
    pub trace: Trace,
    rules: &'r RuleSet,
    derivations: FxHashMap<Question, Vec<usize>>,
    failures: FxHashMap<Question, Vec<usize>>,
}

impl<'r> Provenance<'r> {
    /// Indexes a trace that was made with `rules`.
    pub fn new(rules: &'r RuleSet, trace: Trace) -> Self {
        let mut this = Provenance { trace, rules, derivations: FxHashMap::default(), failures: FxHashMap::default() };
        for (index, derivation) in this.trace.derivations.iter().enumerate() {
            this.derivations.entry(this.question(&derivation.fact)).or_default().push(index);
        }
        for (index, failure) in this.trace.failures.iter().enumerate().filter(|(_, failure)| !failure.assuming) {
            if let Conclusion::Fact { relation, .. } = rules[failure.rule].conclusion {
                this.failures.entry(Question { relation, given: failure.given.clone() }).or_default().push(index);
            }
        }
        this
    }

    /// The question that `fact` answers.
    pub fn question(&self, fact: &Fact) -> Question {
        Question { relation: fact.relation, given: fact.columns[..self.rules[fact.relation].given].to_vec() }
    }

    /// The derivations that answer `question`, as indexes into the trace.
    pub fn answers_to(&self, question: &Question) -> &[usize] {
        self.derivations.get(question).map_or(&[], Vec::as_slice)
    }

    /// The first derivation of `fact`, or, if it is a minimum or a maximum of several, one of each of those.
    pub fn sources(&self, fact: &Fact) -> Vec<usize> {
        let fact_of = |index: usize| &self.trace.derivations[index].fact;
        let (candidates, mut seen) = (self.answers_to(&self.question(fact)).iter().copied(), FxHashSet::default());
        let rests_on_no_more = |index| fact_of(index).assumptions.iter().all(|test| fact.assumptions.contains(test));
        match candidates.clone().find(|&index| fact_of(index) == fact) {
            Some(first) => vec![first],
            None => candidates.filter(|&index| rests_on_no_more(index) && seen.insert(fact_of(index))).collect(),
        }
    }

    /// The attempts at `question` that failed, of those that were allowed no assumptions.
    pub fn failures(&self, question: &Question) -> impl Iterator<Item = &Failure> {
        self.failures.get(question).into_iter().flatten().map(|&index| &self.trace.failures[index])
    }

    /// The rewrites that went into the result of the one at this index.
    pub fn inside_rewrite(&self, index: usize) -> &[Support] {
        &self.trace.inside_rewrites[index]
    }

    /// Every rule and rewrite that `facts` rest on. A fact that the prover looked at counts, needed or not.
    pub fn rules_behind<'f>(&self, facts: impl IntoIterator<Item = &'f Fact>) -> BTreeSet<RuleId> {
        let roots: Vec<_> = facts.into_iter().cloned().map(Support::Fact).collect();
        let (mut pending, mut rules) = (Vec::from_iter(&roots), BTreeSet::new());
        let (mut facts, mut lowerings, mut rewrites) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        while let Some(support) = pending.pop() {
            match *support {
                Support::Fact(ref fact) | Support::Consulted(ref fact) if facts.insert(fact) => {
                    for derivation in self.sources(fact).into_iter().map(|index| &self.trace.derivations[index]) {
                        rules.insert(derivation.rule);
                        pending.extend(&derivation.supports);
                    }
                }
                Support::Lowered(index) if lowerings.insert(index) => {
                    pending.extend(&self.trace.lowerings[index].supports);
                }
                Support::Rewritten(index) if rewrites.insert(index) => {
                    rules.insert(self.trace.rewrites[index].rule);
                    pending.extend(self.inside_rewrite(index));
                }
                _ => {}
            }
        }
        rules
    }
}
