//! The values of formulas in a run.

use super::{Datum, State};
use crate::engine::answer::NoWrap;
use crate::engine::formula::{Formula, FormulaNode, Formulas, Shape};
use crate::engine::int::{Int, Sign, mask};
use crate::engine::ir::Loop;
use crate::engine::operator::{Operator, binomial};

/// Evaluates formulas as DAGs. A formula is poison where code made from it would be, or would divide by zero.
pub struct Evaluator<'f> {
    formulas: &'f Formulas,
    /// The value of each node, and the number of the evaluation that it belongs to.
    values: Vec<(u64, Datum)>,
    number: u64,
    /// The nodes that wait for a value, and the operands of the one that is getting it.
    pending: Vec<Formula>,
    operands: Vec<Datum>,
    /// A round in which the recurrences of a loop are taken, in place of the present one.
    pub pretended_round: Option<(Loop, u64)>,
    /// Whether a division by zero has the value that it has in a term, and is not poison.
    pub is_total: bool,
    /// The nodes evaluated so far.
    pub work: u64,
}

impl<'f> Evaluator<'f> {
    /// An evaluator for any of `formulas`.
    pub fn new(formulas: &'f Formulas) -> Self {
        let values = vec![(0, Datum::Unknown); formulas.iter().len()];
        Evaluator {
            formulas,
            values,
            number: 0,
            pending: Vec::new(),
            operands: Vec::new(),
            pretended_round: None,
            is_total: false,
            work: 0,
        }
    }

    /// The value of `formula` at this moment of a run.
    pub fn evaluate(&mut self, state: &State, formula: Formula) -> Datum {
        let formulas = self.formulas;
        self.number += 1;
        self.pending.push(formula);
        while let Some(&next) = self.pending.last() {
            let (node, before) = (&formulas[next], self.pending.len());
            self.operands.clear();
            for &operand in &node.operands {
                match self.values[operand.index()] {
                    (number, datum) if number == self.number => self.operands.push(datum),
                    _ => self.pending.push(operand),
                }
            }
            if self.pending.len() == before {
                self.values[next.index()] = (self.number, self.apply(state, node));
                self.pending.pop();
                self.work += 1;
            }
        }
        self.values[formula.index()].1
    }

    /// The value of `node`, from those of its operands.
    #[inline]
    fn apply(&self, state: &State, node: &FormulaNode) -> Datum {
        let (operands, pretended) = (&self.operands[..], self.pretended_round);
        let width = node.width;
        let as_bits = |datum: Datum| datum.int().map_or(datum, Datum::Bits);
        match node.shape {
            Shape::Constant(int) => Datum::Bits(int),
            Shape::Value(value) => as_bits(state.datum(value)),
            Shape::First(value, l) => as_bits(state.first(value, l)),
            Shape::VScale => Datum::Bits(Int::new(state.vscale().into(), width)),
            Shape::Recurrence(l) => {
                match pretended.filter(|round| round.0 == l).map(|round| round.1).or(state.round(l)).map(u128::from) {
                    None => Datum::Unknown,
                    // Like a phi, a recurrence is not poisoned by a step that it has not taken yet.
                    Some(round) => {
                        Datum::strictly(&operands[..operands.len().min(round as usize + 1)], |coefficients| {
                            let choose = |k| {
                                [1, round]
                                    .get(k as usize)
                                    .copied()
                                    .unwrap_or_else(|| binomial(round, k, width).unsigned())
                            };
                            let terms = coefficients
                                .iter()
                                .zip(0..)
                                .map(|(coefficient, k)| coefficient.unsigned().wrapping_mul(choose(k)));
                            Datum::Bits(Int::new(terms.fold(0, u128::wrapping_add), width))
                        })
                    }
                }
            }
            Shape::Apply(Operator::Select) => operands[0].select(operands[1], operands[2]),
            Shape::Apply(Operator::MinSeq)
                if let Some(&decisive) = operands.iter().find(|it| it.int().is_none_or(Int::is_zero)) =>
            {
                decisive
            }
            Shape::Apply(operator) => Datum::strictly(operands, |ints| match operator {
                Operator::Div(_) | Operator::Rem(_) if ints[1].is_zero() && !self.is_total => Datum::Poison,
                _ => Datum::Bits(operator.apply(width, ints)),
            }),
        }
    }
}

/// The ways in which `{start,+,step}` has not wrapped by `round`.
pub fn no_wrap(start: Int, step: Int, round: u64) -> NoWrap {
    let width = start.width();
    let within = |stride: u128, room: u128| stride.checked_mul(round.into()).is_some_and(|distance| distance <= room);
    let edge = if step.signed() < 0 { Int::smallest(Sign::Signed, width) } else { Int::largest(Sign::Signed, width) };
    NoWrap {
        unsigned: within(step.unsigned(), mask(width) - start.unsigned()),
        signed: within(step.signed().unsigned_abs(), edge.signed().abs_diff(start.signed())),
        itself: within(step.signed().unsigned_abs(), mask(width)),
    }
}
