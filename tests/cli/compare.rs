//! `backedge compare`. Scripts stand in for an `opt` that is wrong, stalls or crashes.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::{Folder, Run, counting, grades, json_lines};

/// Adds an `opt` that runs the shell commands `script`, in which `begin NAME` starts the output for a function.
fn with_opt(folder: Folder, version: &str, script: &str) -> Folder {
    let begin = r#"begin() { echo "Printing analysis 'Scalar Evolution Analysis' for function '$1':"; }"#;
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 'LLVM version {version}' && exit\nexec >&2\n{begin}\n{script}"
    );
    let folder = folder.with("opt.sh", script);
    // Another process writes it, so that no thread of this one holds it open for writing when it runs.
    Run::of(&mut folder.tool("install", "-m 755 opt.sh opt")).ok();
    folder
}

fn claiming(function: &str, exact: Option<&str>, max: &str) -> String {
    let line = |kind: &str, count: &str| format!("echo 'Loop %loop: {kind}backedge-taken count is {count}'\n");
    let counts = line("constant max ", max) + &line("symbolic max ", exact.unwrap_or(max));
    format!("begin {function}\n{}{counts}", exact.map(|exact| line("", exact)).unwrap_or_default())
}

fn standings(records: &[Value]) -> Value {
    records.iter().map(|record| record["standing"].clone()).collect()
}

#[test]
fn loops_are_classed_by_meaning_and_a_run_settles_a_conflict() {
    let script = [
        claiming("ten", None, "i32 4294967295"),
        claiming("up_to_n", Some("(0 smax (-1 + (1 smax %n))<nsw>)"), "i32 2147483646"),
        claiming("search", None, "i32 1"),
        "begin wait".into(),
    ];
    let folder = with_opt(Folder::new().with("zoo/f.ll", grades()), "21.1.0", &script.concat());
    let records = json_lines(&folder.run("compare zoo --opt ./opt --format json").ok());
    assert_eq!(standings(&records), json!(["better", "equal", "conflict", "equal"]));
    assert_eq!(records[2]["conflict"]["wrong"], "llvm");
    assert!(records[2]["conflict"]["input"].to_string().contains("%wanted = 1"));
    let report = folder.run("compare zoo --opt ./opt --fail-on worse").ok();
    assert!(report.contains("conflict: %loop in search at zoo/f.ll:26 (LLVM is wrong)"), "{report}");
    assert_eq!(
        report.lines().last().unwrap().split_whitespace().collect::<Vec<_>>().join(" "),
        "zoo 4 1 2 0 1 1 2 1 1 2 1"
    );
    folder.run("compare zoo --opt ./opt --fail-on conflict").fails(1, "");
    folder.run("compare zoo --opt ./opt --fail-on worse --no-default-rules").fails(1, "");
}

#[test]
fn a_conflict_in_a_long_loop_gets_a_long_run() {
    let folder = Folder::new().with("f.ll", counting("f", "icmp ult i32 %next, 100000"));
    let folder = with_opt(folder, "22.1.0", &claiming("f", Some("i32 100000"), "i32 100000"));
    let conflict = &json_lines(&folder.run("compare f.ll --opt ./opt --format json").ok())[0]["conflict"];
    assert_eq!(conflict["evidence"], "Its exact count is 100000, and the backedge is taken 99999 times.");
}

#[test]
fn one_function_that_stops_opt_does_not_cost_the_others() {
    for (misdeed, cause) in
        [("exec sleep 600", "ran out of time"), ("exec yes", "printed too much"), ("exit 139", "failed")]
    {
        let ir = counting("first", "icmp ult i32 %next, 77") + &counting("second", "icmp ult i32 %next, 10");
        let script = format!("begin first\ngrep -q 77 && {misdeed}\n{}", claiming("second", Some("i32 9"), "i32 9"));
        let folder = with_opt(Folder::new().with("f.ll", ir), "19.1.0", &script);
        let timeout = if cause.contains("time") { 2 } else { 600 };
        let records =
            json_lines(&folder.run(&format!("compare f.ll --opt ./opt --format json --timeout {timeout}")).ok());
        assert_eq!(records[0]["difference"], format!("opt {cause}"));
        assert_eq!((&records[0]["standing"], &records[1]["llvm"]["exact"]), (&json!("unanswered"), &json!("i32 9")));
    }
}

#[test]
fn an_unfit_opt_or_output_is_refused() {
    let folder = with_opt(Folder::new().with("f.ll", grades()), "14.0.6", "");
    folder.run("compare f.ll --opt ./opt").fails(2, "LLVM 14.0.6, which is too old");
    folder.run("compare f.ll --opt ./gone").fails(2, "cannot run ./gone");
    let folder = with_opt(folder, "22.1.0", "echo 'error: expected type'; exit 1");
    folder.run("compare f.ll --opt ./opt").fails(2, "opt failed on f.ll").fails(2, "expected type");
    folder.run("compare f.ll --opt ./opt --html gone/page.html").fails(2, "cannot write gone/page.html");
    folder.run("compare f.ll --opt ./opt --html f.ll").fails(2, "it is also an input");
}

#[test]
#[ignore = "needs LLVM"]
fn the_real_opt_is_understood() {
    let numbered = "define void @numbered(i32) {\n br label %2\n2: phi i32 [ 0, %1 ], [ %4, %2 ]\n add i32 %3, 1\n icmp ne i32 %3, %0\n\
        br i1 %5, label %2, label %6\n ret void\n}";
    let folder = Folder::new().with("f.ll", grades() + numbered).with_generated(60);
    let records = json_lines(&folder.run("compare f.ll --format json --fail-on worse,conflict").ok());
    assert!(records.iter().all(|record| record["ours"]["grade"] == record["llvm"]["grade"]) && records.len() == 5);
    assert_eq!(records[4]["llvm"]["exact"], "%0");
    let records = json_lines(&folder.run("compare loops --format json").ok());
    assert!(records.iter().filter(|record| record["llvm"]["grade"] == "exact").count() > 10);
}

#[test]
#[ignore = "needs LLVM and Chromium"]
fn the_page_works_in_a_browser() {
    let hostile = "</script><img src=x onerror=document.title='injected'><!--";
    let many: String = (0..250).map(|n| counting(&format!("f{n}"), "icmp ult i32 %next, 10")).collect();
    let folder = Folder::new()
        .with("one/f.ll", grades() + &counting(&format!("\"{hostile}\""), "icmp ult i32 %next, 10"))
        .with("<b>two/f.ll", many);
    folder.run("compare one '<b>two' --html page.html").ok();
    let page = std::fs::read_to_string(folder.path("page.html")).unwrap();
    let folder = folder.with("driven.html", format!("{page}<script>{}</script>", include_str!("drive_page.js")));
    let flags =
        "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile --dump-dom";
    let dom =
        Run::of(folder.tool("chromium", flags).arg(format!("file://{}", folder.path("driven.html").display()))).out;
    let seen = dom.split("<title>").nth(1).and_then(|title| title.split("</title>").next()).unwrap();
    let seen: Value = serde_json::from_str(&seen.replace("&lt;", "<").replace("&gt;", ">")).expect(seen);
    let expected = json!({
        "charted": ["one", "<b>two"],
        "rows": [200, 255],
        "inProject": 5,
        "sorted": [hostile, "search", "ten", "up_to_n", "wait"],
        "reversed": "wait",
        "open": ["wait"],
        "found": ["ten"],
        "headings": ["Code", "Our proof"],
        "exact": ["i32 9", "i32 9"],
        "closes": true,
        "injected": 0,
    });
    assert_eq!(seen, expected);
}
