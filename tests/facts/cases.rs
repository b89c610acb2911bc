//! The loops under `tests/cases`, which are model-written. Each file says what the loop `%loop` must get, and may give
//! an edit after which it must not. Every answer is also held against runs.

use std::path::Path;

use backedge::engine::answer::Detail;
use backedge::engine::interpret::{Effort, judge};
use backedge::engine::ir::Flow;
use backedge::engine::rules::RuleSet;
use backedge::engine::{Analyzer, Request};
use backedge::llvm::Module;

/// Whether the answers for `text` are as good as `want`.
fn meets(rules: &RuleSet, name: &str, text: &str, want: &str) -> bool {
    let (module, arena) = (Module::parse(text.as_bytes()).unwrap(), bumpalo::Bump::new());
    let (function, body) = module.function(0, &arena).unwrap();
    assert!(body.verify(&function).is_ok(), "{name} is valid");
    let flow = Flow::new(&function);
    let answers =
        Analyzer::new(rules).analyze(&function, &flow, &Request { detail: Detail::Values, ..Request::default() });
    assert!(judge(&function, &flow, &answers, Effort::default()).breaches.is_empty(), "{name} has a wrong answer");

    let answer =
        answers.loops.iter().find(|answer| function.source.block_name(flow.header(answer.id)) == "%loop").unwrap();
    let counts = &answer.counts;
    match want.split_once(' ').unwrap_or((want, "")) {
        ("sound", _) => true,
        ("exact", _) => counts.exact.is_some(),
        ("predicated", _) => counts.exact.is_some() || answer.predicated_exact.is_some(),
        ("symbolic", _) => counts.symbolic_max.is_some_and(|max| answers.formulas.constant(max).is_none()),
        ("bounded", most) => counts.constant_max.is_some_and(|max| max.unsigned() <= most.parse().unwrap()),
        _ => panic!("{name} wants `{want}`"),
    }
}

/// The cases of a folder that do not come out as they say.
fn failures(folder: &str, needs_near_miss: bool) -> Vec<String> {
    let (rules, mut failures) = (RuleSet::shipped(), Vec::new());
    let files: Vec<_> =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(folder).read_dir().unwrap().collect();
    assert!(!files.is_empty());
    for file in files {
        let path = file.unwrap().path();
        let (name, text) = (path.display().to_string(), std::fs::read_to_string(&path).unwrap());
        let (head, body) = text.split_once("\n\n").unwrap();
        let field = |key: &str| head.lines().find_map(|line| line.strip_prefix(key));
        let want = field("; want: ").unwrap();
        if !meets(&rules, &name, body, want) {
            failures.push(format!("{name} is not {want}"));
        }
        if needs_near_miss {
            let edit: Vec<_> = field("; near miss: ").unwrap().split('`').collect();
            if meets(&rules, &name, &body.replacen(edit[1], edit[3], 1), want) {
                failures.push(format!("the near miss of {name} is {want}"));
            }
        }
    }
    failures
}

#[test]
fn each_family_is_counted_and_its_near_miss_is_not() {
    assert_eq!(failures("precision", true), [""; 0]);
}

#[test]
fn no_trap_gets_a_wrong_answer() {
    assert_eq!(failures("soundness", false), [""; 0]);
}
