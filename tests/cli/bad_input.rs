//! Bad input gets a message that names the cause, and the rest of the batch gets its answers.

use crate::{Folder, Run, counting, grades, json_lines};

#[test]
fn each_bad_file_is_named_and_the_others_finish() {
    let good = counting("f", "icmp ult i32 %next, 10");
    let utf16: Vec<u8> = "\u{feff}; IR".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = Folder::new()
        .with("in/1-empty.ll", "")
        .with("in/2-prose.ll", "Dear reader,\n")
        .with("in/3-cut.ll", &good[..100])
        .with("in/4-phi.ll", good.replace("[ 0, %entry ], ", ""))
        .with("in/5-type.ll", good.replace("i32 %next, 10", "i64 %n, 10"))
        .with(
            "in/6-order.ll",
            good.replace("add i32 %i", "add i32 %late").replace("  ret", "  %late = add i32 %n, 1\n  ret"),
        )
        .with(
            "in/7-one-function.ll",
            good.replace("label %done", "label %gone").replace('\n', "\r\n") + &good.replace("@f", "@g"),
        )
        .with("in/8-utf16.ll", utf16)
        .with("in/9-good.ll", &good)
        .with("nothing/notes.txt", "");
    let run = folder.run("analyze --format json in missing.ll nothing");
    let answered: Vec<_> = json_lines(&run.out).iter().map(|record| record["id"].to_string()).collect();
    assert_eq!((run.status, answered.join(" ")), (2, r#""7-one-function.ll:g:1" "9-good.ll:f:1""#.into()));
    insta::assert_snapshot!(run.err);
}

#[test]
fn verify_checks_what_no_answer_depends_on() {
    let folder = Folder::new()
        .with("good.ll", grades())
        .with("function.ll", grades() + "define i8 @straight(i8 %x) {\n  %y = add i16 %x, 1\n  ret i8 %x\n}")
        .with("metadata.ll", grades() + "!0 = !{!1}\n!2 = !{}")
        .with("global.ll", grades() + "@p = global ptr @gone");
    assert_eq!(folder.records("good.ll --verify"), folder.records("good.ll"));
    for (file, cause) in [
        ("function.ll", "`%x` is used as `i16`"),
        ("metadata.ll", "`!1` is not defined"),
        ("global.ll", "`@gone` is neither"),
    ] {
        assert_eq!(folder.records(file).len(), 4);
        folder.run(&format!("analyze {file} --verify")).fails(2, cause);
    }
}

#[test]
fn a_bad_rule_file_is_shown_with_its_place() {
    let folder = Folder::new()
        .with("f.ll", grades())
        .with("bad.ron", "(\n    rewrites: [\n        (name: \"r\", from: \"(umax ?a ?a)\", to: \"?b\"),\n    ],\n)\n")
        .with("none/notes.txt", "");
    let run = folder.run("analyze f.ll --rules bad.ron").fails(2, "bad.ron:3:");
    assert_eq!(run.out, "");
    insta::assert_snapshot!(run.err);
    folder.run("analyze f.ll --rules gone.ron").fails(2, "cannot read gone.ron");
    folder.run("analyze f.ll --rules none").fails(2, "none holds no .ron file");
}

#[test]
fn text_from_the_input_cannot_drive_the_terminal() {
    let folder = Folder::new()
        .with(
            "name.ll",
            counting("\"\\1B[2J\"", "icmp ult i32 %next, 10")
                .replace("%loop", "%\"\x1b[2J\"")
                .replace("loop:", "\"\x1b[2J\":"),
        )
        .with("line.ll", "define \x1b[2J");
    for format in ["text", "json", "llvm", "sarif --only exact"] {
        let Run { out, err, .. } = folder.run(&format!("analyze . --format {format}")).fails(2, "line.ll");
        assert!(out.contains("[2J") && !(out + &err).contains('\x1b'), "{format}");
    }
}

#[test]
fn bad_usage_is_status_two() {
    let folder = Folder::new().with("f.ll", grades());
    folder.run("analyze").fails(2, "<PATH>");
    folder.run("analyze f.ll --jobs 0").fails(2, "--jobs");
    folder.run("analyze f.ll --format yaml").fails(2, "possible values");
    folder.run("analyze f.ll -- -O2").fails(2, "no input is a source file");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::new().with("f.ll", grades());
    Run::of(folder.command("analyze f.ll").stdout(std::fs::File::create("/dev/full").unwrap()))
        .fails(2, "cannot write the results");
}

#[test]
fn a_module_past_the_limit_is_refused_unread() {
    let folder = Folder::new();
    std::fs::File::create(folder.path("huge.ll")).unwrap().set_len(1 << 32).unwrap();
    folder.run("analyze huge.ll").fails(2, "4 GiB or more");
}
