//! Small loops of one counter and one test, in every combination of start, step, flags, predicate and guard.

use super::expressions::PREDICATES;

/// What hides the fewest faults is listed more than once.
const STARTS: [&str; 7] = ["%a", "%a", "%a", "%a", "0", "1", "-1"];
const LIMITS: [&str; 8] = ["%b", "%b", "%b", "%b", "%b", "0", "2", "-2"];
const FLAGS: [&str; 8] = ["", "", "", "nuw", "nuw", "nsw", "nsw", "nuw nsw"];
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
const GUARDS: [&str; 6] = ["true", "true", "true", "%would_stay", "%positive", "%both"];

/// A loop of one counter and one test, as a module. Its arguments have few enough bits to be enumerated.
pub fn recurrence(seed: u64) -> String {
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut pick = |options: &[&'static str]| options[dice.usize(..options.len())];
    let (start, limit, flags, step) = (pick(&STARTS), pick(&LIMITS), pick(&FLAGS), pick(&STEPS));
    let (guard, predicate) = (pick(&GUARDS), pick(&PREDICATES));
    let (tested, attribute, ty) =
        (pick(&["%i", "%next"]), pick(&["", "", " mustprogress"]), pick(&["i2", "i2", "i3", "i3", "i4", "i4"]));
    let limit = if limit == "%b" { pick(&["%b", "%b", "%b", "%b", "%b", "%far", "%far.next"]) } else { limit };
    let far = pick(&["add", "add nuw", "add nsw", "sub", "sub nuw", "sub nsw"]).to_owned()
        + " iN %far, "
        + pick(&["1", "1", "-1", "2", "%c"]);
    let first_limit = if limit.starts_with("%far") { "%b" } else { limit };
    let body = format!(
        "entry:
  %would_stay = icmp {predicate} iN {start}, {first_limit}
  %positive = icmp sgt iN %c, 0
  %both = and i1 %would_stay, %positive
  br i1 {guard}, label %loop, label %exit
loop:
  %i = phi iN [ {start}, %entry ], [ %next, %loop ]
  %k = phi iN [ 1, %entry ], [ %k.next, %loop ]
  %far = phi iN [ %b, %entry ], [ %far.next, %loop ]
  %far.next = {far}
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
