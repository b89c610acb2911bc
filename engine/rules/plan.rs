//! What a rule is compiled to: steps over a frame of registers.

use super::RelationId;
use super::operators::Spelling;
use crate::engine::builtins::{Builtin, Run};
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

impl Registers {
    /// The first registers of a frame.
    pub(crate) const FIRST: Registers = Registers { padded: [0, 1, 2, 3, 4, 5], count: MAX_GIVEN as u8 };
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

/// Computes one cell, or fails.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Expr {
    Register(Register),
    Cell(Cell),
    /// The width of a term.
    WidthOf(Box<Expr>),
    /// A constant term of the given width.
    Literal(i128, Box<Expr>),
    /// A constant plus multiples of one or more terms.
    Sum(i128, Vec<(i128, Expr)>),
    /// A constant plus multiples of numbers.
    NumberSum(i128, Vec<(i128, Expr)>),
    /// An operator on its sign if it takes one, its terms, and its width if it is a cast.
    Apply(Spelling, Vec<Expr>),
    Call(&'static Builtin, Vec<Expr>),
}

impl Expr {
    /// The register, if the expression is nothing else.
    pub(super) fn register(&self) -> Option<Register> {
        if let Expr::Register(register) = *self { Some(register) } else { None }
    }
}

/// A way to take a term apart.
#[derive(Clone, Copy, Debug)]
pub(crate) enum View {
    /// The arguments of an operator, as in [`Expr::Apply`]. More than two operands are seen as one and the rest.
    Operator(Spelling, Shapes),
    /// The loop, start and step of a recurrence: of the loop in a register, or else of its latest loop.
    Recurrence { of: Option<Register>, affine: bool },
    /// Each summand of a sum, or its negation. Unless `scaled`, only atoms. The atom has one of the shapes.
    Summand { negated: bool, scaled: bool, shapes: Shapes },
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

/// Each solution of `each` extends to one of `body`, or else to one of `excuse`. With `gather`, a register of the body's
/// solutions is combined into another.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub(crate) each: Plan,
    pub(crate) body: Plan,
    pub(crate) excuse: Option<Plan>,
    pub(crate) gather: Option<(Combine, Register, Register)>,
}

/// One step of a plan. Results go to consecutive registers from `out`. Steps are small, so that all plans fit a cache.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Step {
    Set {
        out: Register,
        value: Box<Expr>,
    },
    Equal {
        subject: Register,
        value: Box<Expr>,
    },
    IsLiteral {
        subject: Register,
        value: i64,
    },
    IsConstant {
        subject: Register,
    },
    /// One of the terms counts rounds, as it must for their sum to be a recurrence.
    SomeRecurs(Registers),
    /// What is left of the sum `subject`, if that has at least `by` fewer summands. A longer rest is never made, since
    /// it could match the same rewrite without end.
    Rest {
        out: Register,
        subject: Register,
        by: usize,
        parts: Box<[(i128, Expr)]>,
    },
    Unpack {
        subject: Register,
        out: Register,
        view: View,
    },
    /// Runs a builtin: a premise, or a function of values that are in registers.
    Base {
        given: Registers,
        out: Register,
        /// A copy of the builtin's code, which saves a step through memory.
        run: Run,
        builtin: &'static Builtin,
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
    /// The plan has no solution. If `logical`, that is a premise; if not, it only saves work.
    Absent {
        logical: bool,
        plan: Box<Plan>,
    },
    /// Some plan has a solution. The frame becomes the first one.
    Either(Box<[Plan]>),
    Fold(Box<Fold>),
}

impl Step {
    /// The step that puts `value` in a register.
    pub(super) fn set(out: Register, value: Expr) -> Step {
        match value {
            Expr::Call(builtin, ref arguments) if let Some(given) = arguments.iter().map(Expr::register).collect() => {
                Step::Base { given, out, run: builtin.run, builtin }
            }
            _ => Step::Set { out, value: value.into() },
        }
    }
}

/// Steps, in the order in which they run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub(crate) steps: Vec<Step>,
    /// For the plan of a whole rule: where the steps of each premise start, then those of the conclusion.
    pub(crate) premise_starts: Vec<Start>,
}

/// How many steps have run, and how many variables are bound, when a premise begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    pub(crate) step: usize,
    pub(crate) variables: usize,
}

impl Plan {
    /// Calls `visit` on every step, nested ones included, with whether it is under a `not` or supplies a fold's cases.
    pub(super) fn each_step(&self, needs_all: bool, visit: &mut impl FnMut(&Step, bool)) {
        Plan::each_of(&self.steps, needs_all, visit);
    }

    pub(super) fn each_of(steps: &[Step], needs_all: bool, visit: &mut impl FnMut(&Step, bool)) {
        for step in steps {
            visit(step, needs_all);
            match step {
                Step::Absent { plan, logical } => plan.each_step(needs_all || *logical, visit),
                Step::Either(plans) => plans.iter().for_each(|plan| plan.each_step(needs_all, visit)),
                Step::Fold(fold) => {
                    fold.each.each_step(true, visit);
                    [&fold.body].into_iter().chain(&fold.excuse).for_each(|plan| plan.each_step(needs_all, visit));
                }
                _ => {}
            }
        }
    }
}
