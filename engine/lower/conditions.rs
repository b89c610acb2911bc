//! The terms of comparisons, of overflow tests and of the choices that terminators make.

use crate::engine::Analysis;
use crate::engine::int::{Int, Sign};
use crate::engine::ir::{Binary, Block, Flags, Op, Predicate, Type, Value};
use crate::engine::operator::Operator;
use crate::engine::terms::{Operands, Term};

/// A switch with more cases has no conditions.
const MAX_CASES: usize = 32;

impl Analysis<'_, '_> {
    pub(super) fn comparison(&mut self, predicate: Predicate, operands: &[Value]) -> Option<Term> {
        let &[left, right] = operands else { return None };
        let sides = (self.term(left)?, self.term(right)?);
        self.is_plain(left).then(|| self.compare(predicate, sides.0, sides.1))?
    }

    /// The condition that `left` and `right` stand in this relation, if their widths agree.
    pub fn compare(&mut self, predicate: Predicate, left: Term, right: Term) -> Option<Term> {
        match predicate {
            Predicate::Eq => self.apply(Operator::Eq, &[left, right]),
            Predicate::Ne => self.apply(Operator::Ne, &[left, right]),
            Predicate::Less(sign) => self.apply(Operator::Less(sign), &[left, right]),
            Predicate::AtMost(sign) => self.apply(Operator::AtMost(sign), &[left, right]),
            Predicate::Greater(sign) => self.apply(Operator::Less(sign), &[right, left]),
            Predicate::AtLeast(sign) => self.apply(Operator::AtMost(sign), &[right, left]),
        }
    }

    /// The condition that an operation overflows. With a constant operand, that is one test of the other.
    pub(super) fn overflows(&mut self, operation: Binary, sign: Sign, operands: &[Value]) -> Option<Term> {
        let result = self.binary(operation, Flags::empty(), operands)?;
        let (left, right, width) = (self.term(operands[0])?, self.term(operands[1])?, self.terms.width(result));
        let (least, greatest) = (Int::smallest(sign, width), Int::largest(sign, width));
        let falls = self
            .terms
            .value(right)
            .map(|right| (operation == Binary::Sub) != (sign == Sign::Signed && right.signed() < 0));
        match (operation, sign, falls) {
            (Binary::Add | Binary::Sub, _, Some(falls)) => {
                let edge = self.constant(if falls { least } else { greatest });
                let last_safe = self.plus_times(edge, if operation == Binary::Add { -1 } else { 1 }, right);
                self.compare(if falls { Predicate::Less(sign) } else { Predicate::Greater(sign) }, left, last_safe)
            }
            (Binary::Add, Sign::Unsigned, _) => self.compare(Predicate::Less(sign), result, left),
            (Binary::Sub, Sign::Unsigned, _) => self.compare(Predicate::Less(sign), left, right),
            (Binary::Mul, _, Some(_)) if self.terms.value(right)?.read(sign)? > 0 => {
                let [low, high] = [least, greatest]
                    .map(|edge| Operator::Div(sign).apply(width, &[edge, self.terms.value(right).unwrap_or(edge)]));
                let inside = self.is_between(left, low, high);
                Some(self.negated(inside))
            }
            _ => None,
        }
    }

    fn is_between(&mut self, term: Term, low: Int, high: Int) -> Term {
        let [low, high] = [low, high].map(|end| self.constant(end));
        let operands = [self.plus_times(term, -1, low), self.plus_times(high, -1, low)];
        self.make(Operator::AtMost(Sign::Unsigned), 1, &operands)
    }

    /// The condition that an `i1` value is `truth`.
    pub(crate) fn condition(&mut self, value: Value, truth: bool) -> Option<Term> {
        let definition = self.function.definition(value);
        match definition.op {
            _ if definition.ty != Type::Int(1) => None,
            _ if truth => self.term(value),
            // Most branches test a comparison, which need not be made in both senses.
            Op::Compare(predicate) if let Some(opposite) = self.opposite(value, predicate) => Some(opposite),
            _ => self.term(value).map(|holds| self.negated(holds)),
        }
    }

    fn opposite(&mut self, comparison: Value, predicate: Predicate) -> Option<Term> {
        // A trace needs to see what each use rests on.
        if let Some(&(known, ticket)) = self.lowered.opposites.get(&comparison).filter(|_| self.trace.is_none())
            && self.cycles.reuse(ticket)
        {
            return Some(known);
        }
        let (definition, outer) = (self.function.definition(comparison), self.cycles.begin());
        let (opposite, ticket) = (self.comparison(predicate.negated(), definition.operands), self.cycles.end(outer));
        self.note_origins(comparison, definition, opposite?);
        self.lowered.opposites.insert(comparison, (opposite?, ticket));
        opposite
    }

    /// The condition under which the terminator of `block` goes to a successor that is `wanted`.
    pub(crate) fn goes_to(&mut self, block: Block, wanted: impl Fn(Block) -> bool) -> Option<Term> {
        let terminator = self.function.definition(self.function.terminator(block));
        let (&otherwise, cases) = self.function.successors(block).split_first()?;
        if cases.iter().all(|&case| wanted(case) == wanted(otherwise)) {
            return Some(self.constant(Int::truth(wanted(otherwise))));
        }
        match terminator.op {
            Op::Branch => self.condition(terminator.operands[0], wanted(otherwise)),
            Op::Switch => {
                let selector = self.term(terminator.operands[0])?;
                let others =
                    cases.iter().zip(&terminator.operands[1..]).filter(|case| wanted(*case.0) != wanted(otherwise));
                let mut values: Vec<Int> =
                    others.map(|case| self.function.constant(*case.1)).take(MAX_CASES + 1).collect::<Option<_>>()?;
                values.sort_unstable();
                let (&low, &high) = values.first().zip(values.last()).filter(|_| values.len() <= MAX_CASES)?;
                let tests: Operands = values
                    .iter()
                    .map(|&value| {
                        let value = self.constant(value);
                        self.apply(if wanted(otherwise) { Operator::Ne } else { Operator::Eq }, &[selector, value])
                    })
                    .collect::<Option<_>>()?;
                let join = if wanted(otherwise) { Operator::And } else { Operator::Or };
                let listed = tests.into_iter().reduce(|all, test| self.make(join, 1, &[all, test]))?;
                if wanted(otherwise) || low == high {
                    return Some(listed);
                }
                let within = self.is_between(selector, low, high);
                let has_gaps = high.unsigned() - low.unsigned() >= values.len() as u128;
                Some(if has_gaps { self.make(Operator::And, 1, &[within, listed]) } else { within })
            }
            _ => None,
        }
    }
}
