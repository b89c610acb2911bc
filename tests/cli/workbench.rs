//! `backedge rules diff`, `stats`, `list` and `export`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::{Folder, grades};

fn folder() -> Folder {
    Folder::new().with("f.ll", grades())
}

fn bound(most: u32) -> String {
    format!(r#"(rules: [(name: "guess", then: "(limit ?loop (on-entry ?loop) (sized {most} 32))")])"#)
}

#[test]
fn equal_rule_sets_do_not_differ() {
    let text = folder().run("rules diff f.ll").ok();
    let totals = "4 loops: 0 gained, 0 lost, 0 tightened, 0 loosened, 0 reworded, 0 in conflict\nanalysis: ";
    assert!(text.starts_with(totals), "{text}");
}

#[test]
fn a_loss_is_a_gain_the_other_way_round() {
    let folder = folder().with("none.ron", "()");
    let text = folder.run("rules diff f.ll --no-default-rules").ok();
    assert!(text.contains("lost: ten, loop %loop (f.ll:4)\n  - exactly 9\n  + unknown\n"), "{text}");
    assert!(text.contains("0 gained, 3 lost"), "{text}");
    assert!(folder.run("rules diff f.ll --base none.ron").ok().contains("3 gained, 0 lost"));
}

#[test]
fn a_smaller_max_is_tighter_unless_a_run_breaks_it() {
    let folder = folder().with("high.ron", bound(2_000_000_000)).with("low.ron", bound(3));
    let text = folder.run("rules diff f.ll --function up_to_n --rules high.ron").ok();
    assert!(text.starts_with("tightened: up_to_n"), "{text}");
    let run = folder.run("rules diff f.ll --function up_to_n --rules low.ron");
    assert!(
        run.status == 1 && run.out.starts_with("in conflict: up_to_n") && run.out.contains("a run breaks"),
        "{run:?}"
    );
}

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn watching_checks_and_compares_on_each_save_and_outlives_a_broken_file() {
    let folder = folder().with("mine.ron", "()");
    let mut command = folder.command("rules diff f.ll --rules mine.ron --watch");
    let mut watcher = Watcher(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(watcher.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut after_saving = |text: Option<&str>| {
        text.inspect(|text| std::fs::write(folder.path("mine.ron"), text).unwrap());
        lines.by_ref().take_while(|line| !line.starts_with("Watching")).collect::<Vec<_>>().join("\n")
    };
    assert!(after_saving(None).starts_with("4 loops: 0 gained"));
    assert_eq!(after_saving(Some("(rewrites: [")), "");
    let text = after_saving(Some(r#"(rewrites: [(name: "hasty", from: "(/u ?x ?x)", to: "1")])"#));
    assert!(text.contains("rule `hasty` is false") && text.contains("4 loops: "), "{text}");
}

#[test]
fn stats_count_firings_and_the_loops_that_rest_on_a_rule() {
    let text = folder().run("rules stats f.ll --sort name").ok();
    let figures = |rule: &str| {
        let row: Vec<_> =
            text.lines().find(|line| line.ends_with(&format!(" {rule}"))).unwrap().split_whitespace().collect();
        [row[1], row[3]].map(|figure| figure.parse::<u32>().unwrap())
    };
    // The firings, and the loops: two have an exact count, and three have a counter in their test.
    assert_eq!((figures("earliest-exit"), figures("counter")[1], figures("quotient-by-one")), ([2, 2], 3, [0, 0]));
    assert!(text.ends_with("rules fired in 4 loops\n"), "{text}");
}

#[test]
fn the_list_follows_the_options() {
    let folder = folder().with("mine.ron", bound(3));
    let text = folder.run("rules list --rules mine.ron --without counter").ok();
    assert_eq!(text.lines().next().unwrap().split_whitespace().collect::<Vec<_>>(), ["guess", "limit", "mine.ron:1"]);
    assert!(text.contains("\nrecurrence ") && !text.contains("\ncounter "));
    assert!(folder.run("rules list counter").ok().contains("\n  when (header-phi ?phi ?loop)\n"));
    folder.run("rules list countr").fails(2, "did you mean `counter`?");
}

#[test]
fn exported_rules_are_the_shipped_ones_and_edits_are_kept() {
    let folder = folder();
    folder.run("rules export out/rules").ok();
    assert_eq!(folder.records("f.ll --no-default-rules --rules out/rules"), folder.records("f.ll"));
    folder.run("rules export out/rules").ok();

    let (edited, deleted) = ("out/rules/07-exits.ron", folder.path("out/rules/01-arithmetic.ron"));
    let folder = folder.with(edited, "()");
    std::fs::remove_file(&deleted).unwrap();
    folder.run("rules export out/rules").fails(2, "07-exits.ron");
    assert!(std::fs::read(folder.path(edited)).unwrap() == b"()" && !deleted.exists());
    folder.run("rules export out/rules --force").ok();
    assert!(std::fs::read(folder.path(edited)).unwrap() != b"()" && deleted.exists());
    folder.run("rules export f.ll").fails(2, "cannot make f.ll");
}
