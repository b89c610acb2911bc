//! Reads the formulas of one loop in the programmer's terms: source names, and arithmetic that hides no wrap.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Findings;
use super::bounds::{Guard, assumed_guard, ceilings, guards, narrowed};
use super::dag::{Sharing, nodes_under};
use super::ordinary::{Binding, Expression, extremes, type_bounds, type_name};
use crate::batch::Subject;
use crate::engine::answer::Answers;
use crate::engine::formula::{Formula, FormulaNode, Shape};
use crate::engine::int::Sign::{Signed, Unsigned};
use crate::engine::int::{Sign, Width};
use crate::engine::ir::{Loop, Op, Type, Value};
use crate::engine::operator::Operator;
use crate::llvm::Variables;

/// The expressions for some formulas about one loop.
pub struct Reading<'r, 'a> {
    findings: &'r Findings<'r, 'a>,
    variables: &'r Variables<'r, 'a>,
    answers: &'r Answers,
    within: Loop,
    /// How to read a name that has no source type.
    default_sign: Sign,
    /// Tests against constants that have passed when the loop is entered.
    guards: Vec<Guard>,
    /// Bounds on the unsigned value of the exact count, and of the parts of it that this bounds too.
    ceilings: FxHashMap<Formula, u128>,
    expressions: FxHashMap<Formula, Expression>,
    /// Each name that has been used, with what it stands for where that is not plain.
    legend: IndexMap<String, (Option<Shape>, Option<String>), FxBuildHasher>,
}

impl<'r, 'a> Reading<'r, 'a> {
    /// Reads `roots`. Names without a source type are signed or unsigned, whichever needs fewer casts.
    pub fn new(
        findings: &'r Findings<'r, 'a>,
        variables: &'r Variables<'r, 'a>,
        within: Loop,
        roots: &[Formula],
    ) -> Self {
        let (subject, (answers, is_assumed)) = (findings.subject, findings.best(within));
        let mut guards = guards(subject, within);
        let assumptions = findings.assumptions.iter().filter(|_| is_assumed);
        guards.extend(assumptions.filter_map(|assumed| assumed_guard(subject.function, assumed.assumption)));
        let order = nodes_under(&answers.formulas, roots.iter().copied());
        let sharing = Sharing::new(&answers.formulas, &order);
        let read = |default_sign| {
            let (guards, ceilings) = (guards.clone(), ceilings(answers, within));
            let (expressions, legend) = Default::default();
            let mut reading =
                Reading { findings, variables, answers, within, default_sign, guards, ceilings, expressions, legend };
            let mut names = 0;
            for &formula in order.iter() {
                let mut expression = reading.expression(formula, &answers.formulas[formula]);
                if sharing.is_named(formula) {
                    names += 1;
                    reading.legend.insert(format!("${names}"), (None, Some(expression.text())));
                    expression = expression.renamed(format!("${names}"));
                }
                reading.expressions.insert(formula, expression);
            }
            reading
        };
        let casts =
            |reading: &Reading| roots.iter().map(|&root| u64::from(reading.number(root, Unsigned).casts)).sum::<u64>();
        let unsigned = read(Unsigned);
        if casts(&unsigned) == 0 { unsigned } else { std::cmp::min_by_key(unsigned, read(Signed), casts) }
    }

    /// The value of `formula`, read under `sign`.
    pub fn number(&self, formula: Formula, sign: Sign) -> Expression {
        self.expressions[&formula].reduced(
            sign,
            self.answers.formulas[formula].width,
            self.ceilings.get(&formula).copied(),
        )
    }

    /// An expression that is equal to `formula` but for wrapping.
    pub fn unwrapped(&self, formula: Formula) -> &Expression {
        &self.expressions[&formula]
    }

    /// A sentence for each name that needs one.
    pub fn legend(&self) -> impl Iterator<Item = String> {
        self.legend.iter().filter_map(|(name, (_, meaning))| Some(format!("{name}: {}", meaning.as_ref()?)))
    }

    /// The name of a value in the source, or else in the IR.
    pub fn name(&self, value: Value) -> String {
        self.variables
            .name(value)
            .map_or_else(|| self.findings.subject.function.value_name(value).into_owned(), |name| name.text)
    }

    fn leaf(&mut self, shape: Shape, value: Value, width: Width) -> Expression {
        let Subject { function, flow, body, .. } = *self.findings.subject;
        let (source, definition) = (self.variables.name(value), function.definition(value));
        let is_pointer = matches!(definition.ty, Type::Pointer { .. });
        let declared =
            source.as_ref().and_then(|source| source.sign).or((is_pointer || width == 1).then_some(Unsigned));
        let sign = declared.unwrap_or(self.default_sign);
        let mut name = self.name(value);
        while self.legend.get(&name).is_some_and(|entry| entry.0 != Some(shape)) {
            name.push('\'');
        }
        let line = || body.location(value).map(|location| format!(" at line {}", location.line));
        let moment = match (shape, definition.op) {
            (Shape::First(_, l), _) if l == self.within => Some("as first read in the loop".into()),
            (Shape::First(_, l), _) => Some(format!("as first read in loop {}", self.findings.number(l))),
            (_, Op::Argument | Op::Global(_)) => None,
            (_, Op::Load(_)) => line().map(|line| format!("as read{line}")),
            (_, Op::Phi(_)) if function.block_of(value).is_some_and(|block| flow.contains(self.within, block)) => {
                source.as_ref().map(|_| "as it stands in the round".into())
            }
            (_, Op::Phi(_)) if source.is_some() => Some("as it stands before the loop".into()),
            _ => line().map(|line| format!("as computed{line}")),
        };
        let kind = if is_pointer {
            Some("an address in bytes".into())
        } else {
            declared.is_none().then(|| type_name(sign, width))
        };
        let meaning =
            Some([kind, moment].into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|parts| !parts.is_empty());
        self.legend.insert(name.clone(), (Some(shape), meaning));
        let guards = self.guards.iter().filter(|guard| Shape::Value(guard.0) == shape);
        let bounds = guards
            .fold(type_bounds(sign, width), |bounds, &(_, predicate, limit)| narrowed(bounds, sign, predicate, limit));
        let mut leaf = Expression::new(name, Binding::Atom, bounds);
        leaf.fits = Some((sign, width));
        leaf
    }

    /// The number of the round of `l`, from 0.
    fn round(&mut self, l: Loop) -> Expression {
        let (name, header) = (format!("k{}", self.findings.number(l)), self.findings.subject.flow.header(self.within));
        let which = if self.findings.subject.flow.contains(l, header) { "round" } else { "last round" };
        let name = if self.legend.get(&name).is_some_and(|entry| entry.0 != Some(Shape::Recurrence(l))) {
            format!("#{name}")
        } else {
            name
        };
        self.legend.insert(
            name.clone(),
            (Some(Shape::Recurrence(l)), Some(format!("the {which} of loop {}, from 0", self.findings.number(l)))),
        );
        let most = self.answers.loops[l.index()].counts.constant_max.and_then(|max| max.unsigned().try_into().ok());
        Expression::new(name, Binding::Atom, most.map(|most| (0, most)))
    }

    fn expression(&mut self, formula: Formula, node: &FormulaNode) -> Expression {
        match node.shape {
            Shape::Constant(value) => Expression::constant(value, if node.width == 1 { Unsigned } else { Signed }),
            Shape::Value(value) | Shape::First(value, _) => self.leaf(node.shape, value, node.width),
            Shape::VScale => Expression::new("vscale".into(), Binding::Atom, Some((1, u32::MAX.into()))),
            Shape::Recurrence(l) => {
                let round = self.round(l);
                let term = |(degree, operand): (usize, &Formula)| {
                    let power = |(_, most): (i128, i128)| Some((0, most.checked_pow(degree as u32)?));
                    let factor = match degree {
                        0 => return self.expressions[operand].clone(),
                        1 => round.clone(),
                        _ => Expression::call(
                            "choose",
                            &[round.clone(), Expression::number(degree as i128)],
                            round.bounds.and_then(power),
                        ),
                    };
                    Expression::product(&[self.expressions[operand].clone(), factor])
                };
                Expression::sum(&node.operands.iter().enumerate().map(term).collect::<Vec<_>>())
            }
            Shape::Apply(Operator::Add) => {
                let mut sum = self.apply(Operator::Add, node);
                if let Some(least) = self.excess_over_max(formula) {
                    sum.bounds = sum.bounds.map(|(low, high)| (low.max(least), high));
                }
                sum
            }
            Shape::Apply(operator) => self.apply(operator, node),
        }
    }

    /// For `c - x + max(x, y)`, where `x` reads the same in both places, `c`: the sum is never less.
    fn excess_over_max(&self, sum: Formula) -> Option<i128> {
        let formulas = &self.answers.formulas;
        let (constant, pair) = match formulas[sum].operands[..] {
            [first, a, b] => (formulas.constant(first)?.signed(), [a, b]),
            [a, b] => (0, [a, b]),
            _ => return None,
        };
        let cancels = |[negated, max]: [Formula; 2]| match (
            formulas[negated].shape,
            &formulas[negated].operands[..],
            formulas[max].shape,
        ) {
            (Shape::Apply(Operator::Mul), &[factor, x], Shape::Apply(Operator::Max(sign))) => {
                formulas.constant(factor).is_some_and(|factor| factor.signed() == -1)
                    && formulas[max].operands.contains(&x)
                    && self.expressions[&x].is_within(sign, formulas[x].width, None)
            }
            _ => false,
        };
        (cancels(pair) || cancels([pair[1], pair[0]])).then_some(constant)
    }

    fn apply(&self, operator: Operator, node: &FormulaNode) -> Expression {
        use Operator::*;
        let width = self.answers.formulas[node.operands[0]].width;
        let congruent: Vec<_> = node.operands.iter().map(|operand| self.expressions[operand].clone()).collect();
        let numbers = |sign| node.operands.iter().map(|&operand| self.number(operand, sign)).collect::<Vec<_>>();
        let folded = |operands: &[Expression], operation: fn(i128, i128) -> i128| {
            let step = |so_far, next: &Expression| extremes(so_far, next.bounds, |a, b| Some(operation(a, b)));
            operands[1..].iter().fold(operands[0].bounds, step)
        };
        let natural = |operand: &Expression| operand.bounds.filter(|bounds| bounds.0 >= 0).map(|bounds| bounds.1);
        let truth = Some((0, 1));
        match operator {
            Add => Expression::sum(&congruent),
            Mul => Expression::product(&congruent),
            Extend(sign) => self.number(node.operands[0], sign),
            Trunc => congruent[0].clone(),
            Min(sign) => Expression::call("min", &numbers(sign), folded(&numbers(sign), i128::min)),
            MinSeq => Expression::call("min", &numbers(Unsigned), folded(&numbers(Unsigned), i128::min)),
            Max(sign) => Expression::call("max", &numbers(sign), folded(&numbers(sign), i128::max)),
            Div(sign) | Rem(sign) => {
                let operands = numbers(sign);
                let divisor =
                    operands[1].bounds.filter(|bounds| bounds.0 >= 0).map(|(low, high)| (low.max(1), high.max(1)));
                let remainder = divisor.map(|(_, high)| (natural(&operands[0]).map_or(1 - high, |_| 0), high - 1));
                match operator {
                    Div(_) => Expression::infix(
                        "/",
                        Binding::Product,
                        &operands,
                        extremes(operands[0].bounds, divisor, i128::checked_div),
                    ),
                    _ => Expression::infix("%", Binding::Product, &operands, remainder),
                }
            }
            Shl | Shr(_) => {
                let shifted =
                    if let Shr(sign) = operator { self.number(node.operands[0], sign) } else { congruent[0].clone() };
                let operands = [shifted, self.number(node.operands[1], Unsigned)];
                let shift = |a: i128, b: i128| match operator {
                    Shl => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?),
                    _ => Some(a >> b.min(127)),
                };
                let bounds = extremes(operands[0].bounds, operands[1].bounds, shift);
                Expression::infix(if operator == Shl { "<<" } else { ">>" }, Binding::Loose, &operands, bounds)
            }
            And | Or | Xor => {
                let highest = match operator {
                    And => congruent.iter().filter_map(natural).min(),
                    _ => congruent.iter().try_fold(0, |bits, operand| {
                        Some(bits | i128::MAX >> natural(operand)?.leading_zeros().saturating_sub(1))
                    }),
                };
                Expression::infix(
                    super::notation::spelling(operator),
                    Binding::Loose,
                    &congruent,
                    highest.map(|high| (0, high)),
                )
            }
            Eq | Ne => {
                let casts = |operands: &Vec<Expression>| operands[0].casts.saturating_add(operands[1].casts);
                let mut operands = std::cmp::min_by_key(numbers(Unsigned), numbers(Signed), casts);
                operands.sort_by_key(|operand| operand.as_number().is_some());
                Expression::infix(super::notation::spelling(operator), Binding::Loose, &operands, truth)
            }
            Less(sign) | AtMost(sign) => {
                let mut operands = numbers(sign);
                let is_turned = operands[0].as_number().is_some();
                operands.rotate_left(is_turned.into());
                let symbol = [["<=", ">="], ["<", ">"]][usize::from(operator == Less(sign))][usize::from(is_turned)];
                Expression::infix(symbol, Binding::Loose, &operands, truth)
            }
            Select => {
                let [on_true, on_false] = [&congruent[1], &congruent[2]].map(|side| side.at_least(Binding::Sum));
                let text = format!(
                    "{} ? {on_true} : {on_false}",
                    self.number(node.operands[0], Unsigned).at_least(Binding::Sum)
                );
                let bounds = congruent[1].bounds.zip(congruent[2].bounds).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
                let mut select = Expression::new(text, Binding::Loose, bounds);
                select.casts = congruent.iter().fold(0, |sum: u32, operand| sum.saturating_add(operand.casts));
                select
            }
            Ctlz | Cttz | Ctpop => {
                let name = if operator == Ctpop { "popcount" } else { super::notation::spelling(operator) };
                Expression::call(&format!("{name}{width}"), &congruent, Some((0, width.into())))
            }
            Log => match &numbers(Unsigned)[..] {
                [base, number] if let Some(base) = base.as_number() => Expression::call(
                    &format!("floor_log{base}"),
                    std::slice::from_ref(number),
                    Some((0, i128::from(width) - 1)),
                ),
                operands => Expression::call("floor_log", operands, Some((0, i128::from(width) - 1))),
            },
            Pow => Expression::call("pow", &[congruent[0].clone(), self.number(node.operands[1], Unsigned)], None),
        }
    }
}
