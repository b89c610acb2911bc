//! The relations that the transformations ask about. Where one is not declared, nothing is done on its account.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::engine::rules::hooks::find;
use crate::engine::rules::{RelationId, RuleError, RuleSet, Type};

macro_rules! questions {
    ($($field:ident = $name:literal [$($given:ident)*] -> [$($found:ident)*];)*) => {
        pub(super) struct Questions {
            $(pub $field: Option<RelationId>,)*
            /// What the target has answered. Its relations are about numbers, so that holds for every function.
            pub prices: RefCell<FxHashMap<(Option<RelationId>, [i128; 3]), Option<i128>>>,
        }

        impl Questions {
            pub fn find(rules: &RuleSet) -> Result<Questions, Box<RuleError>> {
                Ok(Questions { $($field: find(rules, $name, &[$(Type::$given),*], &[$(Type::$found),*])?,)* prices: RefCell::default() })
            }
        }
    };
}

questions! {
    surcharge = "surcharge" [Term] -> [Number];
    // Simplifying.
    replacement = "replacement" [Value] -> [Term Number];
    reusable = "reusable" [Value] -> [];
    merge_budget = "merge-budget" [Value] -> [Number];
    never_takes = "never-takes" [Loop Block Block] -> [];
    sign_is_idle = "sign-is-idle" [Value] -> [];
    deserves_flag = "deserves-flag" [Value Sign] -> [];
    // Leaving loops.
    final_value = "final-value" [Loop Scope Term] -> [Term];
    value_at_exit = "value-at-exit" [Loop Block Scope Value] -> [Term];
    exit_budgets = "exit-budgets" [Loop] -> [Number Number Number];
    idle_loop = "idle-loop" [Loop] -> [];
    predicated_test = "predicated-test" [Loop Block] -> [Term Number];
    // Tests.
    fails_in = "fails-in" [Loop Block] -> [Term];
    invariant_test = "invariant-test" [Loop Block] -> [Term Number];
    equality_test = "equality-test" [Loop Block Term] -> [Term];
    test_budgets = "test-budgets" [Loop Block] -> [Number Number];
    // Counters.
    wide_counter = "wide-counter" [Value Sign] -> [Sign];
    wide_operands = "wide-operands" [Value Sign] -> [Sign Sign];
    natural = "natural-at" [Value Value] -> [];
    whole_counter = "whole-counter" [Loop Value] -> [Block Width];
    // Strength reduction.
    shadow_counter = "shadow-counter" [Loop Value] -> [Number Number];
    reducible_value = "reducible-value" [Loop Value] -> [Term];
    rounds_to_limit = "rounds-to-limit" [Loop Block Term] -> [Term];
    test_without_max = "test-without-max" [Loop Block] -> [Sign Term Term];
    setup_budgets = "setup-budgets" [Loop] -> [Number Number];
    // The target.
    scale = "scale" [Number] -> [Number];
    address_cost = "address-cost" [Number Number Number] -> [Number];
    sum_cost = "sum-cost" [Number Number Number] -> [Number];
    step_cost = "step-cost" [Number Number] -> [Number];
    test_cost = "test-cost" [Number] -> [Number];
    immediate = "immediate" [Number] -> [];
    register_cost = "register-cost" [Number] -> [Number];
}
