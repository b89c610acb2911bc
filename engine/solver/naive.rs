//! A plain evaluator, against which the solver is tested.
