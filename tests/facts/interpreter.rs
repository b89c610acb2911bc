use backedge::engine::answer::{Answers, Counts, LoopAnswer};
use backedge::engine::formula::{FormulaNode, Shape};
use backedge::engine::int::Int;
use backedge::engine::interpret::{Claim, CountKind, Datum, Effort, End, Input, Machine, judge};
use backedge::engine::ir::Loop;

use crate::{value, with_function};

fn returned(int: i128) -> End {
    End::Returned(Some(Datum::Bits(Int::new(int as u128, 8))))
}

#[test]
fn instructions_follow_the_language_reference() {
    let poison = End::Returned(Some(Datum::Poison));
    let cases = [
        ("%r = add i8 127, 1", returned(-128)),
        ("%r = add nuw i8 127, 1", returned(-128)),
        ("%r = add nsw i8 127, 1", poison),
        ("%r = sub nuw i8 0, 1", poison),
        ("%r = shl nsw i8 64, 1", poison),
        ("%r = shl nuw i8 64, 1", returned(-128)),
        ("%r = lshr i8 1, 8", poison),
        ("%r = ashr exact i8 -3, 1", poison),
        ("%r = or disjoint i8 3, 1", poison),
        ("%r = trunc nsw i16 -1 to i8", returned(-1)),
        ("%r = trunc nuw i16 -1 to i8", poison),
        ("%r = zext nneg i4 -1 to i8", poison),
        ("%r = srem i8 -7, 2", returned(-1)),
        ("%r = udiv i8 1, 0", End::Discarded),
        ("%r = sdiv i8 -128, -1", End::Discarded),
        ("%r = select i1 true, i8 1, i8 poison", returned(1)),
        ("%c = icmp samesign ult i8 1, -1  %r = zext i1 %c to i8", poison),
        ("%r = call i8 @llvm.ssub.sat.i8(i8 0, i8 -128)", returned(127)),
        ("%r = call i8 @llvm.abs.i8(i8 -128, i1 true)", poison),
        ("%x = fadd float 1.5, 2.0  %r = fptosi float %x to i8", returned(3)),
        ("%r = fptosi float 128.0 to i8", poison),
        (
            "%p = alloca i16  store i16 258, ptr %p  %q = getelementptr i8, ptr %p, i64 1  %r = load i8, ptr %q",
            returned(1),
        ),
        ("%p = alloca i16  %q = getelementptr i8, ptr %p, i64 2  %r = load i8, ptr %q", End::Discarded),
        ("%p = alloca i16  %q = getelementptr inbounds i8, ptr %p, i64 3  %r = ptrtoint ptr %q to i8", poison),
        ("%p = alloca i16  %q = getelementptr nuw i8, ptr %p, i64 -1  %r = ptrtoint ptr %q to i8", poison),
        ("%r = load i8, ptr @seven", returned(7)),
        ("%r = load i8, ptr @seven, !range !0", poison),
        ("br i1 poison, label %x, label %x  x: %r = add i8 0, 0", End::Discarded),
        ("br label %x  x: br i1 true, label %x, label %y  y: %r = add i8 0, 0", End::Endless),
        ("br label %x  x: br i1 true, label %x, label %y, !llvm.loop !1  y: %r = add i8 0, 0", End::Discarded),
    ];
    for (body, end) in cases {
        let text = format!(
            "define i8 @f() {{ {body}  ret i8 %r }}
            @seven = constant i8 7
            declare i8 @llvm.ssub.sat.i8(i8, i8)
            declare i8 @llvm.abs.i8(i8, i1)
            !0 = !{{i8 0, i8 7}}
            !1 = distinct !{{!1, !2}}
            !2 = !{{!\"llvm.loop.mustprogress\"}}"
        );
        let run =
            with_function(&text, |function, flow| Machine::new(function, flow, 100).run(&Input::default(), &mut ()));
        assert_eq!(run.end, end, "{body}");
    }
}

/// The claims that runs break, when a loop that takes `%n` backedges has true answers that `alter` has changed.
fn broken(alter: impl FnOnce(&mut LoopAnswer)) -> Vec<CountKind> {
    let text = "define void @f(i4 %n) {
        entry: br label %loop
        loop:
          %i = phi i4 [ 0, %entry ], [ %next, %loop ]
          %next = add i4 %i, 1
          %done = icmp eq i4 %i, %n
          br i1 %done, label %exit, label %loop
        exit: ret void
        }";
    with_function(text, |function, flow| {
        let mut answers = Answers::default();
        let n = Some(answers.formulas.add(FormulaNode {
            shape: Shape::Value(value(function, "%n")),
            width: 4,
            operands: [][..].into(),
        }));
        let mut answer = LoopAnswer {
            counts: Counts { exact: n, constant_max: Some(Int::new(15, 4)), symbolic_max: n },
            minimum: n,
            ..LoopAnswer::unknown(Loop(0))
        };
        alter(&mut answer);
        answers.loops.push(answer);
        let kind =
            |claim| if let Claim::Count(_, None, kind) = claim { kind } else { panic!("{claim:?} was not made") };
        judge(function, flow, &answers, Effort::default()).breaches.iter().map(|breach| kind(breach.claim)).collect()
    })
}

#[test]
fn the_judge_breaks_false_answers_and_no_others() {
    assert_eq!(broken(|_| {}), []);
    assert_eq!(broken(|answer| answer.counts.constant_max = Some(Int::new(14, 4))), [CountKind::ConstantMax]);
    assert_eq!(broken(|answer| answer.max_or_zero = true), [CountKind::MaxOrZero]);
    assert_eq!(broken(|answer| answer.trip_multiple = 2), [CountKind::TripMultiple]);
    assert_eq!(broken(|answer| answer.never_ends = true), [CountKind::NeverEnds]);
}
