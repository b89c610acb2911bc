//! Tells a debugger how to compute a removed value from a counter that remains.

use super::needs::Affine;
use super::rewrite::Made;
use crate::engine::Term;
use crate::engine::int::Int;
use crate::engine::ir::Loop;
use crate::engine::terms::Head;
use crate::engine::transform::editor::Editor;
use crate::engine::transform::edits::{Description, Operand};

/// An invariant of more summands is not described.
const MAX_SUMMANDS: usize = 4;

fn small(number: Int) -> Option<i64> {
    number.signed().try_into().ok()
}

impl Editor<'_, '_> {
    /// Gives each value all its descriptions, since it is not yet known which of their operands remain.
    pub(super) fn describe(&mut self, id: Loop, affine: &Affine, counters: &[Made]) {
        for (&value, &term) in affine {
            let mut all = Vec::new();
            for &counter in counters {
                all.extend(self.by_factor(id, term, counter));
                all.extend(self.by_rounds(id, term, counter));
            }
            all.sort_by_key(|it| it.summands.len() + usize::from(it.base.is_some()));
            self.edits.described.insert(value, all);
        }
    }

    fn by_factor(&mut self, id: Loop, term: Term, counter: Made) -> Option<Description> {
        let (factor, rest) = self.as_multiple(id, term, counter.candidate.term)?;
        self.with_invariant(id, Description { scale: small(factor)?, ..Description::of(counter.phi) }, rest)
    }

    /// The distance of the counter from its start, over its step, is the number of the round.
    fn by_rounds(&mut self, id: Loop, term: Term, counter: Made) -> Option<Description> {
        let (start, step) = self.analysis.start_and_step(id, term)?;
        let [scale, divisor] = [step, counter.candidate.step].map(|it| small(self.analysis.as_constant(it)?));
        // A debugger computes in 64 bits, so only the low bits of a narrower distance are right.
        let width = self.analysis.width(counter.candidate.term);
        (width == 64 || (width >= self.analysis.width(term) && divisor?.unsigned_abs() == 1)).then_some(())?;
        let rounds = Description { base: Some(counter.start), divisor: divisor?, ..Description::of(counter.phi) };
        self.with_invariant(id, Description { scale: scale?, ..rounds }, start)
    }

    /// Adds an invariant whose summands are values from before the loop.
    fn with_invariant(&self, id: Loop, description: Description, invariant: Term) -> Option<Description> {
        let (form, before) = (self.analysis.terms.linear(invariant), self.before_loop(id)?);
        let summand = |&(atom, coefficient): &(Term, u128)| {
            let value = match self.analysis.terms.head(atom) {
                Head::Leaf(value) => Some(value).filter(|&value| self.is_available(value, before))?,
                _ => *self.by_term.get(&atom)?.iter().find(|&&value| self.is_available(value, before))?,
            };
            Some((Operand::Old(value), small(Int::new(coefficient, form.width))?))
        };
        (form.parts.len() <= MAX_SUMMANDS).then_some(())?;
        let summands = form.parts.iter().map(summand).collect::<Option<_>>()?;
        Some(Description { summands, offset: small(Int::new(form.constant, form.width))?, ..description })
    }
}
