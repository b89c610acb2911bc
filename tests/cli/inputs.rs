//! Each kind of input.

use std::fs::File;

use backedge::input::Tool;
use serde_json::{Value, json};

use crate::{Folder, Run, counting, grades, json_lines};

const SUM: &str = "int sum(const int *a, int n) {
  int total = 0;
  for (int i = 0; i < LIMIT; i++)
    total += a[i];
  return total;
}
";

const RUST_SUM: &str = "pub fn sum(a: &[u32], n: usize) -> u32 {
    let (mut total, mut i) = (0, 0);
    while i < n {
        total ^= a[i % a.len()];
        i += 1;
    }
    total
}
";

fn column(records: &[Value], field: &str) -> Value {
    records.iter().map(|record| record[field].clone()).collect()
}

#[test]
fn standard_input_is_read() {
    let folder = Folder::new().with("f.ll", grades());
    let piped = Run::of(folder.command("analyze - --format llvm").stdin(File::open(folder.path("f.ll")).unwrap()));
    assert_eq!(piped.ok(), folder.run("analyze f.ll --format llvm").ok());
}

#[test]
fn a_folder_gives_its_ir_in_order_without_hidden_files_or_caches() {
    let ir = counting("f", "icmp ult i32 %next, 10");
    let names = ["b.ll", "a/z.ll", "a/y.ll", ".git/x.ll", "target/x.ll", "target/CACHEDIR.TAG", "notes.txt", "main.c"];
    let folder = names.iter().fold(Folder::new(), |folder, name| folder.with(name, &ir));
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path("a/up")).unwrap();
    assert_eq!(column(&folder.records("."), "file"), json!(["./a/y.ll", "./a/z.ll", "./b.ll"]));
    assert_eq!(column(&folder.records("target"), "file"), json!(["target/x.ll"]));
}

#[test]
fn a_missing_tool_is_named_with_how_to_get_it() {
    let folder = Folder::new().with("f.c", SUM).with("f.bc", b"BC\xc0\xde").with("f.rs", "").with("f.ll", grades());
    for (arguments, tool, advice) in [
        ("analyze f.c", "`clang` is needed", "apt install clang"),
        ("analyze f.bc", "`llvm-dis` is needed", "apt install llvm"),
        ("analyze f.rs", "`rustc` is needed", "rustup"),
        ("compare f.ll", "`opt` is needed", "apt install llvm-22"),
    ] {
        Run::of(folder.command(arguments).env("PATH", "")).fails(2, tool).fails(2, advice);
    }
    Run::of(folder.command("analyze f.c").env("BACKEDGE_CLANG", "./gone")).fails(2, "BACKEDGE_CLANG names ./gone");
}

#[test]
fn a_rust_source_is_compiled() {
    let folder = Folder::new().with("my-sum.rs", RUST_SUM).with("bad.rs", "fn (");
    let record = &folder.records("my-sum.rs --function sum")[0];
    assert_eq!((&record["demangled"], &record["grade"]), (&json!("my_sum::sum"), &json!("exact")));
    assert_eq!((&record["location"]["file"], &record["location"]["line"]), (&json!("my-sum.rs"), &json!(3)));
    folder.run("analyze bad.rs").fails(2, "rustc failed on bad.rs");
    assert_eq!(std::fs::read_dir(folder.path(".")).unwrap().count(), 2, "nothing is left behind");
}

#[test]
fn a_cargo_package_is_built() {
    let folder = Folder::new()
        .with(
            "sums/Cargo.toml",
            "[package]\nname = \"sums\"\nversion = \"0.0.0\"\nedition = \"2021\"\n[profile.release]\nlto = true",
        )
        .with("sums/src/lib.rs", RUST_SUM)
        .with("sums/src/main.rs", "fn main() { for i in 0..77 { std::hint::black_box(i); } }");
    // The second time, Cargo has everything built already.
    for path in ["sums", "sums/Cargo.toml"] {
        let mut command =
            folder.command(&format!("analyze {path} --format json --function sums::sum --function sums::main"));
        let records = json_lines(&Run::of(command.env_remove("CARGO_TARGET_DIR")).ok());
        assert_eq!(column(&records, "file"), json!(["sums/src/lib.rs", "sums/src/main.rs"]));
        assert_eq!(records[1]["constant_max"], "76");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_c_source_is_compiled_with_the_flags_after_two_dashes() {
    let folder = Folder::new().with("sum.c", SUM);
    for flags in ["", "-O0"] {
        let report = folder.run(&format!("analyze sum.c -- -DLIMIT=n {flags}")).ok();
        assert!(report.contains("at sum.c:3:3: exact\n    iterations  max(0, n)\n"), "{flags}: {report}");
    }
    assert_eq!(folder.records(". -- -DLIMIT=12")[0]["constant_max"], "12");
    folder.run("analyze sum.c").fails(2, "undeclared identifier 'LIMIT'");
}

#[test]
#[ignore = "needs clang"]
fn a_cpp_loop_is_counted_through_its_iterator() {
    let source = "struct Up { int at; int operator*() { return at; } void operator++() { at++; } bool operator!=(Up o) { return at != o.at; } };
        struct Twelve { Up begin() { return {0}; } Up end() { return {12}; } };
        namespace math { int sum(int n) { int total = 0; for (int i : Twelve{}) total += i * n; return total; } }";
    let records = Folder::new().with("sum.cpp", source).records("sum.cpp");
    assert_eq!(
        (column(&records, "demangled"), column(&records, "grade")),
        (json!(["math::sum(int)"]), json!(["exact"]))
    );
}

#[test]
#[ignore = "needs clang"]
fn a_compilation_database_gives_each_source_its_flags() {
    let folder = Folder::new().with("src/a.c", SUM).with("src/b c.c", SUM).with("include/limit.h", "#define LIMIT 30");
    let database = json!([
        { "directory": folder.path("src"), "file": "a.c", "command": "gcc -O3 -flto -fconserve-stack -Werror -D 'LIMIT=4 * 5' -MD -MF a.d -c a.c -o a.o" },
        { "directory": folder.path("."), "file": "src/b c.c", "arguments": ["cc", "-Iinclude", "-include", "limit.h", "-c", "src/b c.c"] },
        { "directory": folder.path("."), "file": "start.S", "command": "as start.S" },
    ]);
    let folder = folder.with("build/compile_commands.json", database.to_string()).with("bad.json", "{}");
    for path in [".", "build/compile_commands.json"] {
        assert_eq!(column(&folder.records(path), "constant_max"), json!(["20", "30"]));
    }
    assert_eq!(std::fs::read_dir(folder.path("src")).unwrap().count(), 2, "nothing is left behind");
    folder.run("analyze bad.json").fails(2, "not a compilation database");
}

#[test]
#[ignore = "needs LLVM"]
fn bitcode_is_disassembled() {
    let folder = Folder::new().with("f.ll", grades()).with("cut.bc", b"BC\xc0\xde\x01");
    Run::of(&mut folder.tool(Tool::Opt.find().unwrap(), "f.ll -o f.bc")).ok();
    assert_eq!(column(&folder.records("f.bc"), "exact"), column(&folder.records("f.ll"), "exact"));
    folder.run("analyze cut.bc").fails(2, "llvm-dis failed on cut.bc");
}
