//! Turns a floating-point counter into an integer, or the other way round, where both take the same values.

use super::editor::Editor;
use super::edits::{Operand, Operation, Place};
use crate::engine::builtins::Column;
use crate::engine::int::{Int, Sign, Width};
use crate::engine::ir::{Binary, Block, Flags, Loop, Op, Real, Value};

impl Editor<'_, '_> {
    pub(super) fn make_counters_whole(&mut self) {
        for id in self.loops() {
            for phi in self.function.phis(self.flow.header(id)) {
                if self.analysis.real_counter(id, phi).is_none() {
                    continue;
                }
                match self.attempt(|this| this.make_whole(id, phi)) {
                    Some(()) => self.did(id, Some(phi), "counts in integers"),
                    None => self.missed(id, Some(phi), "is not known to stay among the integers that its type holds"),
                }
            }
        }
    }

    pub(super) fn add_shadow_counters(&mut self) {
        for (id, value) in self.traced() {
            if matches!(self.function.definition(value).op, Op::Real(Real::FromInt(_)))
                && self.shadow(id, value).is_some()
            {
                self.did(id, Some(value), "has a floating-point counter of its own");
            }
        }
    }

    fn shadow(&mut self, id: Loop, value: Value) -> Option<()> {
        let [start, step, _] = self.facts(self.questions.shadow_counter, &[id.0, value.0]).pop()?;
        let real = |cell| Some(Operand::Real(self.number(cell)?.try_into().ok()?, self.function.definition(value).ty));
        let (start, step, end) = (real(start)?, real(step)?, self.end_of_round(id)?);
        let [shadow, _] = self.add_counter(id, start, |this, phi| this.add(end, Operation::RealAdd, &[phi, step]));
        self.replace(value, shadow)
    }

    fn make_whole(&mut self, id: Loop, phi: Value) -> Option<()> {
        let [exit, width, _] = self.facts(self.questions.whole_counter, &[id.0, phi.0]).pop()?;
        let counter = self.analysis.real_counter(id, phi)?;
        let test = self.analysis.real_test(Block(exit), phi, counter.next)?;
        let number = |whole: i128| Operand::Int(Int::new(whole as u128, Width::from_cell(width)));
        let [whole, next] = self.add_counter(id, number(counter.start), |this, whole| {
            this.add(Place::Before(counter.next), Operation::Binary(Binary::Add), &[whole, number(counter.step)])
        });
        let operands = [if test.is_of_next { next } else { whole }, number(test.limit)];
        let compared = self.add(Place::Before(test.value), Operation::Compare(test.predicate), &operands);
        self.replace(test.value, compared)?;
        [(phi, whole), (counter.next, next)].into_iter().try_for_each(|(real, integer)| {
            let (place, ty) = (self.place_of(real)?, self.function.definition(real).ty);
            let converted = self.add_flagged(place, Operation::FromInt(Sign::Signed), ty, Flags::empty(), &[integer]);
            self.replace(real, converted)
        })
    }
}
