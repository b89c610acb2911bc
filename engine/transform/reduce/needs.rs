//! Finds what a loop needs of its counters, and which counters could supply that.

use super::{Candidate, Need, ValueNeed};
use crate::engine::Term;
use crate::engine::int::{Int, Sign};
use crate::engine::ir::{Binary, Block, Loop, Op, Type, Value};
use crate::engine::transform::editor::Editor;
use crate::engine::transform::edits::{Map, Place, Use};

/// Further counters are not considered, unless a need has no other.
const MAX_CANDIDATES: usize = 64;

/// The values of a loop that are affine in its round, with their terms.
pub(super) type Affine = Map<Value, Term>;

impl Editor<'_, '_> {
    /// The first of the ancestors of a pointer. An integer has none.
    pub(super) fn root(&self, value: Value) -> Option<Value> {
        matches!(self.function.definition(value).ty, Type::Pointer { .. }).then(|| self.ancestors(value).last())?
    }

    pub(super) fn affine_values(&mut self, id: Loop) -> Affine {
        let mut affine = Affine::default();
        for value in self.instructions(id) {
            if !self.is_traced(value) {
                continue;
            }
            let definition = self.function.definition(value);
            let is_arithmetic = match definition.op {
                Op::Binary(operation) => !matches!(operation, Binary::Div(_) | Binary::Rem(_)),
                Op::Extend(_) | Op::Trunc | Op::Offset(_) => true,
                _ => self.counter(value).is_some(),
            };
            if is_arithmetic
                && matches!(definition.ty, Type::Int(2..=64) | Type::Pointer { plain: true, index_width: ..=64, .. })
                && self.root(value).is_none_or(|root| !self.is_in(id, root))
                && let Some(term) = self.ask(self.questions.reducible_value, &[id.0, value.0])
                && self.analysis.as_recurrence(id, term).is_some()
            {
                affine.insert(value, term);
            }
        }
        affine
    }

    /// The needs, with those inside the loop first and in the order of their places.
    pub(super) fn needs(&mut self, id: Loop, affine: &Affine) -> Option<Vec<Need>> {
        self.before_loop(id).and(self.end_of_round(id))?;
        let mut tests = self.varying_exits(id);
        tests.retain(|&(exit, test)| self.is_foldable(id, affine, exit, test).is_some());
        let mut needs = Vec::new();
        for (&value, &term) in affine {
            for one in self.uses(value, |user| !affine.contains_key(&user) && tests.iter().all(|it| it.1 != user)) {
                let (Use::Operand { user, .. } | Use::Incoming { phi: user, .. }) = one;
                let definition = self.function.definition(user);
                let bytes = match (definition.op, definition.operands) {
                    (Op::Load(access), _) => access.bytes,
                    (Op::Store(access), &[stored, _]) if stored != value => access.bytes,
                    _ => None,
                };
                let (site, is_inside) = (self.site(id, one)?, self.is_in(id, user));
                let order = (!is_inside, self.flow.preorder(self.function.block_of(user)?), user);
                needs.push((
                    order,
                    Need::Value(ValueNeed { value, term, root: self.root(value), site, bytes, is_inside }),
                ));
            }
        }
        needs.sort_by_key(|need| need.0);
        let tests = tests.into_iter().map(|(exit, test)| Need::Test { exit, test });
        Some(needs.into_iter().map(|need| need.1).chain(tests).collect())
    }

    /// Whether the test could as well be made on a counter of its own.
    fn is_foldable(&mut self, id: Loop, affine: &Affine, exit: Block, test: Value) -> Option<()> {
        let definition = self.function.definition(test);
        (matches!(definition.op, Op::Compare(_)) && self.users(test).len() == 1).then_some(())?;
        let tested = *definition.operands.iter().find_map(|operand| affine.get(operand))?;
        let one = self.analysis.constant(Int::new(1, self.analysis.width(tested)));
        let rounds = self.ask(self.questions.rounds_to_limit, &[id.0, exit.0, one.0])?;
        let [_, budget, _] = self.facts(self.questions.setup_budgets, &[id.0]).pop()?;
        let (scope, mark) = (self.analysis.at_end_of(exit), self.edits.mark());
        let mut demand = self.demand(scope, test, self.number(budget)?);
        demand.may_weaken = true;
        let expanded = self.expand(&demand, rounds, self.before_loop(id)?);
        self.edits.roll_back(mark);
        expanded.map(drop)
    }

    /// A term without its constant summand, and that summand.
    pub(super) fn split_constant(&mut self, term: Term) -> (Term, Int) {
        let mut linear = self.analysis.terms.linear(term);
        let constant = Int::new(std::mem::take(&mut linear.constant), linear.width);
        (if constant.is_zero() { term } else { self.analysis.sum(&linear) }, constant)
    }

    fn candidate(&mut self, id: Loop, term: Term, model: Option<Value>) -> Option<Candidate> {
        let (found, root) = (self.analysis.as_recurrence(id, term)?, model.and_then(|model| self.root(model)));
        Some(Candidate { term, start: found.start, step: found.step, model, root })
    }

    pub(super) fn candidates(&mut self, id: Loop, needs: &[Need]) -> Vec<Candidate> {
        let (mut own, mut others, mut steps) = (Map::default(), Vec::new(), Vec::new());
        for need in needs {
            match *need {
                Need::Value(ValueNeed { value, term, root, bytes, is_inside, .. }) => {
                    let Some(candidate) = self.candidate(id, term, root.map(|_| value)) else { continue };
                    // Values that differ by a constant share the counter of the first.
                    let family = (self.split_constant(term).0, root);
                    let first = own.entry(family).or_insert(candidate).term;
                    let gap = self.analysis.plus_times(term, -1, first);
                    if first != term && is_inside && (bytes.is_none() || self.register_for(gap).is_some()) {
                        others.push(candidate);
                    }
                    steps.push(candidate.step);
                    steps.extend(self.index_steps(candidate.step, bytes));
                }
                Need::Test { test, .. } => {
                    let width = self.function.definition(self.function.definition(test).operands[0]).ty.width();
                    steps.extend(width.map(|width| self.analysis.constant(Int::new(u128::MAX, width))));
                }
            }
        }
        steps.sort_unstable();
        steps.dedup();
        let mut indexes = Vec::new();
        for step in steps {
            let zero = self.analysis.constant(Int::new(0, self.analysis.width(step)));
            let ends_at_zero = needs.iter().filter_map(|need| {
                let &Need::Test { exit, .. } = need else { return None };
                let rounds = self.ask(self.questions.rounds_to_limit, &[id.0, exit.0, step.0])?;
                let distance = self.distance(id, exit, step, rounds)?;
                Some(self.analysis.plus_times(zero, -1, distance))
            });
            for start in std::iter::once(zero).chain(ends_at_zero).collect::<Vec<_>>() {
                indexes.extend(self.analysis.recurrence(id, start, step).and_then(|it| self.candidate(id, it, None)));
            }
        }
        for counter in self.counters(id) {
            let root = self.root(counter.phi);
            if needs.iter().any(|need| matches!(need, Need::Value(need) if need.root == root)) {
                let model = root.map(|_| counter.phi);
                others.extend(self.term(counter.phi).and_then(|term| self.candidate(id, term, model)));
            }
        }
        let mut candidates: Vec<Candidate> = own.into_values().collect();
        let most = candidates.len() + MAX_CANDIDATES;
        for candidate in indexes.into_iter().chain(others) {
            let is_new = candidates
                .iter()
                .all(|known| known.term != candidate.term || known.model.is_some() != candidate.model.is_some());
            if is_new && candidates.len() < most && self.analysis.is_invariant(id, candidate.step) {
                candidates.push(candidate);
            }
        }
        candidates
    }

    /// The steps of the indexes that an addressing mode could scale to `step`.
    fn index_steps(&mut self, step: Term, bytes: Option<u64>) -> Vec<Term> {
        let (Some(step), Some(bytes)) = (self.analysis.as_constant(step), bytes) else { return Vec::new() };
        let bytes = self.analysis.whole_number(bytes.into());
        let scales = self.facts(self.questions.scale, &[bytes.0]);
        let scales: Vec<i128> = scales.iter().filter_map(|cells| self.number(cells[0])).collect();
        let dividing = scales.into_iter().filter(|&scale| scale > 1 && step.signed() % scale == 0);
        dividing.map(|scale| self.analysis.constant(Int::new((step.signed() / scale) as u128, step.width()))).collect()
    }

    /// Whether the test of `exit` comes after the new counters have made their step.
    pub(super) fn tests_after_step(&self, id: Loop, exit: Block) -> bool {
        let test = Place::Before(self.function.terminator(exit));
        self.end_of_round(id).is_some_and(|end| self.runs_before(end, test))
    }

    /// How far a counter with this step has gone when the exit fails in round number `rounds`.
    pub(super) fn distance(&mut self, id: Loop, exit: Block, step: Term, rounds: Term) -> Option<Term> {
        let factor = self.analysis.as_constant(step)?.read(Sign::Signed)?;
        let first = self.analysis.plus_times(step, if self.tests_after_step(id, exit) { 0 } else { -1 }, step);
        Some(self.analysis.plus_times(first, factor, rounds))
    }
}
