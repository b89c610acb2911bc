//! Computes the expressions of rules.

use super::Frame;
use crate::engine::Analysis;
use crate::engine::builtins::{Arguments, Column, Tuples};
use crate::engine::int::{Int, Sign, Width};
use crate::engine::operator::Operator;
use crate::engine::prover::{Number, NumberId};
use crate::engine::rules::operators::Spelling;
use crate::engine::rules::plan::{Cell, Expr};
use crate::engine::terms::{Linear, Operands, Term};

/// A rule makes no term that is higher, so that walks over terms need little stack.
const MAX_HEIGHT: u16 = 200;

impl Analysis<'_, '_> {
    /// The value of `expr`. There is none if widths do not agree, or a function is not defined at its arguments.
    #[inline]
    pub(super) fn evaluate(&mut self, expr: &Expr, frame: &Frame) -> Option<Cell> {
        match expr {
            Expr::Register(register) => Some(frame[*register]),
            Expr::Cell(cell) => Some(*cell),
            _ => self.compute(expr, frame),
        }
    }

    fn operand(&mut self, expr: &Expr, frame: &Frame) -> Option<Term> {
        let term = Term(self.evaluate(expr, frame)?);
        if self.terms[term].height >= MAX_HEIGHT {
            self.watch_height();
            return None;
        }
        Some(term)
    }

    fn compute(&mut self, expr: &Expr, frame: &Frame) -> Option<Cell> {
        match expr {
            Expr::Register(_) | Expr::Cell(_) => self.evaluate(expr, frame),
            Expr::WidthOf(term) => self.evaluate(term, frame).map(|term| self.terms.width(Term(term)).into()),
            Expr::Literal(value, width) => {
                let width = self.evaluate(width, frame)? as Width;
                Some(self.constant(Int::new(*value as u128, width)).0)
            }
            Expr::Sum(constant, parts) => {
                let mut total: Option<Linear> = None;
                for (coefficient, part) in parts {
                    let part = self.operand(part, frame)?;
                    let width = self.terms.width(part);
                    let total = total.get_or_insert_with(|| Linear::zero(width));
                    (total.width == width).then(|| total.add(&self.terms, part, *coefficient as u128))?;
                }
                let mut total = total?;
                total.add_constant(*constant as u128);
                Some(self.sum(&total).0)
            }
            Expr::NumberSum(constant, parts) => {
                let mut total = Number::constant(*constant);
                for (coefficient, part) in parts {
                    let part = NumberId(self.evaluate(part, frame)?);
                    total.add(*coefficient, &self.numbers[part])?;
                }
                Some(self.numbers.intern(total).0)
            }
            Expr::Apply(spelling, arguments) => self.compute_operator(*spelling, arguments, frame).map(|term| term.0),
            Expr::Call(builtin, arguments) => {
                let (mut given, mut found) = (Arguments::default(), Tuples::new());
                for (cell, argument) in given.iter_mut().zip(arguments) {
                    *cell = self.evaluate(argument, frame)?;
                }
                (builtin.run)(self, &given, &mut found);
                found.first().map(|tuple| tuple[0])
            }
        }
    }

    fn compute_operator(&mut self, spelling: Spelling, mut arguments: &[Expr], frame: &Frame) -> Option<Term> {
        let mut sign = Sign::Unsigned;
        if let Spelling::Signed(_) = spelling {
            sign = Sign::from_cell(self.evaluate(arguments.split_off_first()?, frame)?);
        }
        let operator = spelling.operator(sign);
        if let (Operator::Extend(_) | Operator::Trunc, [operand, width]) = (operator, arguments) {
            let (operand, width) = (self.operand(operand, frame)?, self.evaluate(width, frame)? as Width);
            return match operator {
                Operator::Extend(sign) if width >= self.terms.width(operand) => Some(self.resize(sign, operand, width)),
                Operator::Trunc if width <= self.terms.width(operand) => Some(self.resize(sign, operand, width)),
                _ => None,
            };
        }
        let mut operands = Operands::new();
        for argument in arguments {
            operands.push(self.operand(argument, frame)?);
        }
        self.apply(operator, &operands)
    }
}
