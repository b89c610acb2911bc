//! The rule language: what loads, what is refused, and what becomes of rules that misbehave.

mod errors;
mod fuzz;
mod manual;
mod runaways;
mod semantics;

use backedge::engine::rules::{RuleFile, RuleSet};
use backedge::{Input, Options, Report, analyze};

fn file(name: &str, text: &str) -> RuleFile {
    RuleFile { name: name.into(), text: text.to_owned().into() }
}

/// The shipped rules and one more file.
#[track_caller]
fn with(text: &str) -> RuleSet {
    RuleSet::load(&RuleFile::shipped(), &[file("added.ron", text)], &[]).unwrap()
}

/// The report on a loop that counts from 0 until it is `%limit`, which `body` computes from `%a`, `%b` and `%c`.
fn counting_to(body: &str, rules: &RuleSet) -> Report {
    let ir = format!(
        "define void @f(i32 %a, i32 %b, i32 %c) {{
entry:
  {body}
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %i, %limit
  br i1 %more, label %loop, label %done
done:
  ret void
}}"
    );
    analyze(&[Input::memory("f.ll", ir)], rules, &Options::default()).unwrap()
}

#[track_caller]
fn exact(report: &Report) -> Option<&str> {
    report.loops[0].counts.exact.as_ref().map(|count| count.text.as_str())
}
