//! Turns a floating-point counter into an integer, where every value that it takes is a whole number.

use super::editor::Editor;
use super::edits::{Operand, Operation, Place};
use crate::engine::builtins::Column;
use crate::engine::int::{Int, Sign, Width};
use crate::engine::ir::{Binary, Block, Flags, Loop, Value};

impl Editor<'_, '_> {
    pub(super) fn make_counters_whole(&mut self) {
        for id in self.flow.loops() {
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
