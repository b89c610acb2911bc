//! A record of what the rules did for one function. Only an analysis that asks for it pays for it.

mod provenance;
mod recorder;

use std::time::Duration;

pub use self::provenance::Provenance;
pub(crate) use self::recorder::Recorder;
use crate::engine::builtins::{Builtin, Datum};
use crate::engine::ir::Value;
use crate::engine::rules::{RelationId, RuleId};
use crate::engine::terms::Term;

/// A row of a derived relation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    /// The relation.
    pub relation: RelationId,
    /// All columns, the given ones first.
    pub columns: Vec<Datum>,
    /// The conditions that it rests on.
    pub assumptions: Vec<Term>,
}

/// Something that a derivation used.
#[derive(Clone, Debug)]
pub enum Support {
    /// A fact that a premise named.
    Fact(Fact),
    /// A fact that the prover or the lowering of a value asked for on the way.
    Consulted(Fact),
    /// A built-in relation, with all its columns.
    Base(&'static Builtin, Vec<Datum>),
    /// The term of a value: an index into [`Trace::lowerings`].
    Lowered(usize),
    /// A rewrite that a term went through as it was made: an index into [`Trace::rewrites`].
    Rewritten(usize),
}

/// A relation with values for its given columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// The relation.
    pub relation: RelationId,
    /// The given columns.
    pub given: Vec<Datum>,
}

/// One solution of a derivation rule.
#[derive(Clone, Debug)]
pub struct Derivation {
    /// The rule.
    pub rule: RuleId,
    /// What it concluded, before any merge.
    pub fact: Fact,
    /// The values of the rule's variables, in their order.
    pub bindings: Vec<Datum>,
    /// What it used, in order.
    pub supports: Vec<Support>,
}

/// A rule or rewrite that was tried and had no solution.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The rule.
    pub rule: RuleId,
    /// The given columns of the goal, or the node that a rewrite was tried on.
    pub given: Vec<Datum>,
    /// Whether assumptions were allowed.
    pub assuming: bool,
    /// The last premise that was reached, or none if the goal did not match the conclusion. The number of premises
    /// stands for computing the conclusion.
    pub premise: Option<usize>,
    /// The values of the first few variables: those that were bound before that premise.
    pub bindings: Vec<Datum>,
    /// What that premise asked and got no fact for.
    pub unmet: Vec<Question>,
}

/// The making of the term of a value. The values on a cycle are lowered again once its phi has a term.
#[derive(Clone, Debug)]
pub struct Lowering {
    /// The value.
    pub value: Value,
    /// Its term.
    pub term: Term,
    /// The facts, operands and rewrites that went into it.
    pub supports: Vec<Support>,
}

/// One application of a rewrite.
#[derive(Clone, Copy, Debug)]
pub struct Rewritten {
    /// The rewrite.
    pub rule: RuleId,
    /// The node that it matched. It is not a normal form, so no other term contains it.
    pub from: Term,
    /// The normal form that it merged with.
    pub to: Term,
}

/// How much one rule ran.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// How often it was tried.
    pub attempts: u64,
    /// Its time, less that of the rules which ran inside it.
    pub time: Duration,
}

/// What the rules did, in order.
#[derive(Debug, Default)]
pub struct Trace {
    /// Every solution of a derivation rule. The facts that one used come before it.
    pub derivations: Vec<Derivation>,
    /// Every attempt without a solution.
    pub failures: Vec<Failure>,
    /// Every application of a rewrite.
    pub rewrites: Vec<Rewritten>,
    /// Every term that was made for a value.
    pub lowerings: Vec<Lowering>,
    /// The facts that were asked for from outside the rules, and so became answers.
    pub answers: Vec<Fact>,
    /// The effort of each rule, by [`RuleId::index`].
    pub efforts: Vec<Effort>,
    /// For each of `rewrites`, those that went into its result.
    inside_rewrites: Vec<Vec<Support>>,
}
