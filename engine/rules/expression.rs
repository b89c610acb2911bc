//! Checks and compiles expressions: what a rule computes from variables that are bound.

use smallvec::SmallVec;

use super::compile::Compiler;
use super::error::Checked;
use super::operators::{SPELLINGS, Spelling};
use super::plan::{Cell, Expr};
use super::syntax::Sexp;
use super::{RuleError, Type};
use crate::engine::builtins::{self, BuiltinId, KEYWORDS, Usage};
use crate::engine::int::{MAX_WIDTH, Sign};
use crate::engine::operator::Operator;
use crate::engine::prover::NumberId;

/// The width of the term that `term` computes, found without computing it where that is possible.
pub(super) fn width_of(term: &Expr) -> Expr {
    match term {
        Expr::Literal(_, width) => (**width).clone(),
        Expr::Sum(_, parts) => width_of(&parts[0].1),
        Expr::Apply(spelling, _) if spelling.operator(Sign::Unsigned).compares() => Expr::Cell(1),
        Expr::Apply(spelling, arguments) if spelling.is_cast() => arguments[arguments.len() - 1].clone(),
        Expr::Apply(_, arguments) => width_of(&arguments[arguments.len() - 1]),
        _ => Expr::WidthOf(Box::new(term.clone())),
    }
}

/// The operands of nested `+` and `-`, each with whether it is subtracted.
pub(super) fn summands<'s>(sexp: &'s Sexp, negated: bool, found: &mut Vec<(bool, &'s Sexp)>) {
    match sexp.call() {
        Some(("+", operands @ [_, _, ..])) => operands.iter().for_each(|operand| summands(operand, negated, found)),
        Some(("-", [only])) => summands(only, !negated, found),
        Some(("-", [first, rest @ ..])) => {
            summands(first, negated, found);
            rest.iter().for_each(|operand| summands(operand, !negated, found));
        }
        _ => found.push((negated, sexp)),
    }
}

pub(super) fn is_sum(sexp: &Sexp) -> bool {
    matches!(sexp.call(), Some(("+", [_, _, ..]) | ("-", [_, ..])))
}

impl Compiler<'_> {
    /// Whether `sexp` is made of literals, so that it takes its type and width from its neighbours.
    pub(super) fn lacks_width(sexp: &Sexp) -> bool {
        match sexp.call() {
            None => sexp.literal().is_some(),
            Some(("select", [_, arms @ ..])) => arms.iter().all(Self::lacks_width),
            Some((name, arguments)) => {
                arguments.iter().all(Self::lacks_width) && (name == "-" || Spelling::of(name).is_some())
            }
        }
    }

    pub(super) fn mismatch(sexp: &Sexp, expected: Type, found: Type) -> Box<RuleError> {
        let error = RuleError::at(&sexp.place, format!("expected {expected}, but `{sexp}` is {found}"));
        match (expected, found) {
            (Type::Term, Type::Value) => error.help(format!("write `(term {sexp})`")),
            (Type::Number, Type::Term) => error.help(format!("write `(int unsigned {sexp})` or `(int signed {sexp})`")),
            (Type::Width, Type::Term) => error.help(format!("write `(width {sexp})`")),
            _ => error,
        }
    }

    /// Compiles `sexp`. Literals that must be terms take `width` if no neighbour has one.
    pub(super) fn expression(
        &self,
        sexp: &Sexp,
        expected: Option<Type>,
        width: Option<&Expr>,
    ) -> Checked<(Expr, Type)> {
        let (value, ty) = match sexp.call() {
            None => self.word(sexp, expected, width)?,
            Some(_) if is_sum(sexp) => self.sum(sexp, expected, width)?,
            Some((name @ ("<" | "<="), [left, right])) => {
                let number = |side| self.expression(side, Some(Type::Number), None).map(|found| found.0);
                (
                    Expr::NumberSum(-i128::from(name == "<"), vec![(-1, number(left)?), (1, number(right)?)]),
                    Type::Inequality,
                )
            }
            Some(("*", [left, right])) if self.common_type([left, right], expected)? == Type::Number => {
                self.call(sexp, "times", None)?
            }
            Some((name, _)) => match Spelling::of(name) {
                Some(spelling) => (self.operator(sexp, spelling, width)?, Type::Term),
                None => self.call(sexp, name, width)?,
            },
        };
        match expected {
            Some(expected) if expected != ty => Err(Self::mismatch(sexp, expected, ty)),
            _ => Ok((value, ty)),
        }
    }

    fn word(&self, sexp: &Sexp, expected: Option<Type>, width: Option<&Expr>) -> Checked<(Expr, Type)> {
        let word = sexp.place.text();
        if let Some(variable) = self.bound(word) {
            return Ok((Expr::Register(variable.register), variable.ty));
        }
        if let Some(value) = sexp.literal() {
            return match (expected, width) {
                (Some(Type::Width), _) if (1..=MAX_WIDTH.into()).contains(&value) => {
                    Ok((Expr::Cell(value as Cell), Type::Width))
                }
                (Some(Type::Width), _) => Err(RuleError::at(&sexp.place, format!("a width is from 1 to {MAX_WIDTH}"))),
                (Some(Type::Term), Some(width)) => Ok((Expr::Literal(value, Box::new(width.clone())), Type::Term)),
                (Some(Type::Term), None) => Err(RuleError::at(&sexp.place, "nothing here gives this constant a width")
                    .help(format!("write `(sized {value} WIDTH)`"))),
                _ => {
                    let fixed = NumberId::of_small(value).map(|id| Expr::Cell(id.0));
                    Ok((fixed.unwrap_or(Expr::NumberSum(value, Vec::new())), Type::Number))
                }
            };
        }
        if word.starts_with('?') || word == "_" {
            let error = RuleError::at(&sexp.place, format!("`{word}` is not bound here"));
            let error = error.help("a pattern or an earlier premise must bind a variable before it is used");
            return Err(error.suggest(
                word,
                self.variables.iter().map(|variable| variable.name.place.text()).filter(|_| word.len() > 3),
            ));
        }
        if let "true" | "false" = word {
            return Ok((Expr::Literal((word == "true").into(), Box::new(Expr::Cell(1))), Type::Term));
        }
        let reasons = self.rules.reasons().iter().zip(0..).map(|(reason, index)| (&*reason.name, Type::Reason, index));
        let mut names = KEYWORDS.iter().copied().chain(reasons);
        match names.clone().find(|known| known.0 == word) {
            Some((_, ty, cell)) => Ok((Expr::Cell(cell), ty)),
            None => Err(RuleError::at(&sexp.place, format!("unknown name `{word}`"))
                .help(format!("a variable is written `?{word}`"))
                .suggest(word, names.by_ref().map(|known| known.0))),
        }
    }

    /// Whether the operands of `+`, `-` or `*` are terms or numbers.
    fn common_type<'s>(&self, operands: impl IntoIterator<Item = &'s Sexp>, expected: Option<Type>) -> Checked<Type> {
        match (expected, operands.into_iter().find(|operand| !Self::lacks_width(operand))) {
            (Some(ty @ (Type::Term | Type::Number)), _) => Ok(ty),
            (_, Some(operand)) => Ok(self.expression(operand, None, None)?.1),
            (_, None) => Ok(Type::Number),
        }
    }

    fn sum(&self, sexp: &Sexp, expected: Option<Type>, width: Option<&Expr>) -> Checked<(Expr, Type)> {
        let mut operands = Vec::new();
        summands(sexp, false, &mut operands);
        let ty = if self.common_type(operands.iter().map(|operand| operand.1), expected)? == Type::Number {
            Type::Number
        } else {
            Type::Term
        };
        let unit = |negated| if negated { -1i128 } else { 1 };
        let literals =
            operands.iter().filter_map(|&(negated, operand)| Some(operand.literal()?.wrapping_mul(unit(negated))));
        let constant = literals.fold(0, i128::wrapping_add);
        operands.retain(|operand| operand.1.literal().is_none());
        let values = self.alike(operands.iter().map(|operand| operand.1), ty, width)?;
        let parts: Vec<_> = operands.iter().map(|operand| unit(operand.0)).zip(values).collect();
        match (ty, width) {
            (Type::Number, _) => Ok((Expr::NumberSum(constant, parts), ty)),
            _ if !parts.is_empty() => Ok((Expr::Sum(constant, parts), ty)),
            (_, Some(width)) => Ok((Expr::Literal(constant, Box::new(width.clone())), ty)),
            (_, None) => Err(RuleError::at(&sexp.place, "nothing here gives this constant a width")),
        }
    }

    /// Compiles expressions of one type and, if they are terms, of one width.
    fn alike<'s>(
        &self,
        operands: impl Iterator<Item = &'s Sexp>,
        ty: Type,
        width: Option<&Expr>,
    ) -> Checked<Vec<Expr>> {
        self.typed(operands.map(|operand| (operand, ty)), width)
    }

    pub(super) fn arguments(&self, arguments: &[Sexp], types: &[Type], width: Option<Expr>) -> Checked<Vec<Expr>> {
        self.typed(arguments.iter().zip(types.iter().copied()), width.as_ref())
    }

    /// Compiles neighbours. Literals among them take the width of the first term that has one.
    fn typed<'s>(&self, operands: impl Iterator<Item = (&'s Sexp, Type)>, width: Option<&Expr>) -> Checked<Vec<Expr>> {
        let operands: SmallVec<[_; 8]> =
            operands.map(|(operand, ty)| (operand, ty, ty == Type::Term && Self::lacks_width(operand))).collect();
        let waits = |operand: &(&Sexp, Type, bool)| operand.2;
        let mut values = Vec::with_capacity(operands.len());
        for operand in &operands {
            values.push(if waits(operand) {
                Expr::Cell(0)
            } else {
                self.expression(operand.0, Some(operand.1), width)?.0
            });
        }
        if operands.iter().any(waits) {
            let sized = operands.iter().position(|operand| operand.1 == Type::Term && !waits(operand));
            let own = sized.map(|at| width_of(&values[at]));
            for (value, operand) in values.iter_mut().zip(&operands).filter(|pair| waits(pair.1)) {
                *value = self.expression(operand.0, Some(Type::Term), own.as_ref().or(width))?.0;
            }
        }
        Ok(values)
    }

    /// Splits the arguments of an operator into its sign, its terms and its width.
    pub(super) fn operator_arguments(
        call: &Sexp,
        spelling: Spelling,
    ) -> Checked<(Option<&Sexp>, Vec<&Sexp>, Option<&Sexp>)> {
        let (signed, cast) = (matches!(spelling, Spelling::Signed(_)), spelling.is_cast());
        let ((least, most), extra) = (spelling.arity(), usize::from(signed) + usize::from(cast));
        let arguments = &call.items[1..];
        if !(least + extra..=most.saturating_add(extra)).contains(&arguments.len()) {
            let names = || {
                signed
                    .then_some("sign")
                    .into_iter()
                    .chain(["a", "b", "c"].into_iter().take(least))
                    .chain(cast.then_some("width"))
            };
            Self::expect_arguments(call, least + extra, names)?;
        }
        let mut terms: Vec<_> = arguments[usize::from(signed)..arguments.len() - usize::from(cast)].iter().collect();
        if matches!(spelling, Spelling::Reversed(_)) {
            terms.reverse();
        }
        Ok((arguments.first().filter(|_| signed), terms, arguments.last().filter(|_| cast)))
    }

    fn operator(&self, call: &Sexp, spelling: Spelling, width: Option<&Expr>) -> Checked<Expr> {
        let (sign, terms, to) = Self::operator_arguments(call, spelling)?;
        let operator = spelling.operator(Sign::Unsigned);
        let one = |sexp, ty| self.expression(sexp, Some(ty), Some(&Expr::Cell(1))).map(|found| found.0);
        let conditions = usize::from(operator == Operator::Select);
        let mut arguments = Vec::with_capacity(call.items.len() - 1);
        arguments.extend(sign.map(|sign| one(sign, Type::Sign)).transpose()?);
        arguments.extend(terms[..conditions].first().map(|condition| one(condition, Type::Term)).transpose()?);
        let inherited = width.filter(|_| !operator.compares() && to.is_none());
        arguments.extend(self.alike(terms[conditions..].iter().copied(), Type::Term, inherited)?);
        arguments.extend(to.map(|to| one(to, Type::Width)).transpose()?);
        Ok(Expr::Apply(spelling, arguments))
    }

    fn call(&self, call: &Sexp, name: &str, width: Option<&Expr>) -> Checked<(Expr, Type)> {
        let Some(builtin) = BuiltinId::named(name).filter(|builtin| builtin.usage == Usage::Function) else {
            let place = &call.items[0].place;
            if builtins::named(name).is_some() || self.rules.relation_named(name).is_some() {
                return Err(RuleError::at(place, format!("`{name}` is a relation, so it is a premise of its own")));
            }
            if let "affine" | "constant" = name {
                return Err(RuleError::at(place, format!("`{name}` is only a pattern")));
            }
            let functions =
                builtins::all().filter(|builtin| builtin.usage == Usage::Function).map(|builtin| builtin.name);
            let known = SPELLINGS.iter().map(|entry| entry.0).chain(functions);
            return Err(RuleError::at(place, format!("unknown operator `{name}`")).suggest(name, known));
        };
        if builtin.consults_rules() {
            self.refuse_in_rewrite(call)?;
        }
        Self::expect_arguments(call, builtin.given.len(), || builtin.given.iter().map(|column| column.0))?;
        let operands = call.items[1..].iter().zip(builtin.given.iter().map(|column| column.1));
        let mut arguments = self.typed(operands, width)?;
        let value = if name == "width" { width_of(&arguments.remove(0)) } else { Expr::Call(builtin, arguments) };
        Ok((value, builtin.finds[0].1))
    }
}
