//! Computes the expressions of rules. One has no value if widths do not agree, or if a number overflows.

use super::Frame;
use crate::engine::Analysis;
use crate::engine::builtins::Column;
use crate::engine::int::{Int, Sign, Width};
use crate::engine::operator::Operator;
use crate::engine::prover::{Number, NumberId};
use crate::engine::rules::operators::Spelling;
use crate::engine::rules::plan::{Cell, Like, Register, Summands};
use crate::engine::terms::{Linear, Operands, Term};

/// A rule makes no term that is higher, so that walks over terms need little stack.
const MAX_HEIGHT: u16 = 200;

impl Analysis<'_, '_> {
    #[inline]
    fn operand(&mut self, register: Register, frame: &Frame) -> Option<Term> {
        let term = Term(frame[register]);
        if self.terms[term].height >= MAX_HEIGHT {
            self.watch_height();
            return None;
        }
        Some(term)
    }

    #[inline(never)]
    pub(super) fn compute_literal(&mut self, value: &i128, like: Like, frame: &Frame) -> Cell {
        let width = match like {
            Like::Condition => 1,
            Like::Term(register) => self.terms.width(Term(frame[register])),
        };
        self.constant(Int::new(*value as u128, width)).0
    }

    #[inline(never)]
    pub(super) fn compute_sum(&mut self, constant: i32, parts: &Summands, frame: &Frame) -> Option<Cell> {
        let mut total = Linear::zero(0);
        self.add_parts(&mut total, parts, frame)?;
        total.add_constant(constant as u128);
        Some(self.sum(&total).0)
    }

    /// The sum of `parts`, if it is shorter than `whole` by so many summands.
    #[inline(never)]
    pub(super) fn compute_rest(&mut self, whole: Term, by: usize, parts: &Summands, frame: &Frame) -> Option<Cell> {
        let mut rest = Linear::zero(0);
        self.add_parts(&mut rest, parts, frame)?;
        (rest.parts.len() + usize::from(rest.constant != 0) + by <= self.terms.summands(whole))
            .then(|| self.sum(&rest).0)
    }

    /// Adds terms of one width to `total`, which takes that width.
    #[inline]
    fn add_parts(&mut self, total: &mut Linear, parts: &Summands, frame: &Frame) -> Option<()> {
        for (coefficient, part) in parts.iter() {
            let part = self.operand(part, frame)?;
            let width = self.terms.width(part);
            (total.width == 0 || total.width == width).then_some(())?;
            total.width = width;
            total.add(&self.terms, part, coefficient as u128);
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn compute_number(&mut self, constant: i32, parts: &Summands, frame: &Frame) -> Option<Cell> {
        let mut total = Number::constant(constant.into());
        for (coefficient, part) in parts.iter() {
            total.add(coefficient, &self.numbers[NumberId(frame[part])])?;
        }
        Some(self.numbers.intern(total).0)
    }

    #[inline(never)]
    pub(super) fn compute_operator(
        &mut self,
        spelling: Spelling,
        mut arguments: &[Register],
        frame: &Frame,
    ) -> Option<Cell> {
        let mut sign = Sign::Unsigned;
        if let Spelling::Signed(_) = spelling {
            sign = Sign::from_cell(frame[*arguments.split_off_first()?]);
        }
        let operator = spelling.operator(sign);
        if let (Operator::Extend(_) | Operator::Trunc, &[operand, width]) = (operator, arguments) {
            let (operand, width) = (self.operand(operand, frame)?, frame[width] as Width);
            return match operator {
                Operator::Extend(sign) if width >= self.terms.width(operand) => {
                    Some(self.resize(sign, operand, width).0)
                }
                Operator::Trunc if width <= self.terms.width(operand) => Some(self.resize(sign, operand, width).0),
                _ => None,
            };
        }
        let mut operands = Operands::new();
        for &argument in arguments {
            operands.push(self.operand(argument, frame)?);
        }
        self.apply(operator, &operands).map(|term| term.0)
    }
}
