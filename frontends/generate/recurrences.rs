//! Every small loop of one counter and one test.

use super::expressions::PREDICATES;

const STARTS: [&str; 4] = ["%a", "0", "1", "-1"];
const LIMITS: [&str; 4] = ["%b", "0", "2", "-2"];
const FLAGS: [&str; 4] = ["", "nuw", "nsw", "nuw nsw"];
const STEPS: [&str; 19] = [
    "add FLAGS iN %i, 1",
    "add FLAGS iN %i, -1",
    "add FLAGS iN %i, 2",
    "add FLAGS iN %i, -2",
    "add FLAGS iN %i, 3",
    "add FLAGS iN %i, %c",
    "sub FLAGS iN %i, 1",
    "sub FLAGS iN %i, %c",
    "add FLAGS iN %i, %k",
    "shl FLAGS iN %i, 1",
    "mul FLAGS iN %i, 3",
    "mul FLAGS iN %i, %c",
    "lshr iN %i, 1",
    "lshr iN %i, %c",
    "ashr iN %i, 1",
    "udiv iN %i, 3",
    "udiv iN %i, %c",
    "sdiv iN %i, 2",
    "and iN %i, %below",
];
const GUARDS: [&str; 4] = ["true", "%would_stay", "%positive", "%both"];

/// How many there are.
pub const RECURRENCES: u64 =
    (STARTS.len() * LIMITS.len() * FLAGS.len() * STEPS.len() * GUARDS.len() * PREDICATES.len() * 8) as u64;

/// One of the [`RECURRENCES`] loops, as a module. Its arguments have few enough bits to be enumerated.
pub fn recurrence(mut index: u64) -> String {
    let mut pick = |options: &[&'static str]| {
        let chosen = options[(index % options.len() as u64) as usize];
        index /= options.len() as u64;
        chosen
    };
    let (start, limit, flags, step) = (pick(&STARTS), pick(&LIMITS), pick(&FLAGS), pick(&STEPS));
    let (guard, predicate) = (pick(&GUARDS), pick(&PREDICATES));
    let (tested, attribute, ty) = (pick(&["%i", "%next"]), pick(&["", " mustprogress"]), pick(&["i3", "i4"]));
    let body = format!(
        "entry:
  %would_stay = icmp {predicate} iN {start}, {limit}
  %positive = icmp sgt iN %c, 0
  %both = and i1 %would_stay, %positive
  br i1 {guard}, label %loop, label %exit
loop:
  %i = phi iN [ {start}, %entry ], [ %next, %loop ]
  %k = phi iN [ 1, %entry ], [ %k.next, %loop ]
  %k.next = add iN %k, 1
  %below = add iN %i, -1
  %next = {step}
  %stay = icmp {predicate} iN {tested}, {limit}
  br i1 %stay, label %loop, label %exit
exit:
  ret void"
    );
    format!("define void @loops(iN %a, iN %b, iN %c){attribute} {{\n{body}\n}}\n")
        .replace("FLAGS", flags)
        .replace("iN", ty)
}
