//! Terms, numbers, scopes and facts in plain notation.

use crate::batch::Subject;
use crate::engine::builtins::{Datum, KEYWORDS};
use crate::engine::formula::{Formula, Shape};
use crate::engine::int::Sign;
use crate::engine::ir::{Block, Loop, Value};
use crate::engine::operator::Operator;
use crate::engine::rules::syntax::Sexp;
use crate::engine::rules::{Type, Variable};
use crate::engine::{Analysis, Guard, NumberId, Scope, Term};
use crate::report::notation::spelling;

/// A formula is cut short after this many nodes.
const MAX_NODES: u32 = 60;

pub(super) struct Phrases<'s, 'a> {
    pub(super) analysis: Analysis<'s, 'a>,
    pub(super) subject: &'s Subject<'s, 'a>,
    /// The loop that goes without saying.
    pub(super) about: Option<Loop>,
}

/// Joins summands, each with whether it is subtracted. One that is added comes first.
fn sum(mut summands: Vec<(bool, String)>) -> String {
    if let Some(first) = summands.iter().position(|summand| !summand.0) {
        summands[..=first].rotate_right(1);
    }
    let signed = |(index, (negative, text)): (usize, (bool, String))| match (index, negative) {
        (0, false) => text,
        (0, true) => format!("-{text}"),
        (_, false) => format!(" + {text}"),
        (_, true) => format!(" - {text}"),
    };
    Some(summands.into_iter().enumerate().map(signed).collect::<String>())
        .filter(|text| !text.is_empty())
        .unwrap_or("0".into())
}

fn times(factor: i128, text: String) -> (bool, String) {
    (factor < 0, if factor.unsigned_abs() == 1 { text } else { format!("{} * {text}", factor.unsigned_abs()) })
}

impl Phrases<'_, '_> {
    fn block(&self, block: Block) -> String {
        self.subject.function.source.block_name(block).into_owned()
    }

    fn loop_name(&self, l: Loop) -> String {
        self.block(self.subject.flow.header(l))
    }

    /// The number and the text of the line of an instruction, without its metadata.
    pub(super) fn line(&self, value: Value) -> Option<String> {
        let Subject { unit, function, body, .. } = self.subject;
        let span = function.block_of(value).and_then(|_| body.span(value))?;
        let text = unit.module().on_one_line(span.clone());
        Some(format!("line {}: {}", unit.line(span.start), text.split(", !").next()?))
    }

    /// A count, which is read as unsigned.
    pub(super) fn count(&self, count: Formula) -> String {
        self.analysis
            .formulas()
            .constant(count)
            .map_or_else(|| self.formula(count), |value| value.unsigned().to_string())
    }

    pub(super) fn formula(&self, formula: Formula) -> String {
        self.node(formula, false, &mut { MAX_NODES })
    }

    pub(super) fn term(&mut self, term: Term) -> String {
        let formula = self.analysis.formula(term);
        self.formula(formula)
    }

    fn node(&self, formula: Formula, bracketed: bool, nodes_left: &mut u32) -> String {
        let (node, name) = (&self.analysis.formulas()[formula], |value| self.subject.function.value_name(value));
        if *nodes_left == 0 && !node.operands.is_empty() {
            return "...".into();
        }
        *nodes_left = nodes_left.saturating_sub(1);
        let mut operands = |bracketed, separator: &str| {
            let texts = node.operands.iter().map(|&operand| self.node(operand, bracketed, nodes_left));
            texts.collect::<Vec<_>>().join(separator)
        };
        let suffix = |l| if Some(l) == self.about { String::new() } else { format!("<{}>", self.loop_name(l)) };
        let infix = match node.shape {
            Shape::Constant(value) if value.width() == 1 => return (!value.is_zero()).to_string(),
            Shape::Constant(value) => return value.signed().to_string(),
            Shape::Value(value) => return name(value).into_owned(),
            Shape::First(value, l) => return format!("first({}){}", name(value), suffix(l)),
            Shape::VScale => return "vscale".into(),
            Shape::Recurrence(l) => return format!("{{{}}}{}", operands(false, ",+,"), suffix(l)),
            Shape::Apply(cast @ (Operator::Extend(_) | Operator::Trunc)) => {
                return format!("{}{}({})", spelling(cast), node.width, operands(false, ""));
            }
            Shape::Apply(operator) if spelling(operator).starts_with(char::is_alphabetic) => {
                return format!("{}({})", spelling(operator), operands(false, ", "));
            }
            Shape::Apply(Operator::Add) => {
                let mut summands: Vec<_> = node.operands.iter().map(|&part| self.summand(part, nodes_left)).collect();
                summands.rotate_left(self.analysis.formulas().constant(node.operands[0]).is_some().into());
                sum(summands)
            }
            Shape::Apply(Operator::Mul) => sum(vec![self.summand(formula, nodes_left)]),
            Shape::Apply(operator) => operands(!operator.compares(), &format!(" {} ", spelling(operator))),
        };
        if bracketed { format!("({infix})") } else { infix }
    }

    fn summand(&self, formula: Formula, nodes_left: &mut u32) -> (bool, String) {
        let formulas = self.analysis.formulas();
        let node = &formulas[formula];
        match node.shape {
            Shape::Constant(value) => (value.signed() < 0, value.signed().unsigned_abs().to_string()),
            Shape::Apply(Operator::Mul) => {
                let factor = formulas.constant(node.operands[0]);
                let others = node.operands[factor.is_some().into()..].iter();
                let others: Vec<_> = others.map(|&other| self.node(other, true, nodes_left)).collect();
                times(factor.map_or(1, |factor| factor.signed()), others.join(" * "))
            }
            _ => (false, self.node(formula, true, nodes_left)),
        }
    }

    /// The summands of a number, where `u32(x)` and `i32(x)` are the two readings of a term.
    fn summands(&mut self, id: NumberId) -> Vec<(bool, String)> {
        let number = *self.analysis.number(id);
        let reading = |(term, sign, factor)| {
            let letter = if sign == Sign::Signed { 'i' } else { 'u' };
            times(factor, format!("{letter}{}({})", self.analysis.width(term), self.term(term)))
        };
        let constant =
            (number.offset() != 0).then(|| (number.offset() < 0, number.offset().unsigned_abs().to_string()));
        number.parts().map(reading).chain(constant).collect()
    }

    fn scope(&mut self, scope: Scope) -> String {
        let (setting, flow) = (self.analysis.setting(scope), self.subject.flow);
        let guards: Vec<_> = self.analysis.guards(scope).collect();
        let block = self.block(setting.block);
        let place = match setting.completes {
            Some(_) => format!("on the backedge from {block}"),
            None if self.about.is_some_and(|l| flow.immediate_dominator(flow.header(l)) == Some(setting.block)) => {
                "on entry".into()
            }
            None if setting.at_end => format!("at the end of {block}"),
            None => format!("in {block}"),
        };
        let given = guards.into_iter().filter_map(|guard| match guard {
            Guard::Given(condition) => Some(format!(" if {}", self.term(condition))),
            _ => None,
        });
        [place].into_iter().chain(given).collect()
    }

    pub(super) fn datum(&mut self, datum: Datum) -> String {
        let keyword = |ty, cell| KEYWORDS.iter().find(|word| (word.1, word.2) == (ty, cell)).map_or("?", |word| word.0);
        match datum {
            Datum::Loop(l) => self.loop_name(l),
            Datum::Block(block) => self.block(block),
            Datum::Value(value) => self.subject.function.value_name(value).into_owned(),
            Datum::Term(term) => self.term(term),
            Datum::Scope(scope) => self.scope(scope),
            Datum::Sign(sign) => keyword(Type::Sign, sign as u32).into(),
            Datum::Flag(flag) => keyword(Type::Flag, flag.bits().into()).into(),
            Datum::Width(width) => width.to_string(),
            Datum::Number(number) => sum(self.summands(number)),
            Datum::Inequality(claim) => {
                let summands = self.summands(claim.0).into_iter();
                let (low, high) = summands.partition::<Vec<_>, _>(|summand| summand.0);
                format!("{} <= {}", sum(low.into_iter().map(|summand| (false, summand.1)).collect()), sum(high))
            }
            Datum::Reason(reason) => self.analysis.rules().reasons()[reason.0].name.to_string(),
        }
    }

    /// `name(given) = found`, without the loop that is being explained, and without scopes.
    pub(super) fn statement(&mut self, name: &str, given: &[Datum], found: &[Datum]) -> String {
        let about = self.about.map(Datum::Loop);
        let mut list = |data: &[Datum]| {
            let shown = data.iter().filter(|&&datum| Some(datum) != about && !matches!(datum, Datum::Scope(_)));
            shown.map(|&datum| self.datum(datum)).collect::<Vec<_>>().join(", ")
        };
        let (given, found) = (list(given), list(found));
        let given = if given.is_empty() { given } else { format!("({given})") };
        format!("{name}{given}{}{found}", if found.is_empty() { "" } else { " = " })
    }

    /// The values of the variables that `text` names, apart from scopes and the loop.
    pub(super) fn bindings(&mut self, text: &Sexp, variables: &[Variable], values: &[Datum]) -> Vec<String> {
        let about = self.about.map(Datum::Loop);
        let named = variables.iter().zip(values).filter(|&(variable, &value)| {
            text.mentions(variable.name.place.text()) && variable.ty != Type::Scope && Some(value) != about
        });
        named.map(|(variable, &value)| format!("{} = {}", variable.name, self.datum(value))).collect()
    }
}
