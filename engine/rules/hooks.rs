//! The relations that the engine itself asks about. Where one is not declared, the engine has no answer to it.

use super::error::Checked;
use super::{RelationId, RuleError, RuleSet, Type};

macro_rules! hooks {
    ($($field:ident = $name:literal [$($given:ident)*] -> [$($found:ident)*];)*) => {
        #[derive(Debug, Default)]
        pub(crate) struct Hooks {
            $(pub(crate) $field: Option<RelationId>,)*
        }

        impl Hooks {
            pub(super) fn find(rules: &RuleSet) -> Checked<Hooks> {
                Ok(Hooks { $($field: find(rules, $name, &[$(Type::$given),*], &[$(Type::$found),*])?,)* })
            }
        }
    };
}

hooks! {
    // For lowering and for the prover.
    value_term = "value-term" [Value] -> [Term];
    flagged_step = "flagged-step" [Loop Scope Sign Term] -> [Number];
    exact_step = "exact-step" [Loop Scope Sign Term] -> [Number];
    always = "always" [Scope Term] -> [Term];
    limit = "limit" [Loop] -> [Scope Term];
    // For the answers about a loop.
    exact_count = "exact-count" [Loop] -> [Term];
    constant_max = "constant-max" [Loop] -> [Number];
    symbolic_max = "symbolic-max" [Loop] -> [Term];
    exit_count = "exit-count" [Loop Block] -> [Term];
    exit_constant_max = "exit-constant-max" [Loop Block] -> [Number];
    exit_symbolic_max = "exit-symbolic-max" [Loop Block] -> [Term];
    why_unknown = "why-unknown" [Loop] -> [Reason];
    max_or_zero = "max-or-zero" [Loop] -> [Number];
    trip_multiple = "trip-multiple" [Loop] -> [Number];
    min_count = "min-count" [Loop] -> [Term];
    never_ends = "never-ends" [Loop] -> [];
    total_rounds = "total-rounds" [Loop] -> [Term];
    // For the answers about a value.
    simplified = "simplified" [Scope Term] -> [Term];
    exit_value = "exit-value" [Loop Scope Term] -> [Term];
    no_wrap = "no-wrap" [Loop Scope Sign Term] -> [];
    no_self_wrap = "no-self-wrap" [Loop Scope Term] -> [];
    by_induction = "by-induction" [Loop Term] -> [];
    monotonic = "monotonic" [Loop Scope Term] -> [Term];
}

pub(crate) fn find(rules: &RuleSet, name: &str, given: &[Type], found: &[Type]) -> Checked<Option<RelationId>> {
    let Some(id) = rules.relation_named(name) else { return Ok(None) };
    let relation = &rules[id];
    if relation.given == given.len() && relation.columns.iter().map(|column| &column.1).eq(given.iter().chain(found)) {
        return Ok(Some(id));
    }
    let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(" ");
    Err(RuleError::at(&relation.place, format!("the engine asks about `{name}`, and expects other columns"))
        .help(format!("it is given \"{}\" and finds \"{}\"", list(given), list(found))))
}
