//! The ways to compute each need, priced by the rules of the target.

use rustc_hash::FxHashSet;

use super::needs::Affine;
use super::{Candidate, Formula, Need, Problem, Source, ValueNeed, Ways};
use crate::engine::Term;
use crate::engine::int::Int;
use crate::engine::ir::{Block, Kind, Loop, Value};
use crate::engine::rules::RelationId;
use crate::engine::transform::editor::Editor;

impl Editor<'_, '_> {
    fn price(&mut self, relation: Option<RelationId>, given: &[i128]) -> Option<i128> {
        (self.patience > 0).then_some(())?;
        let key = (relation, std::array::from_fn(|at| given.get(at).copied().unwrap_or(0)));
        *self.questions.prices.borrow_mut().entry(key).or_insert_with(|| {
            let cells: Vec<_> = given.iter().map(|&it| self.analysis.whole_number(it).0).collect();
            self.ask_number(relation, &cells)
        })
    }

    /// The term, unless an instruction can hold it.
    pub(super) fn register_for(&mut self, term: Term) -> Option<Term> {
        let Some(number) = self.analysis.as_constant(term) else { return Some(term) };
        let number = self.analysis.whole_number(number.signed());
        (!self.holds(self.questions.immediate, &[number.0])).then_some(term)
    }

    pub(super) fn problem(
        &mut self,
        id: Loop,
        affine: &Affine,
        needs: &[Need],
        candidates: &[Candidate],
    ) -> Option<Problem> {
        let mut ways = Vec::new();
        for (index, need) in needs.iter().enumerate() {
            let link = self.link(needs, index);
            let on_candidates = candidates.iter().enumerate().map(|(at, &candidate)| match *need {
                Need::Test { exit, .. } => Vec::from_iter(self.test_formula(id, exit, at, candidate)),
                Need::Value(need) => self.value_formulas(id, need, at, candidate).unwrap_or_default(),
            });
            ways.push(Ways { link, on_candidates: on_candidates.collect() });
        }
        let plain_step = self.price(self.questions.step_cost, &[0, 0])?;
        let steps = candidates.iter().map(|candidate| (plain_step, self.register_for(candidate.step))).collect();
        let taken = self.other_registers(id, affine, needs);
        let counts = (taken..=taken + 2 * candidates.len() + needs.len()).map(|count| count as i128);
        let register_costs =
            counts.map(|count| self.price(self.questions.register_cost, &[count])).collect::<Option<_>>()?;
        Some(Problem { ways, steps, register_costs })
    }

    /// The integers and pointers that live throughout the loop, whatever its counters are.
    fn other_registers(&self, id: Loop, affine: &Affine, needs: &[Need]) -> usize {
        let is_test = |value| needs.iter().any(|need| matches!(*need, Need::Test { test, .. } if test == value));
        let mut live = FxHashSet::<Value>::default();
        for value in self.instructions(id).filter(|value| !affine.contains_key(value) && !is_test(*value)) {
            match self.function.kind(value) {
                Kind::Phi => live.extend(self.analysis.loop_headed_by(value).map(|_| value)),
                _ => live.extend(self.listing.mentions[value.index()].iter().filter(|&&used| !self.is_in(id, used))),
            }
        }
        live.into_iter().filter(|&value| self.function.definition(value).ty.width().is_some()).count()
    }

    /// One formula with the constant as an offset, and one with it in the base.
    fn value_formulas(&mut self, id: Loop, need: ValueNeed, at: usize, candidate: Candidate) -> Option<Vec<Formula>> {
        let ValueNeed { term, root, site, bytes, is_inside, .. } = need;
        let is_on_pointer = candidate.model.is_some();
        (!is_on_pointer || candidate.root == root).then_some(())?;
        let end = self.end_of_round(id)?;
        let counter = match self.runs_before(end, site.place) {
            true => self.analysis.plus_times(candidate.term, 1, candidate.step),
            false => candidate.term,
        };
        let (factor, rest) = self.as_multiple(id, term, counter).filter(|it| !is_on_pointer || it.0.unsigned() == 1)?;
        let needs_base = root.is_some() && !is_on_pointer;
        let (symbolic, constant) = self.split_constant(rest);
        let whole = (!constant.is_zero()).then(|| (rest, Int::new(0, constant.width())));
        let formula = |(base, offset): (Term, Int)| {
            let base =
                Some(base).filter(|&base| needs_base || self.analysis.as_constant(base).is_none_or(|it| !it.is_zero()));
            let cost = match bytes {
                _ if !is_inside => 0,
                Some(bytes) => {
                    let scale = if base.is_some() { factor.signed() } else { 0 };
                    self.price(self.questions.address_cost, &[bytes.into(), scale, offset.signed()])?
                }
                None => {
                    self.price(self.questions.sum_cost, &[factor.signed(), base.is_some().into(), offset.signed()])?
                }
            };
            let saving = match (bytes, self.analysis.as_constant(candidate.step)) {
                (Some(bytes), Some(step))
                    if base.is_none() && offset.is_zero() && self.runs_before(site.place, end) =>
                {
                    let with_access = self.price(self.questions.step_cost, &[bytes.into(), step.signed()])?;
                    self.price(self.questions.step_cost, &[0, 0])? - with_access
                }
                _ => 0,
            };
            Some(Formula {
                source: Source::Counter(at),
                factor,
                base,
                offset,
                cost,
                register: base.filter(|_| is_inside),
                saving,
            })
        };
        Some([(symbolic, constant)].into_iter().chain(whole).filter_map(formula).collect())
    }

    fn test_formula(&mut self, id: Loop, exit: Block, at: usize, candidate: Candidate) -> Option<Formula> {
        let rounds = self.ask(self.questions.rounds_to_limit, &[id.0, exit.0, candidate.step.0])?;
        let distance = self.distance(id, exit, candidate.step, rounds)?;
        let limit = self.analysis.plus_times(candidate.start, 1, distance);
        let is_zero = self.analysis.as_constant(limit).is_some_and(Int::is_zero) && candidate.model.is_none();
        let cost = self.price(self.questions.test_cost, &[(!is_zero).into()])?;
        let [offset, factor] = [0, 1].map(|bits| Int::new(bits, self.analysis.width(limit)));
        let register = self.register_for(limit);
        Some(Formula { source: Source::Counter(at), factor, base: Some(rounds), offset, cost, register, saving: 0 })
    }

    /// An address as the one before it plus an invariant that is not a constant. That one has been accessed, so it is
    /// not poison.
    fn link(&mut self, needs: &[Need], index: usize) -> Option<Formula> {
        let Need::Value(ValueNeed { value, term, root, site, bytes: Some(_), is_inside: true }) = needs[index] else {
            return None;
        };
        let (at, earlier) = needs[..index].iter().enumerate().rev().find_map(|(at, need)| match need {
            Need::Value(other) if other.bytes.is_some() && other.root == root => {
                self.runs_before(other.site.place, site.place).then_some((at, other.term))
            }
            _ => None,
        })?;
        let gap = self.analysis.plus_times(term, -1, earlier);
        (self.analysis.is_invariant(self.loop_of(value)?, gap) && self.analysis.as_constant(gap).is_none())
            .then_some(())?;
        let cost = self.price(self.questions.sum_cost, &[1, 1, 0])?;
        let [offset, factor] = [0, 1].map(|bits| Int::new(bits, self.analysis.width(gap)));
        Some(Formula {
            source: Source::Chain(at),
            factor,
            base: Some(gap),
            offset,
            cost,
            register: Some(gap),
            saving: 0,
        })
    }
}
