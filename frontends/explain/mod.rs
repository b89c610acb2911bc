//! Why a loop has its counts, or has none.
//!
//! An [`Explainer`] analyses one function again with tracing on, and reads trees of [`Step`]s from the trace.

mod graph;
mod obstacle;
mod phrases;
mod proof;
mod tree;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use self::phrases::Phrases;
pub use self::tree::{Explanation, Step, StepKind};
use crate::batch::Subject;
use crate::engine::Analysis;
use crate::engine::answer::{Answers, Detail};
use crate::engine::builtins::Datum;
use crate::engine::ir::{Loop, Value};
use crate::engine::rules::{RelationId, RuleId, RuleSet};
use crate::engine::trace::{Fact, Provenance, Question};
use crate::symbol::Symbol;

/// The traced analysis of one function.
pub struct Explainer<'s, 'a> {
    /// Whether to show the steps that only hand a result on, and every built-in premise.
    pub unfolded: bool,
    answers: Answers,
    provenance: Provenance<'s>,
    /// The first answer to each question about a loop that rests on no assumption.
    loop_facts: FxHashMap<(Loop, RelationId), Fact>,
    phrases: Phrases<'s, 'a>,
}

/// Builds the trees for one loop, in which each thing is shown once.
struct Builder<'b, 's, 'a> {
    rules: &'s RuleSet,
    provenance: &'b Provenance<'s>,
    phrases: &'b mut Phrases<'s, 'a>,
    unfolded: bool,
    shown: FxHashSet<Shown>,
    /// How near the best attempt at each question came.
    nearness: FxHashMap<Question, f64>,
}

#[derive(PartialEq, Eq, Hash)]
enum Shown {
    Derivation(usize),
    Lowering(usize),
    Rewrite(usize),
    Line(Value),
    Premise(String),
    Question(Question),
}

impl<'s, 'a> Explainer<'s, 'a> {
    /// Analyses `subject`. The rules for what `detail` leaves out do not run.
    pub fn new(rules: &'s RuleSet, subject: &'s Subject<'s, 'a>, detail: Detail) -> Self {
        let mut analysis = Analysis::new(rules, subject.function, subject.flow, &[]);
        analysis.start_trace();
        let answers = analysis.answers(detail);
        let provenance = Provenance::new(rules, analysis.take_trace());
        let mut loop_facts = FxHashMap::default();
        for fact in provenance.trace.answers.iter().filter(|fact| fact.assumptions.is_empty()) {
            if let Some(&Datum::Loop(l)) = fact.columns.first() {
                loop_facts.entry((l, fact.relation)).or_insert_with(|| fact.clone());
            }
        }
        Explainer {
            unfolded: false,
            answers,
            provenance,
            loop_facts,
            phrases: Phrases { analysis, subject, about: None },
        }
    }

    /// The answers, which are those of an analysis without a trace.
    pub fn answers(&self) -> &Answers {
        &self.answers
    }

    /// All that the rules did.
    pub fn provenance(&self) -> &Provenance<'s> {
        &self.provenance
    }

    fn builder(&mut self, about: Loop) -> Builder<'_, 's, 'a> {
        self.phrases.about = Some(about);
        Builder {
            rules: self.phrases.analysis.rules(),
            provenance: &self.provenance,
            phrases: &mut self.phrases,
            unfolded: self.unfolded,
            shown: FxHashSet::default(),
            nearness: FxHashMap::default(),
        }
    }

    /// The facts that gave the exact count, the symbolic max and the constant max, where the rules gave them.
    fn count_facts(&self, l: Loop) -> [Option<Fact>; 3] {
        let (hooks, counts) = (&self.phrases.analysis.rules().hooks, &self.answers.loops[l.index()].counts);
        let is_constant = counts.exact.is_some_and(|exact| self.answers.formulas.constant(exact).is_some());
        let used = [
            hooks.exact_count.filter(|_| counts.exact.is_some()),
            hooks.symbolic_max.filter(|_| counts.exact.is_none()),
            hooks.constant_max.filter(|_| !is_constant),
        ];
        used.map(|relation| self.loop_facts.get(&(l, relation?)).cloned())
    }

    /// The rules and rewrites that the three counts of a loop rest on.
    pub fn rules_behind(&self, l: Loop) -> BTreeSet<RuleId> {
        self.provenance.rules_behind(self.count_facts(l).iter().flatten())
    }

    /// The proof of each count of a loop, and for a missing exact count, the attempts that came nearest.
    pub fn explain(&mut self, l: Loop) -> Explanation {
        let (answer, [exact, symbolic, constant]) = (self.answers.loops[l.index()].clone(), self.count_facts(l));
        let mut builder = self.builder(l);
        let mut steps = Vec::new();
        if let Some(reason) = &answer.reason {
            let question =
                builder.rules.hooks.exact_count.map(|relation| Question { relation, given: vec![Datum::Loop(l)] });
            let attempts = question.and_then(|question| builder.obstacle(&question, 0));
            steps.push(Step::new(StepKind::Answer, format!("no exact count: {}", reason.text)).with(attempts));
        }
        let is_formula = |max| builder.phrases.analysis.formulas().constant(max).is_none();
        let symbolic = symbolic.filter(|_| constant.is_none() || answer.counts.symbolic_max.is_some_and(is_formula));
        let counts =
            [("exact count", answer.counts.exact, exact), ("symbolic max", answer.counts.symbolic_max, symbolic)];
        for (name, count, fact) in counts {
            if let Some((count, fact)) = count.zip(fact) {
                let text = format!("{name}: {}", builder.phrases.count(count));
                steps.push(Step::new(StepKind::Answer, text).with(builder.proof(&fact)));
            }
        }
        if let Some((max, fact)) = answer.counts.constant_max.zip(constant) {
            let is_proved =
                |number| builder.phrases.analysis.number(number).as_constant() == max.unsigned().try_into().ok();
            let proof = match fact.columns[..] {
                [_, Datum::Number(number)] if is_proved(number) => builder.proof(&fact),
                _ => vec![Step::new(StepKind::Premise, "the formula has no greater value".into())],
            };
            steps.push(Step::new(StepKind::Answer, format!("constant max: {}", max.unsigned())).with(proof));
        }
        Explanation { title: loop_title(self.phrases.subject, l), steps }
    }

    /// What became of one rule or rewrite in a loop.
    pub fn why_not(&mut self, l: Loop, rule: RuleId) -> Explanation {
        let steps = self.builder(l).fate(rule, l);
        Explanation { title: loop_title(self.phrases.subject, l), steps }
    }
}

/// The function of a loop, its header, and the file and line of that.
pub(crate) fn loop_title(subject: &Subject, l: Loop) -> String {
    let Subject { unit, function, flow, body, .. } = subject;
    let (header, line) = (function.source.block_name(flow.header(l)), unit.line(body.label_span(flow.header(l)).start));
    format!("{}, loop {header} ({}:{line})", Symbol::new(function.name).shown(), unit.name())
}
