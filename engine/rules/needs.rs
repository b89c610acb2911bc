//! What a rule needs of the shapes of its subject, read off its steps. It is not even tried on one that lacks them.

use super::operators::Spelling;
use super::plan::{Register, Step, View, outermost};
use super::{Filter, Relation, Type};
use crate::engine::terms::{Head, Shapes, shapes};

/// What a rewrite needs of a node. A set of shapes is met if it has a member in common with those of a term.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    /// For the first three operands. Where their order is free, any operand may meet each.
    pub(crate) operands: [Shapes; 3],
    /// For the subterms at any depth.
    pub(crate) inside: Shapes,
}

/// Each register of which `steps` need a shape whatever else happens, with those shapes.
fn demands(steps: &[Step]) -> impl Iterator<Item = (Register, Shapes)> {
    let later = outermost(steps).skip(1).map(|(step, _)| Some(step)).chain([None]);
    outermost(steps).zip(later).filter_map(|((step, _), next)| match *step {
        Step::Unpack { subject, view: View::Operator(_) | View::Recurrence { .. }, shapes, .. }
        | Step::HasShape { subject, shapes } => Some((subject, shapes)),
        Step::Unpack { subject, .. } => Some((subject, Head::Sum.shape())),
        Step::IsLiteral { subject, .. } => Some((subject, Head::Constant.shape())),
        Step::Call { base, .. }
            if matches!(next, Some(&Step::IsCell { subject, cell: 1 }) if subject == base.out)
                && base.builtin.name == "width" =>
        {
            Some((base.given[0], shapes::CONDITION))
        }
        _ => step.as_base().map(|base| (base.given[0], base.builtin.shapes)).filter(|found| found.1 != 0),
    })
}

/// The first given column of which a derivation rule needs a shape, and those shapes.
pub(super) fn filter(relation: &Relation, steps: &[Step]) -> Option<(Filter, Shapes)> {
    demands(steps).find_map(|(column, shapes)| {
        let is_term = relation.columns[..relation.given].get(usize::from(column))?.1 == Type::Term;
        Some((if is_term { Filter::Term(column) } else { Filter::Value(column) }, shapes))
    })
}

impl Needs {
    /// Those of a rewrite whose subject is in the first register, and has one of the shapes of `roots`. The first
    /// of its steps match its pattern.
    pub(super) fn of(steps: &[Step], pattern_steps: usize, roots: Shapes) -> Needs {
        let mut needs = Needs { operands: [Shapes::MAX; 3], inside: Shapes::MAX };
        let mut atoms = 0;
        for step in &steps[..pattern_steps] {
            match *step {
                // A pattern for a product also matches a multiple, whose factors are not its operands.
                Step::Unpack { subject: 0, view: View::Operator(spelling), out, .. }
                    if roots & Head::Sum.shape() == 0 =>
                {
                    needs.of_operands(steps, spelling, out);
                }
                Step::Unpack { subject: 0, view: View::Summand { .. } | View::Atom { .. }, shapes, .. }
                    if atoms < 3 && shapes != Shapes::MAX =>
                {
                    needs.operands[atoms] = shapes;
                    atoms += 1;
                }
                // What is left of a sum or of a long operator has the shape of the whole.
                Step::Unpack { subject: 1.., view: View::Operator(_), shapes, .. }
                    if shapes & (roots | Head::Sum.shape()) == 0 && needs.inside == Shapes::MAX =>
                {
                    needs.inside = shapes;
                }
                _ => {}
            }
        }
        needs
    }

    /// Adds what is needed of the operands of an operator, whose arguments are in the registers from `first` on.
    fn of_operands(&mut self, steps: &[Step], spelling: Spelling, first: Register) {
        let first = first + Register::from(matches!(spelling, Spelling::Signed(_)));
        let registers = first..first + spelling.arity().0 as Register;
        let repeats = outermost(steps).filter_map(|(step, _)| match *step {
            Step::IsSame { subject, other } if registers.contains(&other) => Some((subject, shapes::REPEATED)),
            _ => None,
        });
        for (register, shapes) in demands(steps).chain(repeats).filter(|demand| registers.contains(&demand.0)) {
            // Each demand must be met, so any one will do.
            let needed = &mut self.operands[usize::from(register - first)];
            if *needed == Shapes::MAX {
                *needed = shapes;
            }
        }
    }
}
