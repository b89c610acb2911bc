//! What a rule is compiled to: steps over a frame of registers.

use std::sync::Arc;

use super::operators::Spelling;
use super::{RelationId, Type};
use crate::engine::builtins::{BuiltinId, Function, MAX_ARGUMENTS, Relation, Run, Test};
use crate::engine::operator::Operator;
use crate::engine::terms::Shapes;

/// A value of any [`Type`](super::Type).
pub(crate) type Cell = u32;

pub(crate) type Register = u8;

/// How many registers a rule may use.
pub(crate) const REGISTERS: usize = 30;

/// How many columns of a relation may be given.
pub(crate) const MAX_GIVEN: usize = 6;

/// How many columns of a relation may be found.
pub(crate) const MAX_FOUND: usize = 3;

/// The registers that hold the arguments of a premise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Registers {
    /// Those past the count are of no use.
    pub(crate) padded: [Register; MAX_GIVEN],
    count: u8,
}

impl FromIterator<Register> for Registers {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Self {
        let mut all = Registers { padded: [0; MAX_GIVEN], count: 0 };
        for register in registers {
            all.padded[usize::from(all.count)] = register;
            all.count += 1;
        }
        all
    }
}

impl std::ops::Deref for Registers {
    type Target = [Register];

    #[inline]
    fn deref(&self) -> &[Register] {
        &self.padded[..usize::from(self.count).min(MAX_GIVEN)]
    }
}

/// Where a constant term takes its width from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Like {
    Condition,
    Term(Register),
}

/// Terms or numbers that are added or subtracted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summands {
    pub(crate) registers: Registers,
    /// A bit for each that is subtracted.
    negated: u8,
}

impl Summands {
    /// At most [`MAX_GIVEN`] registers, each with whether it is subtracted.
    pub(super) fn new(parts: &[(bool, Register)]) -> Summands {
        let negated = parts.iter().rev().fold(0, |bits, part| bits << 1 | u8::from(part.0));
        Summands { registers: parts.iter().map(|part| part.1).collect(), negated }
    }

    /// Each register, after its coefficient.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (i128, Register)> {
        let unit = |at: usize| 1 - 2 * i128::from(self.negated >> at & 1);
        self.registers.iter().enumerate().map(move |(at, &register)| (unit(at), register))
    }
}

/// A way to take a term apart.
#[derive(Clone, Copy, Debug)]
pub(crate) enum View {
    /// The arguments of an operator, as in [`Step::Apply`]. More than two operands are seen as one and the rest.
    Operator(Spelling),
    /// The loop, start and step of a recurrence: of the loop in a register, or else of its latest loop.
    Recurrence { of: Option<Register>, affine: bool },
    /// Each summand of a sum, or its negation. Unless `scaled`, only atoms.
    Summand { negated: bool, scaled: bool },
    /// Each atom of a sum, then its coefficient or the negation of that.
    Atom { negated: bool },
    /// The constant of a sum, unless it is zero.
    Offset,
}

/// How [`Step::Fold`] combines values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Combine {
    /// Terms, after zero-extension to the widest.
    Terms(Operator),
    /// Numbers, which are added.
    Sum,
    /// Constant numbers, of which the least or the greatest is kept.
    Extreme { least: bool },
    /// Constant numbers, by their greatest common divisor.
    Gcd,
    /// All must be equal.
    Same,
}

/// Each solution of `each` extends to one of the body, or else to one of the excuse. Their steps follow in that order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fold {
    pub(crate) each: u16,
    pub(crate) body: u16,
    pub(crate) excuse: Option<u16>,
    /// A register of the body's solutions is combined into another.
    pub(crate) gather: Option<(Combine, Register, Register)>,
}

impl Fold {
    /// The steps of its three parts, among those that are `inside` it.
    #[inline]
    pub(crate) fn parts<'p>(&self, inside: &'p [Step]) -> (&'p [Step], &'p [Step], Option<&'p [Step]>) {
        let (each, rest) = inside.split_at(self.each as usize);
        let (body, excuse) = rest.split_at(self.body as usize);
        (each, body, self.excuse.map(|_| excuse))
    }
}

/// A builtin, with the registers of its arguments and of its first result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Base {
    pub(crate) builtin: BuiltinId,
    pub(crate) given: [Register; MAX_ARGUMENTS],
    pub(crate) out: Register,
}

/// One step of a plan. Results go to consecutive registers from `out`.
///
/// An expression is a step for each operation, operands first, and the steps of a nested premise follow the step that
/// runs them. So a rule is read from memory in one sweep.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Step {
    Put {
        out: Register,
        cell: Cell,
    },
    Literal {
        out: Register,
        like: Like,
        value: Box<i128>,
    },
    /// A constant number that has no fixed id.
    Number {
        out: Register,
        value: Box<i128>,
    },
    /// A constant plus one or more terms.
    Sum {
        out: Register,
        parts: Summands,
        constant: i32,
    },
    NumberSum {
        out: Register,
        parts: Summands,
        constant: i32,
    },
    /// An operator on its sign if it takes one, its terms, and its width if it is a cast.
    Apply {
        out: Register,
        spelling: Spelling,
        arguments: Registers,
    },
    IsCell {
        subject: Register,
        cell: Cell,
    },
    IsSame {
        subject: Register,
        other: Register,
    },
    IsLiteral {
        subject: Register,
        value: i64,
    },
    HasShape {
        subject: Register,
        shapes: Shapes,
    },
    /// One of the terms counts rounds, as it must for their sum to be a recurrence.
    SomeRecurs(Registers),
    /// What is left of the sum `subject`, if that has at least `by` fewer summands. A longer rest is never made, since
    /// it could match the same rewrite without end.
    Rest {
        out: Register,
        subject: Register,
        by: u8,
        rest: Summands,
    },
    /// The term, or for a view of a sum the atom, must have one of the shapes.
    Unpack {
        subject: Register,
        out: Register,
        view: View,
        shapes: Shapes,
    },
    // These three run a builtin on values in registers. The copy of its code saves a step through memory.
    Test {
        base: Base,
        run: Test,
    },
    Call {
        base: Base,
        run: Function,
    },
    Find {
        base: Base,
        run: Relation,
    },
    /// Joins with a derived relation.
    Join {
        relation: RelationId,
        given: Registers,
        out: Register,
    },
    Assume {
        scope: Register,
        condition: Register,
    },
    /// The steps inside have no solution. If `logical`, that is a premise; if not, it only saves work.
    Absent {
        logical: bool,
        inside: u16,
    },
    /// One of the groups inside has a solution. The frame becomes the first one.
    Either {
        inside: u16,
    },
    /// Steps that are passed over, unless [`Step::Either`] runs them.
    Group {
        inside: u16,
    },
    Fold(Fold),
}

const _: () = assert!(size_of::<Step>() <= 16, "four steps share a cache line");

impl Step {
    /// The step that adds terms, or else numbers.
    pub(super) fn sum(ty: Type, out: Register, parts: Summands, constant: i32) -> Step {
        if ty == Type::Term { Step::Sum { out, parts, constant } } else { Step::NumberSum { out, parts, constant } }
    }

    /// The step that runs a builtin.
    pub(super) fn base(builtin: BuiltinId, given: Registers, out: Register) -> Step {
        let base = Base { builtin, given: std::array::from_fn(|at| given.padded[at]), out };
        match builtin.run {
            Run::Test(run) => Step::Test { base, run },
            Run::Function(run) => Step::Call { base, run },
            Run::Relation(run) => Step::Find { base, run },
        }
    }

    /// The builtin that it runs, if any.
    pub(crate) fn as_base(&self) -> Option<Base> {
        match *self {
            Step::Test { base, .. } | Step::Call { base, .. } | Step::Find { base, .. } => Some(base),
            _ => None,
        }
    }

    /// The steps that are nested in this one, and those after them, of the steps that `follow` it.
    #[inline(always)]
    pub(crate) fn split<'p>(&self, follow: &'p [Step]) -> (&'p [Step], &'p [Step]) {
        follow.split_at(match *self {
            Step::Absent { inside, .. } | Step::Either { inside } | Step::Group { inside } => inside.into(),
            Step::Fold(Fold { each, body, excuse, .. }) => {
                usize::from(each) + usize::from(body) + usize::from(excuse.unwrap_or(0))
            }
            _ => 0,
        })
    }
}

/// Each of `steps` that is nested in none of them, with the steps that are nested in it.
#[inline(always)]
pub(crate) fn outermost(mut steps: &[Step]) -> impl Iterator<Item = (&Step, &[Step])> {
    std::iter::from_fn(move || {
        let (step, follow) = steps.split_first()?;
        let inside;
        (inside, steps) = step.split(follow);
        Some((step, inside))
    })
}

/// Steps, in the order in which they run.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) steps: Arc<[Step]>,
    /// Where the steps of each premise start, then those of the conclusion.
    pub(crate) premise_starts: Vec<Start>,
    /// The registers that hold the new term, or the columns that are not given.
    pub(crate) results: Registers,
}

/// How many steps have run, and how many variables are bound, when a premise begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    pub(crate) step: usize,
    pub(crate) variables: usize,
}

/// Calls `visit` on every step, nested ones included, with whether it is under a `not` or supplies a fold's cases.
pub(super) fn each_step(steps: &[Step], needs_all: bool, visit: &mut impl FnMut(&Step, &[Step], bool)) {
    for (step, inside) in outermost(steps) {
        visit(step, inside, needs_all);
        let complete = match *step {
            _ if inside.is_empty() => continue,
            Step::Absent { logical: true, .. } => inside.len(),
            Step::Fold(fold) => fold.each.into(),
            _ => 0,
        };
        each_step(&inside[..complete], true, visit);
        each_step(&inside[complete..], needs_all, visit);
    }
}
