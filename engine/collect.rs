//! Asks the rules about every loop and value of a function, in a fixed order, and collects the answers.

use super::Analysis;
use super::answer::{
    Answers, Condition, Counts, Detail, Disposition, ExitAnswer, LoopAnswer, NoWrap, Predicated, Reason, ValueAnswer,
};
use super::builtins::ReasonId;
use super::formula::{Formula, Shape};
use super::int::{Int, Sign};
use super::ir::{Loop, Value};
use super::operator::Operator;
use super::rules::RelationId;
use super::rules::plan::Cell;
use super::terms::{Head, Term};

/// A value has its disposition in this many of the loops around it.
const MAX_DISPOSITIONS: usize = 16;

impl Analysis<'_, '_> {
    /// The answers for the whole function.
    pub fn answers(&mut self, detail: Detail) -> Answers {
        let answers = self.answers_without_formulas(detail);
        Answers { formulas: self.formulas.clone(), ..answers }
    }

    pub(crate) fn answers_without_formulas(&mut self, detail: Detail) -> Answers {
        // All counts come first, so that further questions cannot change them.
        let mut loops: Vec<_> = self.flow.loops().map(|id| self.loop_counts(id)).collect();
        if detail >= Detail::Loops {
            loops.iter_mut().for_each(|answer| self.add_details(answer));
        }
        let mut values = Vec::new();
        if detail >= Detail::Values {
            let (function, flow) = (self.function, self.flow);
            // In this order each operand has its term before its users, so no chain is too long to follow.
            let instructions = flow.order().iter().flat_map(|&block| function.instructions(block));
            values.extend(instructions.filter_map(|value| self.within_budget(None, |this| this.value_answer(value)).0));
            values.sort_unstable_by_key(|answer| answer.value);
        }
        let faults = self.stopped.iter().map(|stopped| stopped.1.clone()).collect();
        Answers { formulas: Default::default(), loops, values, faults }
    }

    fn loop_counts(&mut self, id: Loop) -> LoopAnswer {
        let hooks = &self.rules.hooks;
        let (_, sufficed) = self.within_budget(Some(id), |this| this.exact_count(id));
        let counts = self.counts(id, [hooks.exact_count, hooks.constant_max, hooks.symbolic_max], &[id.0]);
        LoopAnswer {
            reason: counts.exact.is_none().then(|| self.reason(id, sufficed)),
            counts,
            ..LoopAnswer::unknown(id)
        }
    }

    fn counts(&mut self, id: Loop, [exact, constant, symbolic]: [Option<RelationId>; 3], given: &[Cell]) -> Counts {
        let exact = self.count(id, exact, given);
        let is_constant = exact.is_some_and(|exact| self.terms.value(exact).is_some());
        let constant = if is_constant { None } else { self.natural(id, constant, given) };
        let symbolic = exact.or_else(|| self.count(id, symbolic, given));
        let constant_max = match symbolic.map(|count| self.terms.range(count).highest(Sign::Unsigned)) {
            Some(most) => {
                Some(Int::new(constant.map_or(most.unsigned(), |constant| constant.min(most.unsigned())), most.width()))
            }
            None => constant.map(|constant| Int::new(constant, if constant >> 64 == 0 { 64 } else { 128 })),
        };
        // A constant count above the max is that of a loop which never runs, or always ends in undefined behaviour.
        let constant_max = exact.and_then(|exact| self.terms.value(exact)).or(constant_max);
        let counts = Counts {
            exact: exact.map(|count| self.formula(count)),
            constant_max,
            symbolic_max: symbolic
                .map(|count| self.formula(count))
                .or_else(|| constant_max.map(|max| self.constant_formula(max))),
        };
        if cfg!(debug_assertions) {
            self.check_counts(id, &counts);
        }
        counts
    }

    /// Asserts what must hold between the answers, on the formulas and so apart from how terms keep track of it.
    fn check_counts(&self, id: Loop, counts: &Counts) {
        assert_eq!(
            counts.constant_max.is_some(),
            counts.symbolic_max.is_some(),
            "a max of one kind gives one of the other"
        );
        assert!(counts.exact.is_none_or(|exact| Some(exact) == counts.symbolic_max), "an exact count is its own max");
        let exact = counts.exact.and_then(|exact| self.formulas.constant(exact));
        assert!(exact.is_none_or(|exact| Some(exact) <= counts.constant_max), "an exact count is within its max");
        let (mut pending, mut seen) =
            (Vec::from_iter(counts.symbolic_max), rustc_hash::FxHashSet::<Formula>::default());
        while let Some(formula) = pending.pop() {
            let home = match self.formulas[formula].shape {
                Shape::Value(value) => self.function.block_of(value),
                Shape::First(_, own) if own == id => None,
                Shape::First(_, other) | Shape::Recurrence(other) => Some(self.flow.header(other)),
                _ => None,
            };
            let header = self.flow.header(id);
            assert!(
                home.is_none_or(|home| home != header && self.flow.dominates(home, header)),
                "a count names only what is fixed on entry"
            );
            pending.extend(self.formulas[formula].operands.iter().filter(|&&operand| seen.insert(operand)));
        }
    }

    fn reason(&mut self, id: Loop, budget_sufficed: bool) -> Reason {
        let built_in = |name: &str, text: &str| Reason { name: name.into(), text: text.into() };
        if !budget_sufficed {
            return built_in("budget-spent", "the analysis ran out of its budget of steps for this loop");
        }
        match self.within_budget(Some(id), |this| this.ask(this.rules.hooks.why_unknown, &[id.0])).0 {
            Some(ReasonId(index)) => self.rules.reasons()[index].clone(),
            None => built_in("no-rule", "no rule gives a count for this loop"),
        }
    }

    fn add_details(&mut self, answer: &mut LoopAnswer) {
        let (id, hooks) = (answer.id, &self.rules.hooks);
        for &block in self.flow.exiting(id) {
            let counts =
                self.counts(id, [hooks.exit_count, hooks.exit_constant_max, hooks.exit_symbolic_max], &[id.0, block.0]);
            answer.exits.push(ExitAnswer { block, counts });
        }
        let all_or_nothing = self.natural(id, hooks.max_or_zero, &[id.0]);
        answer.max_or_zero =
            all_or_nothing.is_some() && all_or_nothing == answer.counts.constant_max.map(Int::unsigned);
        let multiple = self.natural(id, hooks.trip_multiple, &[id.0]).filter(|&multiple| multiple > 0);
        answer.trip_multiple =
            multiple.map_or(1, |multiple| multiple.try_into().unwrap_or(1 << multiple.trailing_zeros().min(63)));
        answer.never_ends = answer.counts.exact.is_none() && self.is_fact(hooks.never_ends, &[id.0]);
        answer.minimum = self.count(id, hooks.min_count, &[id.0]).map(|count| self.formula(count));
        if let Some(outermost) =
            self.flow.parent(id).and_then(|outer| self.flow.loops_around(self.flow.header(outer)).last())
        {
            answer.total_rounds = self.count(outermost, hooks.total_rounds, &[id.0]).map(|total| self.formula(total));
        }
        if answer.counts.exact.is_none() {
            answer.predicated_exact = self.predicated(id, hooks.exact_count);
            if answer.predicated_exact.is_none() {
                answer.predicated_max = self.predicated(id, hooks.symbolic_max);
            }
        }
    }

    fn predicated(&mut self, id: Loop, hook: Option<RelationId>) -> Option<Predicated> {
        let row = *self.within_budget(Some(id), |this| this.facts(hook, &[id.0], true)).0.first()?;
        let count = Some(Term(row.cells[0])).filter(|&count| row.assumed != 0 && self.is_invariant(id, count))?;
        let conditions = self
            .assumptions
            .members(row.assumed)
            .to_vec()
            .into_iter()
            .map(|condition| self.run_time_test(id, condition));
        Some(Predicated { conditions: conditions.collect::<Option<_>>()?, count: self.formula(count) })
    }

    fn run_time_test(&mut self, id: Loop, condition: Term) -> Option<Condition> {
        if self.is_invariant(id, condition) {
            return Some(Condition::Holds(self.formula(condition)));
        }
        let operands = self.terms.operands(condition);
        let mut heads: Vec<_> = operands.iter().map(|&operand| self.terms.head(operand)).collect();
        heads.sort_unstable();
        match (self.terms.head(condition), &heads[..]) {
            (Head::Apply(Operator::Eq), &[Head::Leaf(value), Head::First(same, own)]) if value == same && own == id => {
                Some(Condition::Unchanged(value, id))
            }
            _ => None,
        }
    }

    fn value_answer(&mut self, value: Value) -> Option<ValueAnswer> {
        let (written, block) = (self.term(value)?, self.function.block_of(value)?);
        // Only what counts rounds or carries a loop's state repays a scope of its own and the prover's full effort.
        let is_state = self.terms.head(written) == Head::Leaf(value) && self.loop_headed_by(value).is_some();
        let repays_effort = self.terms.width(written) > 1 && (is_state || self.terms[written].counts_rounds());
        let scope = if repays_effort { self.where_computed(value) } else { self.in_block(block) };
        let term = if repays_effort { self.simplified(scope, written) } else { written };
        let mut range = self.range(scope, written);
        if repays_effort && (is_state || self.terms[term].recurs) {
            let exhaustive = self.adjusted(scope, |setting| setting.exhaustive = true);
            range = range.intersect(&self.range(exhaustive, term)).intersect(&self.tight_range(scope, term));
            // A start and a step that one condition chooses belong together.
            let step = self.loop_counted_by(term).and_then(|id| self.as_recurrence(id, term)).map(|found| found.step);
            if step.is_some_and(|step| self.terms.head(step) != Head::Constant) {
                range = self.range_by_cases(exhaustive, term).map_or(range, |by_cases| range.intersect(&by_cases));
            }
        }
        let mut no_wrap = NoWrap::default();
        if let Some(id) = self.loop_counted_by(term)
            && self.as_recurrence(id, term).is_some_and(|found| self.is_invariant(id, found.step))
        {
            [no_wrap.unsigned, no_wrap.signed] = Sign::BOTH.map(|sign| self.has_no_wrap(id, scope, sign, written));
            no_wrap.itself = no_wrap.unsigned
                || no_wrap.signed
                || self.is_fact(self.rules.hooks.no_self_wrap, &[id.0, scope.0, term.0]);
        }
        let exit = self.flow.loop_of(block).and_then(|id| self.exit_value(id, scope, term));
        let exit = exit.filter(|&exit| self.terms.width(exit) == self.terms.width(term)).map(|exit| self.formula(exit));
        let around = self.flow.loops_around(block).take(MAX_DISPOSITIONS);
        let dispositions = around.map(|id| (id, self.disposition(id, term))).collect();
        Some(ValueAnswer { value, formula: self.formula(term), no_wrap, range, exit, dispositions })
    }

    /// How `term` behaves from round to round of a loop.
    pub fn disposition(&self, id: Loop, term: Term) -> Disposition {
        if self.is_invariant(id, term) {
            return Disposition::Invariant;
        }
        if self.varies_only_by(id, term, false) { Disposition::Computable } else { Disposition::Variant }
    }
}
