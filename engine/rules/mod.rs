//! Rule files: reading them, checking them and compiling them to plans that the solver runs.

mod compile;
mod error;
mod expression;
mod file;
mod format;
pub(crate) mod hooks;
mod load;
mod needs;
pub(crate) mod operators;
mod pattern;
pub(crate) mod plan;
mod prepared;
mod strata;
pub mod syntax;

use std::sync::Arc;

use indexmap::IndexMap;

pub use self::error::{Place, RuleError};
pub use self::file::RuleFile;
pub use self::format::Merge;
use self::plan::{Plan, Register, Step};
use self::syntax::Sexp;
use super::answer::Reason;
use super::terms::Shapes;

/// The type of a column or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A natural loop.
    Loop,
    /// A basic block.
    Block,
    /// An argument, instruction or constant of the IR.
    Value,
    /// An expression in wrapping arithmetic. A condition is a term of width 1.
    Term,
    /// A set of moments in a run, with what is known at them.
    Scope,
    /// `signed` or `unsigned`.
    Sign,
    /// A number of bits.
    Width,
    /// A linear expression in unbounded integers.
    Number,
    /// A comparison of two numbers.
    Inequality,
    /// A flag of an instruction.
    Flag,
    /// A declared reason why a count is unknown.
    Reason,
}

impl Type {
    const NAMES: [(&'static str, Type); 11] = [
        ("loop", Type::Loop),
        ("block", Type::Block),
        ("value", Type::Value),
        ("term", Type::Term),
        ("scope", Type::Scope),
        ("sign", Type::Sign),
        ("width", Type::Width),
        ("number", Type::Number),
        ("inequality", Type::Inequality),
        ("flag", Type::Flag),
        ("reason", Type::Reason),
    ];
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(Type::NAMES[*self as usize].0)
    }
}

/// A relation of a [`RuleSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RelationId(pub(crate) u16);

/// A rule or rewrite of a [`RuleSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(pub(crate) u16);

impl RuleId {
    /// The position in [`RuleSet::rules`].
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A declared relation. Its facts are derived on demand, for the values that a premise gives to its first columns.
#[derive(Debug)]
pub struct Relation {
    /// Its name.
    pub name: String,
    /// What a fact means, in words.
    pub doc: String,
    /// What a fact means, as a statement that can be held against runs.
    pub means: Option<Sexp>,
    /// The names and types of its columns, the given ones first.
    pub columns: Vec<(String, Type)>,
    /// How many columns are given.
    pub given: usize,
    /// How its facts merge.
    pub merge: Merge,
    /// Where it is declared.
    pub place: Place,
    /// Whether a fact may rest on an assumption.
    pub(crate) may_assume: bool,
    /// Whether the absence of a fact shows that it is false.
    pub(crate) exact: bool,
}

/// What a rule concludes.
#[derive(Debug)]
pub enum Conclusion {
    /// Two terms are equal for all values of their leaves.
    Rewrite {
        /// The pattern.
        from: Sexp,
        /// The term that replaces it.
        to: Sexp,
    },
    /// A fact of a relation.
    Fact {
        /// The relation.
        relation: RelationId,
        /// The fact as written.
        text: Sexp,
    },
}

/// A checked and compiled rule or rewrite.
#[derive(Debug)]
pub struct Rule {
    /// Its name.
    pub name: Arc<str>,
    /// Why it is true.
    pub doc: String,
    /// Where its name is written.
    pub place: Place,
    /// Its premises, in order.
    pub premises: Vec<Sexp>,
    /// Its conclusion.
    pub conclusion: Conclusion,
    /// Its variables, with the `?`, in the order in which they are bound. Those local to one premise are left out.
    pub variables: Vec<Variable>,
    pub(crate) plan: Plan,
    /// Whether a premise is `assume`, so that the rule is idle unless assumptions are allowed.
    pub(crate) assumes: bool,
}

impl Rule {
    /// Whether it is a rewrite, and not a derivation rule.
    pub fn is_rewrite(&self) -> bool {
        matches!(self.conclusion, Conclusion::Rewrite { .. })
    }
}

/// A variable of a rule.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name, with the `?`.
    pub name: Sexp,
    /// Its type.
    pub ty: Type,
    pub(crate) register: Register,
}

/// The rules that conclude a relation, in the order in which they are tried, with all else that a goal needs.
#[derive(Debug)]
pub(crate) struct Procedure {
    pub(crate) trials: Vec<Trial>,
    pub(crate) merge: Merge,
    /// How many columns are found.
    pub(crate) finds: usize,
}

/// A derivation rule, as the solver runs it.
#[derive(Debug)]
pub(crate) struct Trial {
    pub(crate) rule: RuleId,
    pub(crate) steps: Arc<[Step]>,
    pub(crate) results: [Register; plan::MAX_FOUND],
    /// As [`Rule::assumes`].
    pub(crate) assumes: bool,
    /// What shows at a glance that the rule cannot apply: it needs one of the shapes in this given column.
    pub(crate) filter: Filter,
    pub(crate) shapes: Shapes,
}

/// The given column that a [`Trial`] looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Filter {
    None,
    Term(Register),
    Value(Register),
}

/// A rewrite in the index by root operator.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) rule: RuleId,
    pub(crate) steps: Arc<[Step]>,
    pub(crate) result: Register,
    /// The term must have this many summands.
    pub(crate) summands: u32,
    pub(crate) needs: needs::Needs,
}

/// Rule files, checked and compiled. One set serves any number of threads.
#[derive(Debug)]
pub struct RuleSet {
    relations: IndexMap<String, Relation, rustc_hash::FxBuildHasher>,
    procedures: Vec<Procedure>,
    reasons: Vec<Reason>,
    rules: Vec<Rule>,
    rewrites_by_shape: Vec<Vec<Candidate>>,
    pub(crate) hooks: hooks::Hooks,
    /// The kinds of instruction for which some rule may give a term.
    pub(crate) ruled_instructions: Shapes,
}

impl RuleSet {
    /// The rules that are built into the program.
    pub fn shipped() -> RuleSet {
        RuleSet::load(&RuleFile::shipped(), &[], &[]).expect("a test loads the shipped rules")
    }

    /// Every rule and rewrite.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = (RuleId, &Rule)> {
        self.rules.iter().enumerate().map(|(index, rule)| (RuleId(index as u16), rule))
    }

    /// The rule or rewrite of this name.
    pub fn rule_named(&self, name: &str) -> Result<RuleId, Box<RuleError>> {
        let found = self.rules().find(|(_, rule)| *rule.name == *name).map(|(id, _)| id);
        found.ok_or_else(|| RuleError::no_rule(name, self.rules.iter().map(|rule| &*rule.name)))
    }

    /// Every relation.
    pub fn relations(&self) -> impl ExactSizeIterator<Item = (RelationId, &Relation)> {
        self.relations.values().enumerate().map(|(index, relation)| (RelationId(index as u16), relation))
    }

    /// The relation of this name.
    pub fn relation_named(&self, name: &str) -> Option<RelationId> {
        self.relations.get_index_of(name).map(|index| RelationId(index as u16))
    }

    /// Every declared reason.
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons
    }

    #[inline]
    pub(crate) fn procedure(&self, relation: RelationId) -> &Procedure {
        &self.procedures[usize::from(relation.0)]
    }

    #[inline]
    pub(crate) fn rewrites_of(&self, shape: Shapes) -> &[Candidate] {
        &self.rewrites_by_shape[shape.trailing_zeros() as usize]
    }
}

impl std::ops::Index<RuleId> for RuleSet {
    type Output = Rule;

    #[inline]
    fn index(&self, id: RuleId) -> &Rule {
        &self.rules[id.index()]
    }
}

impl std::ops::Index<RelationId> for RuleSet {
    type Output = Relation;

    #[inline]
    fn index(&self, id: RelationId) -> &Relation {
        &self.relations[usize::from(id.0)]
    }
}
