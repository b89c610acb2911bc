//! Bounds on the parts of a formula, by which a report can leave out casts that change nothing.

use rustc_hash::FxHashMap;

use super::ordinary::{Bounds, Expression, type_bounds};
use crate::batch::Subject;
use crate::engine::answer::Answers;
use crate::engine::formula::{Formula, Shape};
use crate::engine::int::Sign::{Signed, Unsigned};
use crate::engine::int::{Int, Sign};
use crate::engine::ir::{Function, Loop, Op, Predicate, Value};
use crate::engine::operator::Operator;
use crate::engine::{Assumption, Side};

/// How many dominators of a loop are searched for tests that bound a name.
const GUARDS_SEARCHED: usize = 32;

/// A comparison of a value with a constant, known to hold.
pub type Guard = (Value, Predicate, Int);

/// An assumption as a guard, if one of its sides is a number.
pub fn assumed_guard(function: &Function, assumption: Assumption) -> Option<Guard> {
    let (value, predicate, number) = match (assumption.left, assumption.right) {
        (Side::Argument(value), Side::Number(number)) => (value, assumption.predicate, number),
        (Side::Number(number), Side::Argument(value)) => (value, assumption.predicate.swapped(), number),
        _ => return None,
    };
    Some((value, predicate, Int::new(number as u128, function.definition(value).ty.width()?)))
}

/// The constant max of a loop bounds its exact count, and through that some of its parts.
pub fn ceilings(answers: &Answers, l: Loop) -> FxHashMap<Formula, u128> {
    let (formulas, counts) = (&answers.formulas, &answers.loops[l.index()].counts);
    let first = counts.exact.zip(counts.constant_max.map(Int::unsigned));
    let inner = |&(formula, most): &(Formula, u128)| match (formulas[formula].shape, &formulas[formula].operands[..]) {
        (Shape::Apply(Operator::Extend(Unsigned)), &[operand]) => Some((operand, most)),
        (Shape::Apply(Operator::Div(Unsigned)), &[dividend, divisor]) => {
            Some((dividend, most.checked_add(1)?.checked_mul(formulas.constant(divisor)?.unsigned())?.checked_sub(1)?))
        }
        _ => None,
    };
    std::iter::successors(first, inner).collect()
}

/// The comparisons with constants on the edges that every path into `l` takes.
pub fn guards(subject: &Subject, l: Loop) -> Vec<Guard> {
    let Subject { function, flow, .. } = *subject;
    let original = |value: Value| {
        let copied = |&value: &Value| {
            Some(function.definition(value)).filter(|it| matches!(it.op, Op::Copy)).map(|it| it.operands[0])
        };
        std::iter::successors(Some(value), copied).take(GUARDS_SEARCHED).last().unwrap_or(value)
    };
    let dominators = std::iter::successors(Some(flow.header(l)), |&block| flow.immediate_dominator(block));
    let guard = |block| {
        let &[from] = (if block == flow.header(l) { flow.entries(l) } else { flow.predecessors(block) }) else {
            return None;
        };
        let branch = function.definition(function.terminator(from));
        let (Op::Branch, &[on_true, on_false]) = (branch.op, function.successors(from)) else { return None };
        let test = function.definition(branch.operands[0]);
        let Op::Compare(predicate) = test.op else { return None };
        let limit = function.constant(test.operands[1]).filter(|_| on_true != on_false)?;
        Some((original(test.operands[0]), if block == on_true { predicate } else { predicate.negated() }, limit))
    };
    dominators.take(GUARDS_SEARCHED).filter_map(guard).collect()
}

/// The `bounds` of a name that is read under `sign`, given that it passes a test against `limit`.
pub fn narrowed(bounds: Bounds, sign: Sign, predicate: Predicate, limit: Int) -> Bounds {
    let (low, high) = bounds?;
    let passing = |tested: Sign, slack: i128, is_upper: bool| {
        let ((least, greatest), limit) =
            (type_bounds(tested, limit.width())?, Expression::constant(limit, tested).as_number()?);
        let passing = if is_upper { (least, limit.checked_sub(slack)?) } else { (limit.checked_add(slack)?, greatest) };
        Some(passing)
    };
    let (tested, passing) = match predicate {
        Predicate::Eq => return bounds,
        Predicate::Ne => {
            let excluded = Expression::constant(limit, sign).as_number();
            return Some((low + i128::from(excluded == Some(low)), high - i128::from(excluded == Some(high))));
        }
        Predicate::Less(tested) => (tested, passing(tested, 1, true)),
        Predicate::AtMost(tested) => (tested, passing(tested, 0, true)),
        Predicate::Greater(tested) => (tested, passing(tested, 1, false)),
        Predicate::AtLeast(tested) => (tested, passing(tested, 0, false)),
    };
    // Both signs read the same where the top bit is clear.
    let reads_alike = |&(from, to): &(i128, i128)| {
        tested == sign || (from >= 0 && to <= Int::largest(Signed, limit.width()).signed())
    };
    let narrower = passing.filter(reads_alike).map(|(from, to)| (low.max(from), high.min(to)));
    narrower.filter(|(from, to)| from <= to).or(bounds)
}
