//! Checks and compiles patterns: how a rule takes a term apart and binds variables.

use super::compile::Compiler;
use super::error::Checked;
use super::expression::{Signed, is_sum, summands};
use super::operators::Spelling;
use super::plan::{Like, Register, Step, View};
use super::syntax::Sexp;
use super::{Type, Variable};
use crate::engine::int::Sign;
use crate::engine::ir::Loop;
use crate::engine::operator::Operator;
use crate::engine::terms::{Head, Shapes, shapes};

/// What is left when the pattern of a rewrite matches part of a sum: the sum is `rest + scale * pattern`.
pub(super) struct PartOfSum {
    pub(super) rest: Register,
    pub(super) scale: Option<Register>,
}

fn operator_shapes(spelling: Spelling) -> Shapes {
    let shapes = Sign::BOTH.iter().fold(0, |all, &sign| all | Head::Apply(spelling.operator(sign)).shape());
    // A constant times an atom is a sum of one summand.
    if spelling.operator(Sign::Unsigned) == Operator::Mul { shapes | Head::Sum.shape() } else { shapes }
}

fn recurrence_shapes() -> Shapes {
    Head::Sum.shape() | Head::Round(Loop(0), 1).shape() | Head::Apply(Operator::Mul).shape()
}

/// The shapes of which a term needs one to match `pattern`, if any.
pub(super) fn shapes_of(pattern: &Sexp) -> Option<Shapes> {
    match pattern.call() {
        None if matches!(pattern.word(), Some("true" | "false")) => Some(Head::Constant.shape()),
        None => pattern.literal().map(|_| Head::Constant.shape()),
        Some(("constant", _)) => Some(Head::Constant.shape()),
        Some(("rec" | "affine", _)) => Some(recurrence_shapes()),
        Some(_) if is_sum(pattern) => None,
        Some((name, _)) => Spelling::of(name).map(operator_shapes),
    }
}

/// The shapes of which an atom of a sum needs one for its summand to match `pattern`, if any.
fn atom_shapes(pattern: &Sexp) -> Option<Shapes> {
    let only_atoms = |shapes: &Shapes| shapes & (Head::Sum.shape() | Head::Constant.shape()) == 0;
    match pattern.call() {
        // The summand is a product, or a constant times the one factor that cannot be a constant.
        Some(("*", factors)) => factors
            .iter()
            .find_map(|factor| shapes_of(factor).filter(only_atoms))
            .map(|shapes| shapes | Head::Apply(Operator::Mul).shape()),
        _ => shapes_of(pattern).filter(only_atoms),
    }
}

/// The step that matches a term against `pattern`, if that is a constant.
fn constant_test(pattern: &Sexp, subject: Register) -> Option<Step> {
    let shapes = match pattern.word()? {
        "false" => shapes::FALSE,
        "true" => shapes::TRUE,
        "0" => shapes::ZERO,
        "1" => shapes::ONE,
        "-1" => shapes::ALL_ONES,
        _ => return Some(Step::IsLiteral { subject, value: pattern.literal()?.try_into().ok()? }),
    };
    Some(Step::HasShape { subject, shapes })
}

impl Compiler<'_> {
    /// Matches the value in `subject`.
    pub(super) fn pattern(&mut self, pattern: &Sexp, ty: Type, subject: Register) -> Checked<()> {
        if let Some(name) = pattern.variable() {
            match self.bound(name) {
                Some(_) => self.equal(pattern, ty, subject)?,
                None => self.variables.push(Variable { name: pattern.clone(), ty, register: subject }),
            }
            return Ok(());
        }
        if let Some(step) = constant_test(pattern, subject).filter(|_| ty == Type::Term) {
            self.steps.push(step);
            return Ok(());
        }
        if self.is_known(pattern) {
            return self.equal(pattern, ty, subject);
        }
        let Some((name, arguments)) = pattern.call() else { return Ok(()) };
        match (name, Spelling::of(name)) {
            _ if ty != Type::Term => self.expression(pattern, Some(ty), None).map(drop),
            _ if is_sum(pattern) => self.sum_pattern(pattern, subject, false).map(drop),
            ("constant", _) => {
                Self::expect_arguments(pattern, 1, || ["term"])?;
                self.steps.push(Step::HasShape { subject, shapes: Head::Constant.shape() });
                self.pattern(&arguments[0], ty, subject)
            }
            ("rec" | "affine", _) => {
                Self::expect_arguments(pattern, 3, || ["loop", "start", "step"])?;
                let of = arguments[0].variable().and_then(|name| self.bound(name)).filter(|of| of.ty == Type::Loop);
                let known = usize::from(of.is_some());
                let view = View::Recurrence { of: of.map(|of| of.register), affine: name == "affine" };
                let out = self.reserve(3, pattern)?;
                self.steps.push(Step::Unpack { subject, view, shapes: recurrence_shapes(), out });
                let columns = arguments.iter().zip([Type::Loop, Type::Term, Type::Term]);
                self.match_all(columns.skip(known), out + known as Register)
            }
            (_, Some(spelling)) => self.operator_pattern(pattern, spelling, subject),
            _ => self.expression(pattern, Some(ty), None).map(drop),
        }
    }

    /// Tests that `subject` holds the value of an expression.
    fn equal(&mut self, expression: &Sexp, ty: Type, subject: Register) -> Checked<()> {
        let (start, unused) = (self.steps.len(), self.next_register());
        let other = self.expression(expression, Some(ty), (ty == Type::Term).then_some(Like::Term(subject)))?.0;
        match self.steps[start..] {
            [Step::Put { cell, .. }] => self.steps[start] = Step::IsCell { subject, cell },
            _ => self.steps.push(Step::IsSame { subject, other }),
        }
        self.release(unused);
        Ok(())
    }

    fn operator_pattern(&mut self, pattern: &Sexp, spelling: Spelling, subject: Register) -> Checked<()> {
        let (sign, terms, width) = Self::operator_arguments(pattern, spelling)?;
        let others;
        let terms = match terms {
            [left, right] if let Spelling::Reversed(_) = spelling => [Some(right), Some(left), None],
            // Three operands are matched as one and the other two.
            [first, rest @ ..] if terms.len() > spelling.arity().0 => {
                let items = [&pattern.items[0]].into_iter().chain(sign).chain(rest).cloned().collect();
                others = Sexp { place: pattern.place.clone(), items };
                [Some(first), Some(&others), None]
            }
            _ => std::array::from_fn(|at| terms.get(at)),
        };
        let terms = terms.into_iter().flatten().map(|term| (term, Type::Term));
        let arguments =
            sign.map(|sign| (sign, Type::Sign)).into_iter().chain(terms).chain(width.map(|width| (width, Type::Width)));
        let shapes = operator_shapes(spelling);
        if shapes & Head::Sum.shape() == 0 && arguments.clone().all(|argument| argument.0.word() == Some("_")) {
            self.steps.push(Step::HasShape { subject, shapes });
            return Ok(());
        }
        let out = self.reserve(arguments.clone().count(), pattern)?;
        self.steps.push(Step::Unpack { subject, view: View::Operator(spelling), shapes, out });
        self.match_all(arguments, out)
    }

    /// Matches operands that have structure against summands, subtracts those that are known, and gives what is left to
    /// the last free variable. Without one, nothing may be left, unless the match may be `partial`.
    pub(super) fn sum_pattern(
        &mut self,
        pattern: &Sexp,
        subject: Register,
        partial: bool,
    ) -> Checked<Option<PartOfSum>> {
        let mut operands = summands(pattern);
        operands.sort_by_key(|operand| operand.1.word().is_some());
        let count = operands.len();
        let named_elsewhere =
            |name: &str| operands.iter().any(|other| other.1.word().is_none() && other.1.mentions(name));
        let is_free = |operand: &Sexp| {
            operand.word().is_some_and(|name| !self.is_known(operand) && (name == "_" || !named_elsewhere(name)))
        };
        let taker = operands.iter().rposition(|operand| is_free(operand.1)).map(|at| operands.remove(at));
        let (mut taken, mut scale) = (Signed::new(), None);
        for (negated, operand) in operands {
            let value = if self.is_known(operand) {
                self.expression(operand, Some(Type::Term), Some(Like::Term(subject)))?.0
            } else {
                let is_atom =
                    shapes_of(operand).is_some_and(|shapes| shapes & (Head::Sum.shape() | Head::Constant.shape()) == 0);
                let view = match operand.call() {
                    Some(("constant", _)) if !negated && scale.is_none() => View::Offset,
                    _ if is_atom && (scale.is_some() || partial && taker.is_none() && taken.is_empty()) => {
                        View::Atom { negated }
                    }
                    _ => View::Summand { negated, scaled: !is_atom },
                };
                let has_coefficient = matches!(view, View::Atom { .. });
                let out = self.reserve(1 + usize::from(has_coefficient), operand)?;
                let shapes = atom_shapes(operand).unwrap_or(Shapes::MAX);
                self.steps.push(Step::Unpack { subject, view, shapes, out });
                self.pattern(operand, Type::Term, out)?;
                scale = scale.or(has_coefficient.then_some(out + 1));
                out
            };
            taken.push((!negated, self.scaled(value, scale, operand)?));
        }
        taken.push((false, subject));
        if taker.is_some_and(|taker| taker.0) {
            taken.iter_mut().for_each(|part| part.0 = !part.0);
        }
        let (parts, rest) = (self.summands(taken, Type::Term, pattern)?, self.reserve(1, pattern)?);
        if taker.is_none() && partial {
            self.steps.push(Step::Rest { out: rest, subject, by: count.try_into().unwrap_or(u8::MAX), rest: parts });
            return Ok(Some(PartOfSum { rest, scale }));
        }
        self.steps.push(Step::Sum { out: rest, parts, constant: 0 });
        match taker {
            Some((_, variable)) => self.pattern(variable, Type::Term, rest)?,
            None => self.steps.push(Step::HasShape { subject: rest, shapes: shapes::ZERO }),
        }
        Ok(None)
    }

    /// The register of a term times `scale`, if there is one.
    pub(super) fn scaled(&mut self, term: Register, scale: Option<Register>, at: &Sexp) -> Checked<Register> {
        let Some(scale) = scale else { return Ok(term) };
        let (out, arguments) = (self.reserve(1, at)?, [scale, term].into_iter().collect());
        self.steps.push(Step::Apply { out, spelling: Spelling::Plain(Operator::Mul), arguments });
        Ok(out)
    }
}
