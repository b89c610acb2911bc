//! Single questions through the library.

use backedge::engine::int::{Int, Sign};
use backedge::engine::ir::{Block, Flow, Loop, Predicate, Value};
use backedge::engine::operator::Operator;
use backedge::engine::rules::RuleSet;
use backedge::engine::{Analysis, Monotonicity, Term};
use backedge::llvm::Module;

const TEXT: &str = "
define void @f(i32 %n, i32 %m) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %i
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}";

const LOOP: Loop = Loop(0);

/// Runs `test` on the terms of `%n`, `%m`, `%i`, `%sum` and `%next`.
fn with_terms(test: impl FnOnce(&mut Analysis, [Term; 5])) {
    let (rules, module, arena) = (RuleSet::shipped(), Module::parse(TEXT.as_bytes()).unwrap(), bumpalo::Bump::new());
    let (function, _) = module.function(0, &arena).unwrap();
    let flow = Flow::new(&function);
    let mut analysis = Analysis::new(&rules, &function, &flow, &[]);
    let terms = [0, 1, 4, 5, 7].map(|index| analysis.term(Value(index)).unwrap());
    test(&mut analysis, terms);
}

fn number(analysis: &mut Analysis, value: u128) -> Term {
    analysis.constant(Int::new(value, 32))
}

#[test]
fn a_predicate_is_known_only_where_it_holds() {
    with_terms(|analysis, [n, _, i, _, next]| {
        let zero = number(analysis, 0);
        let [positive, inside, next_inside] = [(zero, n), (i, n), (next, n)]
            .map(|(low, high)| analysis.compare(Predicate::Less(Sign::Signed), low, high).unwrap());
        assert!(analysis.is_known_at(Block(1), positive) && !analysis.is_known_at(Block(2), positive));
        assert!(analysis.is_known_on_entry(LOOP, inside) && !analysis.is_known_on_entry(LOOP, next_inside));
        assert!(analysis.is_known_in_every_round(LOOP, inside) && !analysis.is_known_in_every_round(LOOP, next_inside));
        assert!(analysis.is_known_on_backedge(LOOP, next_inside));
    });
}

#[test]
fn an_order_against_a_rising_counter_is_monotonic() {
    with_terms(|analysis, [_, m, i, sum, _]| {
        let scope = analysis.in_block(Block(1));
        let mut monotonicity = |low, high| {
            let condition = analysis.compare(Predicate::Less(Sign::Signed), low, high).unwrap();
            analysis.monotonicity(LOOP, scope, condition)
        };
        assert_eq!(monotonicity(i, m), Some(Monotonicity::StaysFalse));
        assert_eq!(monotonicity(m, i), Some(Monotonicity::StaysTrue));
        assert_eq!(monotonicity(sum, m), None);
    });
}

#[test]
fn a_polynomial_is_exact_in_a_late_round() {
    with_terms(|analysis, [_, _, _, sum, _]| {
        let round = number(analysis, 1_000_000);
        let value = analysis.at_round(LOOP, sum, round).unwrap();
        assert_eq!(analysis.as_constant(value), Some(Int::new(1_000_000 * 999_999 / 2, 32)));
    });
}

#[test]
fn division_gives_a_quotient_and_a_remainder() {
    with_terms(|analysis, [n, m, ..]| {
        let [two, four, nine, one] = [2, 4, 9, 1].map(|value| number(analysis, value));
        let start = analysis.apply(Operator::Add, &[nine, n]).unwrap();
        let step = analysis.apply(Operator::Mul, &[four, m]).unwrap();
        let dividend = analysis.recurrence(LOOP, start, step).unwrap();

        let by_four = (analysis.recurrence(LOOP, two, m).unwrap(), analysis.apply(Operator::Add, &[one, n]).unwrap());
        assert_eq!(analysis.divide(dividend, four), Some(by_four));
        let zero = number(analysis, 0);
        let by_m = (analysis.recurrence(LOOP, zero, four).unwrap(), start);
        assert_eq!(analysis.divide(dividend, m), Some(by_m));
    });
}
