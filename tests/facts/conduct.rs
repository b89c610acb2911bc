use backedge::engine::interpret::{Datum, Effort, End, Explorer, Leaving, Machine, Observer, State};
use backedge::engine::ir::{Block, Conduct, Flow, Function, Loop, Value, promote};
use backedge::generate;

use crate::{block, seeds, value, with_function};

/// A loop whose header and latch have some more instructions. `%next` is the increment, with `nsw`.
fn counting_loop(attributes: &str, header: &str, latch: &str) -> String {
    format!(
        "define void @f(i8 %n, i1 %c, ptr %p) {attributes} {{
        entry: br label %header
        header:
          %i = phi i8 [ 0, %entry ], [ %next, %latch ]
          {header}
        latch:
          %next = add nsw i8 %i, 1
          {latch}
        exit: ret void
        }}
        declare void @unknown()
        declare void @returns() willreturn nounwind
        declare void @reads() memory(read)
        declare void @takes(i8 noundef)"
    )
}

const ON: &str = "br label %latch";
const ROUND: &str = "br i1 %c, label %header, label %exit";

#[test]
fn poison_must_reach_undefined_behaviour() {
    let tested = "%t = icmp slt i8 %i, %n  br i1 %t, label %latch, label %exit";
    let after = |call| format!("call void @{call}()  {tested}");
    let short_circuit =
        "%t = icmp slt i8 %next, %n  %u = select i1 %c, i1 %t, i1 false  br i1 %u, label %header, label %exit";
    let then_round = |text| format!("{text}  {ROUND}");
    // The header, the latch, and whether `%next` is defined at the latch and on the backedge.
    let cases = [
        (ON, ROUND, false, false),
        (ON, "%t = icmp slt i8 %next, %n  br i1 %t, label %header, label %exit", true, true),
        (tested, "br label %header", true, true),
        (tested, ROUND, false, true),
        (&after("returns"), "br label %header", true, true),
        (&after("unknown"), "br label %header", false, false),
        (ON, short_circuit, false, true),
        (ON, &then_round("%q = getelementptr i8, ptr %p, i8 %next  store i8 0, ptr %q"), true, true),
        (ON, &then_round("store i8 %next, ptr %p"), false, false),
        (ON, &then_round("%q = udiv i8 %n, %next"), true, true),
        (ON, &then_round("%q = udiv i8 %next, %n"), false, false),
        (ON, &then_round("call void @takes(i8 %next)"), true, true),
        (ON, &then_round("%q = freeze i8 %next  call void @takes(i8 %q)"), false, false),
    ];
    for (header, latch, at_latch, on_backedge) in cases {
        with_function(&counting_loop("", header, latch), |function, flow| {
            let (conduct, next, from) =
                (Conduct::new(function, flow), value(function, "%next"), block(function, "%latch"));
            let found =
                (conduct.is_defined_at(next, from), conduct.is_defined_on_edge(next, from, block(function, "%header")));
            assert_eq!(found, (at_latch, on_backedge), "{header} / {latch}");
        });
    }
}

#[test]
fn progress_and_stops_follow_attributes() {
    // The attributes, an instruction, whether the loop must end, and whether it leaves only by exits.
    let cases = [
        ("", "", false, true),
        ("mustprogress", "store i8 0, ptr %p", true, true),
        ("mustprogress", "store volatile i8 0, ptr %p", false, false),
        ("mustprogress", "%x = load atomic i8, ptr %p acquire, align 1", false, true),
        ("mustprogress", "call void @reads()", true, false),
        ("mustprogress", "call void @returns()", false, true),
        ("willreturn", "call void @unknown()", true, false),
        ("willreturn nounwind", "call void @unknown()", true, true),
    ];
    for (attributes, instruction, must_end, only_by_exits) in cases {
        with_function(&counting_loop(attributes, &format!("{instruction}  {ON}"), ROUND), |function, flow| {
            let conduct = Conduct::new(function, flow);
            let found = (conduct.must_end(Loop(0)), conduct.leaves_only_by_exits(Loop(0)));
            assert_eq!(found, (must_end, only_by_exits), "{attributes} / {instruction}");
        });
    }
}

#[test]
fn flags_and_undef_keep_a_value_from_being_its_own_freeze() {
    for (start, flag, never_undefined, undef) in
        [("0", "", true, false), ("0", "nsw", false, false), ("undef", "", false, true)]
    {
        let text = counting_loop("", ON, ROUND).replace("nsw", flag).replace("[ 0,", &format!("[ {start},"));
        with_function(&text, |function, flow| {
            let (conduct, next) = (Conduct::new(function, flow), value(function, "%next"));
            assert_eq!((conduct.is_never_undefined(next), conduct.may_be_undef(next)), (never_undefined, undef));
        });
    }
}

struct Watcher<'f, 'a> {
    function: &'f Function<'a>,
    flow: &'f Flow,
    conduct: Conduct<'f, 'a>,
    poisoned: Vec<Value>,
    broken: Option<String>,
}

impl Observer for Watcher<'_, '_> {
    fn computed(&mut self, state: &State, value: Value) {
        if state.datum(value) == Datum::Poison && !self.poisoned.contains(&value) {
            self.poisoned.push(value);
        }
    }

    fn edge(&mut self, state: &State, from: Block, to: Block) {
        for &value in &self.poisoned {
            if state.datum(value) == Datum::Poison
                && self.function.precedes(self.flow, value, self.function.terminator(from))
                && self.conduct.is_defined_on_edge(value, from, to)
            {
                self.broken = Some(format!("{} is poison from {from:?} to {to:?}", self.function.value_name(value)));
            }
        }
    }

    fn left(&mut self, _: &State, l: Loop, how: Leaving) {
        let cannot_stop = self.conduct.is_innermost(l) && self.conduct.leaves_only_by_exits(l);
        if (how == Leaving::Endless && self.conduct.must_end(l)) || (how == Leaving::Stopped && cannot_stop) {
            self.broken = Some(format!("{l:?} is {how:?}"));
        }
    }

    fn wants_stop(&self) -> bool {
        self.broken.is_some()
    }
}

#[test]
fn conduct_holds_in_runs_of_generated_loops() {
    let mut poisoned_runs = 0;
    for text in seeds(400).map(generate::module) {
        with_function(&text, |function, flow| {
            promote(function, flow);
            let effort = Effort { steps: 20_000, steps_per_run: 1000, seed: 0 };
            let mut explorer = Explorer::new(Machine::new(function, flow, effort.steps_per_run), effort);
            let mut watcher =
                Watcher { function, flow, conduct: Conduct::new(function, flow), poisoned: Vec::new(), broken: None };
            while let Some(run) = explorer.run(&mut watcher) {
                let (broken, poisoned) = (watcher.broken.take(), std::mem::take(&mut watcher.poisoned));
                if run.end != End::Discarded {
                    assert_eq!(broken, None, "with {:?} in\n{text}", run.choices);
                    poisoned_runs += u32::from(!poisoned.is_empty());
                }
            }
        });
    }
    assert!(poisoned_runs > 1000, "{poisoned_runs}");
}
