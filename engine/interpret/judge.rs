//! Holds every answer for a function against runs of it.

use super::{Datum, Effort, End, Evaluator, Explorer, Leaving, Machine, Observer, State, no_wrap};
use crate::engine::answer::{Answers, Condition, Counts, Disposition, LoopAnswer, Predicated, ValueAnswer};
use crate::engine::formula::{Formula, Shape};
use crate::engine::int::Int;
use crate::engine::ir::{Block, Flow, Function, Groups, Loop, Value};

/// The formula nodes that may be evaluated for the values of one run, for each step that it may take.
const NODES_PER_STEP: u64 = 8;

/// One statement among the answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Claim {
    /// A count of a loop, or of one of its exiting blocks.
    Count(Loop, Option<Block>, CountKind),
    /// Something about an instruction.
    Value(Value, ValuePart),
}

/// A field of [`LoopAnswer`] or of [`Counts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum CountKind {
    Exact,
    ConstantMax,
    SymbolicMax,
    MaxOrZero,
    TripMultiple,
    PredicatedExact,
    PredicatedMax,
    Minimum,
    NeverEnds,
    TotalRounds,
}

/// A field of [`ValueAnswer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum ValuePart {
    Formula,
    NoWrap,
    Range,
    Exit,
    Disposition(Loop),
}

/// What went against a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observation {
    /// A visit took this many backedges and ended in this way.
    Visit(u64, Leaving),
    /// The header ran this many times in all.
    Rounds(u64),
    /// The instruction had this result, in this round of its innermost loop.
    Result(Int, Option<u64>),
    /// The formula names something that is not fixed when the loop is entered. It takes no run to see that.
    NotFixed,
}

/// A claim that is false.
#[derive(Clone, Debug)]
pub struct Breach {
    /// The claim.
    pub claim: Claim,
    /// What the claim gave in this run, where it gives a number.
    pub claimed: Option<Datum>,
    /// What happened.
    pub observed: Observation,
    /// The [choices](super::Run::choices) of the run.
    pub input: Vec<(Value, Datum)>,
}

/// The outcome of holding answers against runs.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// One breach for each claim that was broken.
    pub breaches: Vec<Breach>,
    /// The runs that were not discarded.
    pub runs: u64,
    /// For each loop, its visits in those runs.
    pub visits: Vec<u64>,
}

/// Runs `function` on many inputs and reports each of `answers` that a run breaks.
pub fn judge(function: &Function, flow: &Flow, answers: &Answers, effort: Effort) -> Verdict {
    let mut verdict = Verdict { visits: vec![0; flow.loops().len()], ..Verdict::default() };
    verdict.breaches.extend(unfixed_counts(function, flow, answers));
    let mut machine = Machine::new(function, flow, effort.steps_per_run);
    machine.watch_firsts(&answers.formulas);
    let predicated =
        answers.loops.iter().flat_map(|answer| [&answer.predicated_exact, &answer.predicated_max]).flatten();
    for condition in predicated.flat_map(|predicated| &predicated.conditions) {
        if let Condition::Unchanged(value, l) = *condition {
            machine.watch(value, l);
        }
    }

    let mut judge = Judge::new(function, flow, answers, NODES_PER_STEP * effort.steps_per_run);
    let mut explorer = Explorer::new(machine, effort);
    while let Some(run) = explorer.run(&mut judge) {
        if run.end != End::Discarded {
            verdict.runs += 1;
            judge.visited.iter().for_each(|l| verdict.visits[l.index()] += 1);
            for breach in judge.pending.drain(..) {
                if verdict.breaches.iter().all(|known| known.claim != breach.claim) {
                    verdict.breaches.push(Breach { input: run.choices.clone(), ..breach });
                }
            }
        }
        judge.restart();
    }
    verdict.breaches.sort_by_key(|breach| breach.claim);
    verdict
}

/// The counts that name something that their loop's entry does not fix.
fn unfixed_counts(function: &Function, flow: &Flow, answers: &Answers) -> Vec<Breach> {
    let mut met_for = vec![None; answers.formulas.iter().len()];
    let mut breaches = Vec::new();
    for LoopAnswer { id, counts, exits, minimum, .. } in &answers.loops {
        let header = flow.header(*id);
        let of_exits = exits.iter().map(|exit| (Some(exit.block), &exit.counts));
        let formulas = [(None, counts)].into_iter().chain(of_exits).flat_map(|(exit, counts)| {
            [(exit, CountKind::Exact, counts.exact), (exit, CountKind::SymbolicMax, counts.symbolic_max)]
        });
        for (exit, kind, formula) in formulas.chain([(None, CountKind::Minimum, *minimum)]) {
            let mut pending = Vec::from_iter(formula);
            while let Some(next) = pending.pop() {
                let source = match answers.formulas[next].shape {
                    _ if met_for[next.index()].replace(*id) == Some(*id) => continue,
                    Shape::Value(value) => function.block_of(value),
                    Shape::First(_, l) if l == *id => None,
                    Shape::First(_, l) | Shape::Recurrence(l) => Some(flow.header(l)),
                    _ => None,
                };
                if source.is_some_and(|source| source == header || !flow.dominates(source, header)) {
                    let claim = Claim::Count(*id, exit, kind);
                    breaches.push(Breach { claim, claimed: None, observed: Observation::NotFixed, input: Vec::new() });
                    break;
                }
                pending.extend(&answers.formulas[next].operands);
            }
        }
    }
    breaches
}

/// Watches one run at a time.
struct Judge<'j, 'a> {
    function: &'j Function<'a>,
    flow: &'j Flow,
    answers: &'j Answers,
    evaluator: Evaluator<'j>,
    work_per_run: u64,
    /// For each value, its answer and where its entries in `earlier` start.
    values: Vec<Option<(&'j ValueAnswer, usize)>>,
    /// For each disposition, the visit and the round in which its value was last seen, and that value.
    earlier: Vec<Option<(u64, Option<u64>, Int)>>,
    /// For each loop, the values that have an exit value.
    exit_values: Groups<(Value, Formula)>,
    /// For each outermost loop, the loops in it that have a total.
    totals: Groups<(Loop, Formula)>,
    /// The breaches of this run, which count only if it is kept.
    pending: Vec<Breach>,
    visited: Vec<Loop>,
}

impl<'j, 'a> Judge<'j, 'a> {
    fn new(function: &'j Function<'a>, flow: &'j Flow, answers: &'j Answers, work_per_run: u64) -> Self {
        let (mut values, mut dispositions) = (vec![None; function.value_count()], 0);
        for answer in &answers.values {
            values[answer.value.index()] = Some((answer, dispositions));
            dispositions += answer.dispositions.len();
        }
        let exit_values = answers.values.iter().filter_map(|answer| {
            Some((flow.loop_of(function.block_of(answer.value)?)?.0, (answer.value, answer.exit?)))
        });
        let totals = answers.loops.iter().filter_map(|answer| {
            let total = answer.total_rounds?;
            Some((flow.loops_around(flow.header(answer.id)).last()?.0, (answer.id, total)))
        });
        Judge {
            function,
            flow,
            answers,
            evaluator: Evaluator::new(&answers.formulas),
            work_per_run,
            values,
            earlier: vec![None; dispositions],
            exit_values: Groups::new(flow.loops().len(), &exit_values.collect::<Vec<_>>()),
            totals: Groups::new(flow.loops().len(), &totals.collect::<Vec<_>>()),
            pending: Vec::new(),
            visited: Vec::new(),
        }
    }

    fn restart(&mut self) {
        self.pending.clear();
        self.visited.clear();
        self.earlier.fill(None);
        self.evaluator.work = 0;
    }

    fn breach(&mut self, claim: Claim, claimed: Option<Datum>, observed: Observation) {
        if self.pending.len() < 32 && self.pending.iter().all(|known| known.claim != claim) {
            self.pending.push(Breach { claim, claimed, observed, input: Vec::new() });
        }
    }

    fn result(&self, state: &State, value: Value, result: Int) -> Observation {
        let innermost = self.function.block_of(value).and_then(|block| self.flow.loop_of(block));
        Observation::Result(result, innermost.and_then(|l| state.round(l)))
    }

    /// Holds a formula against the latest result of `value`, unless either is poison.
    fn check_formula(&mut self, state: &State, value: Value, part: ValuePart, formula: Formula) {
        let Some(result) = state.datum(value).int().filter(|_| self.evaluator.work < self.work_per_run) else { return };
        let claimed = self.evaluator.evaluate(state, formula);
        if claimed.int().is_some_and(|claimed| claimed != result) {
            self.breach(Claim::Value(value, part), Some(claimed), self.result(state, value, result));
        }
    }

    fn wraps(&mut self, state: &State, answer: &ValueAnswer) -> Option<bool> {
        let (node, claimed) = (&self.answers.formulas[answer.formula], answer.no_wrap);
        let (Shape::Recurrence(l), &[start, step]) = (node.shape, node.operands.as_slice()) else { return None };
        let mut evaluate = |formula| self.evaluator.evaluate(state, formula).int();
        let real = no_wrap(evaluate(start)?, evaluate(step)?, state.round(l)?);
        Some(
            (claimed.unsigned && !real.unsigned)
                || (claimed.signed && !real.signed)
                || (claimed.itself && !real.itself),
        )
    }

    /// Holds a bound against a visit. With `exact`, the visit must also reach it.
    fn check_bound(&mut self, claim: Claim, claimed: Datum, taken: u64, how: Leaving, exact: bool) {
        let broken = claimed.int().is_some_and(|bound| {
            how == Leaving::Endless || bound.unsigned() < taken.into() || (exact && bound.unsigned() > taken.into())
        });
        let must_be_defined = exact && matches!(claim, Claim::Count(_, None, CountKind::Exact));
        if broken || (must_be_defined && claimed == Datum::Poison) {
            self.breach(claim, Some(claimed), Observation::Visit(taken, how));
        }
    }

    fn check_counts(&mut self, state: &State, l: Loop, exit: Option<Block>, counts: &Counts, taken: u64, how: Leaving) {
        let leaves = matches!(how, Leaving::Exit(by) if exit.is_none_or(|exit| exit == by));
        let mut evaluate = |formula: Option<Formula>| formula.map(|formula| self.evaluator.evaluate(state, formula));
        let bounds = [
            (CountKind::Exact, evaluate(counts.exact)),
            (CountKind::ConstantMax, counts.constant_max.map(Datum::Bits)),
            (CountKind::SymbolicMax, evaluate(counts.symbolic_max)),
        ];
        for (kind, claimed) in bounds {
            let claimed = claimed.unwrap_or(Datum::Unknown);
            self.check_bound(Claim::Count(l, exit, kind), claimed, taken, how, leaves && kind == CountKind::Exact);
        }
    }

    /// The count, in a visit that meets its conditions.
    fn predicated(&mut self, state: &State, predicated: Option<&Predicated>) -> Datum {
        let mut holds = |condition: &Condition| match *condition {
            Condition::Holds(formula) => self.evaluator.evaluate(state, formula) == Datum::Bits(Int::truth(true)),
            Condition::Unchanged(value, l) => state.is_unchanged(value, l),
        };
        let met = predicated.filter(|predicated| predicated.conditions.iter().all(&mut holds));
        met.map_or(Datum::Unknown, |predicated| self.evaluator.evaluate(state, predicated.count))
    }

    /// The claims about visits that leave by an exit.
    fn check_exit(&mut self, state: &State, answer: &LoopAnswer, taken: u64, how: Leaving) {
        let l = answer.id;
        let minimum = answer.minimum.map(|formula| self.evaluator.evaluate(state, formula));
        let max = answer.counts.constant_max.filter(|_| answer.max_or_zero);
        let multiple = Datum::Bits(Int::new(answer.trip_multiple.into(), 64));
        let checks = [
            (CountKind::NeverEnds, None, answer.never_ends),
            (
                CountKind::Minimum,
                minimum,
                minimum.and_then(Datum::int).is_some_and(|least| least.unsigned() > taken.into()),
            ),
            (
                CountKind::MaxOrZero,
                max.map(Datum::Bits),
                taken != 0 && max.is_some_and(|max| max.unsigned() != taken.into()),
            ),
            (CountKind::TripMultiple, Some(multiple), !(taken + 1).is_multiple_of(answer.trip_multiple)),
        ];
        for (kind, claimed, _) in checks.into_iter().filter(|check| check.2) {
            self.breach(Claim::Count(l, None, kind), claimed, Observation::Visit(taken, how));
        }
        for index in 0..self.totals[l.index()].len() {
            let (inner, formula) = self.totals[l.index()][index];
            let (claimed, total) = (self.evaluator.evaluate(state, formula), state.total_rounds(inner));
            if claimed.int().is_some_and(|claimed| claimed.unsigned() != total.into()) {
                self.breach(
                    Claim::Count(inner, None, CountKind::TotalRounds),
                    Some(claimed),
                    Observation::Rounds(total),
                );
            }
        }
        for index in 0..self.exit_values[l.index()].len() {
            let (value, formula) = self.exit_values[l.index()][index];
            if state.ran_this_round(value, l) {
                self.check_formula(state, value, ValuePart::Exit, formula);
            }
        }
    }
}

impl Observer for Judge<'_, '_> {
    fn computed(&mut self, state: &State, value: Value) {
        let (Some(&Some((answer, start))), Some(result)) = (self.values.get(value.index()), state.datum(value).int())
        else {
            return;
        };
        self.check_formula(state, value, ValuePart::Formula, answer.formula);
        if !answer.range.contains(result) {
            self.breach(Claim::Value(value, ValuePart::Range), None, self.result(state, value, result));
        }
        if answer.no_wrap != Default::default()
            && self.evaluator.work < self.work_per_run
            && self.wraps(state, answer) == Some(true)
        {
            self.breach(Claim::Value(value, ValuePart::NoWrap), None, self.result(state, value, result));
        }
        for (index, &(l, disposition)) in answer.dispositions.iter().enumerate() {
            let (visit, round) = match disposition {
                Disposition::Invariant => (state.visits(l), None),
                Disposition::Computable => (state.visits(l), state.round(l)),
                Disposition::Variant => continue,
            };
            let earlier = self.earlier[start + index].replace((visit, round, result));
            if let Some((.., earlier)) =
                earlier.filter(|earlier| (earlier.0, earlier.1) == (visit, round) && earlier.2 != result)
            {
                let claim = Claim::Value(value, ValuePart::Disposition(l));
                self.breach(claim, Some(Datum::Bits(earlier)), self.result(state, value, result));
            }
        }
    }

    fn left(&mut self, state: &State, l: Loop, how: Leaving) {
        self.visited.push(l);
        let (Some(answer), Some(taken)) = (self.answers.loops.get(l.index()), state.round(l)) else { return };
        let leaves = matches!(how, Leaving::Exit(_));
        self.check_counts(state, l, None, &answer.counts, taken, how);
        for exit in &answer.exits {
            self.check_counts(state, l, Some(exit.block), &exit.counts, taken, how);
        }
        let claimed = self.predicated(state, answer.predicated_exact.as_ref());
        self.check_bound(Claim::Count(l, None, CountKind::PredicatedExact), claimed, taken, how, leaves);
        let claimed = self.predicated(state, answer.predicated_max.as_ref());
        self.check_bound(Claim::Count(l, None, CountKind::PredicatedMax), claimed, taken, how, false);
        if leaves {
            self.check_exit(state, answer, taken, how);
        }
    }

    fn wants_stop(&self) -> bool {
        !self.pending.is_empty()
    }
}
