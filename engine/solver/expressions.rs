//! Computes the expressions of rules.

use super::Frame;
use crate::engine::Analysis;
use crate::engine::builtins::{Arguments, Column, Run};
use crate::engine::int::{Int, Sign, Width};
use crate::engine::operator::Operator;
use crate::engine::prover::{Number, NumberId};
use crate::engine::rules::operators::Spelling;
use crate::engine::rules::plan::{Cell, Expr, REGISTERS};
use crate::engine::terms::{Linear, Operands, Term};

/// A rule makes no term that is higher, so that walks over terms need little stack.
const MAX_HEIGHT: u16 = 200;

impl Analysis<'_, '_> {
    /// The value of `expr`. There is none if widths do not agree, or a function is not defined at its arguments.
    #[inline(always)]
    fn evaluate(&mut self, expr: &Expr, frame: &Frame) -> Option<Cell> {
        match expr {
            Expr::Register(register) => Some(frame[*register]),
            _ => self.compute(expr, frame),
        }
    }

    #[inline]
    fn operand(&mut self, expr: &Expr, frame: &Frame) -> Option<Term> {
        let term = Term(self.evaluate(expr, frame)?);
        if self.terms[term].height >= MAX_HEIGHT {
            self.watch_height();
            return None;
        }
        Some(term)
    }

    pub(super) fn compute(&mut self, expr: &Expr, frame: &Frame) -> Option<Cell> {
        match expr {
            Expr::Register(register) => Some(frame[*register]),
            Expr::Cell(cell) => Some(*cell),
            Expr::WidthOf(term) => self.evaluate(term, frame).map(|term| self.terms.width(Term(term)).into()),
            Expr::Literal(value, width) => {
                let width = self.evaluate(width, frame)? as Width;
                Some(self.constant(Int::new(*value as u128, width)).0)
            }
            Expr::Sum(constant, parts) => self.compute_sum(*constant, parts, frame).map(|term| term.0),
            Expr::NumberSum(constant, parts) => self.compute_number(*constant, parts, frame).map(|number| number.0),
            Expr::Apply(spelling, arguments) => self.compute_operator(*spelling, arguments, frame).map(|term| term.0),
            Expr::Call(builtin, arguments) => {
                let Run::Function(function) = builtin.run else { unreachable!("a relation is no expression") };
                let mut cells = [0; REGISTERS];
                for (cell, argument) in cells.iter_mut().zip(arguments) {
                    *cell = self.evaluate(argument, frame)?;
                }
                function(self, Arguments { cells: &cells, registers: [0, 1, 2, 3] })
            }
        }
    }

    #[inline(never)]
    fn compute_sum(&mut self, constant: i128, parts: &[(i128, Expr)], frame: &Frame) -> Option<Term> {
        let mut total = Linear::zero(0);
        self.add_parts(&mut total, parts, frame)?;
        total.add_constant(constant as u128);
        Some(self.sum(&total))
    }

    /// The value of `sum`, if it is shorter than `whole` by so many summands.
    #[inline(never)]
    pub(super) fn compute_rest(&mut self, whole: Term, by: usize, sum: &Expr, frame: &Frame) -> Option<Term> {
        let Expr::Sum(0, parts) = sum else { unreachable!("the rest of a sum has no constant of its own") };
        let mut rest = Linear::zero(0);
        self.add_parts(&mut rest, parts, frame)?;
        (rest.parts.len() + usize::from(rest.constant != 0) + by <= self.terms.summands(whole)).then(|| self.sum(&rest))
    }

    /// Adds terms of one width to `total`, which takes that width.
    #[inline]
    fn add_parts(&mut self, total: &mut Linear, parts: &[(i128, Expr)], frame: &Frame) -> Option<()> {
        for (coefficient, part) in parts {
            let part = self.operand(part, frame)?;
            let width = self.terms.width(part);
            (total.width == 0 || total.width == width).then_some(())?;
            total.width = width;
            total.add(&self.terms, part, *coefficient as u128);
        }
        Some(())
    }

    #[inline(never)]
    fn compute_number(&mut self, constant: i128, parts: &[(i128, Expr)], frame: &Frame) -> Option<NumberId> {
        let mut total = Number::constant(constant);
        for (coefficient, part) in parts {
            let part = NumberId(self.evaluate(part, frame)?);
            total.add(*coefficient, &self.numbers[part])?;
        }
        Some(self.numbers.intern(total))
    }

    #[inline(never)]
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
