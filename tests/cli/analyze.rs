//! The options of `backedge analyze`.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::{Folder, IRREDUCIBLE, Run, counting, grades};

fn functions(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.records(arguments).iter().map(|record| record["function"].as_str().unwrap().into()).collect()
}

#[test]
fn without_rules_no_loop_has_a_count() {
    let records =
        Folder::new().with_generated(40).with("loops/grades.ll", grades()).records("--no-default-rules loops");
    assert!(records.len() > 40);
    for record in records {
        assert!(["exact", "constant_max", "symbolic_max"].iter().all(|count| record[count].is_null()), "{record}");
    }
}

#[test]
fn a_rule_file_changes_an_answer() {
    let rule = r#"(
        rewrites: [
            (name: "max-plus-min", from: "(+ (umax ?a ?b) (umin ?a ?b))", to: "(+ ?a ?b)"),
        ],
    )"#;
    let limit = "(i32 %n, i32 %m) {\nentry:
        %max = call i32 @llvm.umax.i32(i32 %n, i32 %m)
        %min = call i32 @llvm.umin.i32(i32 %n, i32 %m)
        %limit = add i32 %max, %min";
    let ir = counting("f", "icmp ne i32 %i, %limit").replace("(i32 %n) {\nentry:", limit);
    let folder = Folder::new().with("f.ll", ir).with("more/sum.ron", format!("\u{feff}{}", rule.replace('\n', "\r\n")));
    let exact =
        |options: &str| folder.records(&format!("f.ll {options}"))[0]["exact"]["text"].as_str().unwrap().to_owned();
    assert!(exact("").contains("umax"));
    assert!(["(%n + %m)", "(%m + %n)"].contains(&&*exact("--rules more/sum.ron")));
    assert_eq!(exact("--rules more"), exact("--rules more/sum.ron"));
    assert_eq!(exact("--rules more --without max-plus-min"), exact(""));
}

#[test]
fn loops_are_chosen_by_grade() {
    let folder = Folder::new().with("f.ll", grades() + IRREDUCIBLE);
    assert_eq!(functions(&folder, "f.ll --only exact"), ["ten", "up_to_n"]);
    assert_eq!(functions(&folder, "f.ll --only bounded"), ["search"]);
    assert_eq!(functions(&folder, "f.ll --only bounded,open"), ["search", "wait", "tangle"]);
}

#[test]
fn functions_are_chosen_by_any_of_their_names() {
    let names = ["_ZN4math3sumEPKii", "_ZN4math8checksumEv", "_ZN4core5slice3sum17h0123456789abcdefE", "\"a b\""];
    let folder = Folder::new().with("f.ll", names.map(|name| counting(name, "icmp ult i32 %next, 10")).concat());
    for (wanted, expected) in [
        ("sum", &[names[0], names[2]][..]),
        ("math::sum", &names[..1]),
        ("'math::sum(int const*, int)'", &names[..1]),
        ("core::slice::sum", &names[2..3]),
        (names[1], &names[1..2]),
        ("'a b'", &["a b"]),
        ("'@\"a b\"'", &["a b"]),
    ] {
        assert_eq!(functions(&folder, &format!("f.ll --function {wanted}")), expected, "{wanted}");
    }
    folder.run("analyze f.ll --function um").fails(2, "no function is called `um`");
}

#[test]
fn an_answer_that_rests_on_an_assumption_says_so() {
    let folder = Folder::new().with("f.ll", grades());
    let records = folder.records("f.ll --assume 'n <= 1024'");
    assert_eq!((&records[0]["constant_max"], &records[0]["assuming"]), (&json!("9"), &json!(null)));
    assert_eq!(
        (&records[1]["constant_max"], &records[1]["assuming"]),
        (&json!("1023"), &json!(["n <= 1024 (signed)"]))
    );
    assert_eq!(folder.records("f.ll --assume '1024 >=u %n'")[1]["constant_max"], "1023");
    assert!(
        folder
            .run("analyze f.ll --assume '0 < n <= 1024'")
            .ok()
            .contains("assuming    0 < n (signed), and n <= 1024 (signed)")
    );
    let claims = folder.run("analyze f.ll --format llvm --assume 'n <= 1024'").ok();
    assert!(
        claims.contains(
            "Predicated constant max backedge-taken count is i32 1023\n Predicates:\n    Holds: (%n <=s 1024)"
        )
    );
    assert!(claims.contains("Loop %loop: constant max backedge-taken count is i32 2147483646"));
}

#[test]
fn an_assumption_that_cannot_apply_is_an_error() {
    let folder = Folder::new().with("f.ll", grades());
    for (fact, cause) in [
        ("size < 3", "fits no function"),
        ("n < 4294967296", "fits no function"),
        ("n", "nothing is compared"),
        ("n = 3", "`=` is not a comparison"),
        ("n + 1 < 3", "`n + 1` is neither"),
        ("n <", "is missing"),
        ("1 < 2", "two numbers"),
    ] {
        folder.run(&format!("analyze f.ll --assume '{fact}'")).fails(2, cause);
    }
}

#[test]
fn the_gate_fails_on_a_loop_without_a_bound() {
    let folder = Folder::new().with("f.ll", grades()).with("tangle.ll", IRREDUCIBLE).with("empty.ll", "");
    folder.run("analyze f.ll --require-bound --function ten --function search").ok();
    folder
        .run("analyze f.ll --require-bound --only exact")
        .fails(1, "1 loop has no useful bound:\n       %loop in wait (f.ll)");
    folder.run("analyze tangle.ll --require-bound").fails(1, "in tangle");
    folder.run("analyze f.ll empty.ll --require-bound").fails(2, "is empty");
}

#[test]
fn a_closed_pipe_ends_a_run_quietly_but_does_not_pass_a_gate() {
    let folder = Folder::new().with(
        "f.ll",
        (0..2000).map(|n| counting(&format!("f{n}"), "icmp ult i32 %next, 10")).collect::<String>() + &grades(),
    );
    for (options, status) in [("--jobs 1", 0), ("--jobs 3", 0), ("--require-bound", 1)] {
        let mut child = folder
            .command(&format!("analyze f.ll {options}"))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.is_empty()), (Some(status), status == 0), "{options}");
    }
}

#[test]
fn colour_is_for_terminals_and_honours_no_color() {
    let folder = Folder::new().with("f.ll", grades());
    let is_coloured = |variables: &[(&str, &str)]| {
        Run::of(folder.command("analyze f.ll").envs(variables.iter().copied())).ok().contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn timings_go_to_stderr_and_change_no_result() {
    let folder = Folder::new().with("f.ll", grades());
    let timed = folder.run("analyze f.ll --timings");
    let phases: Vec<_> = timed.err.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(phases, ["start-up", "reading", "analysis", "output", "elapsed"]);
    assert_eq!(timed.out, folder.run("analyze f.ll").ok());
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Folder::new().run(&format!("completions {shell}")).ok().contains("require-bound"));
    }
}
