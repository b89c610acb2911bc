//! The formats agree with each other, with their schemas, and with themselves on any number of threads.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{Folder, IRREDUCIBLE, ROOT, Run, counting, grades};

/// Many functions in one module.
fn one_big_file(count: u64) -> String {
    let function = |seed| {
        let module = backedge::generate::module(seed);
        let start = if seed == 0 { 0 } else { module.find("define ").unwrap() };
        let end = if seed == 0 { module.len() } else { module.rfind("\n}").unwrap() + 2 };
        module[start..end].replace("@loops(", &format!("@f{seed}(")) + "\n"
    };
    (0..count).map(function).filter(|text| text.contains("!0 =") || !text.contains("!llvm.loop")).collect()
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let folder =
        Folder::new().with_generated(60).with("loops/030-bad.ll", "define").with("loops/020-big.ll", one_big_file(300));
    for format in ["text", "json --values", "llvm", "sarif"] {
        let alone = folder.run(&format!("analyze loops --format {format} --jobs 1")).fails(2, "030-bad.ll");
        assert!(alone.err.matches("error").count() == 1 && alone.out.len() > 10_000, "{}", alone.err);
        for jobs in [2, 7] {
            assert!(
                alone == folder.run(&format!("analyze loops --format {format} --jobs {jobs}")),
                "{format} on {jobs} threads"
            );
        }
    }
}

#[test]
fn every_format_gives_the_same_counts() {
    let folder = Folder::new().with("f.ll", one_big_file(150) + &grades());
    let records = folder.records("f.ll");
    let (claims, text) = (folder.run("analyze f.ll --format llvm").ok(), folder.run("analyze f.ll").ok());
    let sections = |text: &str, separator: &str, name: fn(&str) -> Option<&str>| -> BTreeMap<String, String> {
        text.split(separator).filter_map(|section| Some((name(section)?.into(), section.into()))).collect()
    };
    let claims = sections(&claims, "execution counts for: @", |section| section.lines().next());
    let text = sections(&text, "\n\n", |section| section.split(" in ").next());
    let three =
        |record: &Value| json!([record["exact"]["text"], record["constant_max"], record["symbolic_max"]["text"]]);
    for options in ["--details", "--values"] {
        assert!(
            records.iter().map(three).eq(folder.records(&format!("f.ll {options}")).iter().map(three)),
            "{options}"
        );
    }
    let mut constants = 0;
    for record in records.iter().filter(|record| record["irreducible"].is_null()) {
        let (function, header) = (record["function"].as_str().unwrap(), record["header"].as_str().unwrap());
        let claim = |kind: &str| {
            let lines = claims[function].lines().filter_map(|line| line.strip_prefix(&format!("Loop {header}: ")));
            let prefix = format!("{kind}backedge-taken count is ");
            lines
                .filter_map(|line| {
                    line.trim_start_matches("<multiple exits> ").strip_prefix(&prefix)?.split(", actual").next()
                })
                .next()
        };
        // A variable in memory has no name in the IR, so LLVM's notation names one of its loads.
        for (kind, count) in [("", &record["exact"]), ("symbolic max ", &record["symbolic_max"])] {
            let count = count["text"].as_str();
            assert!(
                claim(kind) == count || count.is_some_and(|count| count.contains("@%") || count.contains('$')),
                "{record}"
            );
        }
        let max = claim("constant max ").and_then(|max| max.split_once(' ')).map(|(ty, value)| {
            let value: i128 = value.replace("true", "1").replace("false", "0").parse().unwrap();
            (value as u128 & u128::MAX >> (128 - ty[1..].parse::<u32>().unwrap())).to_string()
        });
        assert_eq!(max.as_deref(), record["constant_max"].as_str(), "{record}");

        let rows: Vec<_> = text[function]
            .lines()
            .map(str::trim)
            .skip_while(|line| !line.contains(&format!("({header}) at")))
            .take(3)
            .collect();
        assert!(rows[0].ends_with(record["grade"].as_str().unwrap()), "{rows:?} and {record}");
        if let Some(count) =
            record["exact"]["node"].as_u64().and_then(|node| record["nodes"][node as usize]["value"].as_str())
        {
            assert_eq!(rows[2], format!("backedges   {count}"));
            constants += 1;
        }
    }
    assert!(constants > 5);
}

#[test]
fn llvm_format_is_spelled_as_llvm_spells_it() {
    let pointers = "define void @walk(ptr %p, ptr %end) {
  br label %1
1:
  %q = phi ptr [ %p, %0 ], [ %r, %2 ]
  %k = phi i8 [ 0, %0 ], [ %l, %2 ]
  %r = getelementptr i8, ptr %q,   i64 1 ; a comment
  %at.end = icmp eq ptr %q, %end
  br i1 %at.end, label %done, label %2
2:
  %l = add i8 %k, 1
  %full = icmp eq i8 %l, 200
  br i1 %full, label %done, label %1
done:
  ret void
}";
    insta::assert_snapshot!(
        Folder::new().with("f.ll", grades() + pointers + IRREDUCIBLE).run("analyze f.ll --format llvm").ok()
    );
}

#[test]
fn a_variable_in_memory_is_named_by_a_load() {
    let unoptimised = "define void @f(i1 %c, i8 %a, i8 %b) noinline optnone {
entry:
  %n = alloca i8
  store i8 %a, ptr %n
  br i1 %c, label %other, label %merge
other:
  store i8 %b, ptr %n
  br label %merge
merge:
  br label %loop
loop:
  %left = load i8, ptr %n
  %less = add i8 %left, -1
  store i8 %less, ptr %n
  %more = icmp ne i8 %left, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}";
    let folder = Folder::new().with("f.ll", unoptimised);
    assert_eq!(folder.records("f.ll")[0]["exact"]["text"], "%n@%merge");
    assert!(
        folder
            .run("analyze f.ll --format llvm")
            .ok()
            .contains("Loop %loop: backedge-taken count is (first %left)<%loop>\n")
    );
}

#[test]
fn a_formula_that_is_exponential_as_a_tree_stays_short() {
    let steps: String =
        (0..200).map(|n| format!("  %a{n} = udiv i32 %x{n}, 3\n  %x{} = xor i32 %a{n}, %x{n}\n", n + 1)).collect();
    let ir = counting("f", "icmp ne i32 %i, %x200").replace("%n) {\nentry:\n", &format!("%x0) {{\nentry:\n{steps}"));
    let folder = Folder::new().with("f.ll", ir);
    for format in ["text --values", "json --values", "llvm", "sarif --only exact"] {
        let report = folder.run(&format!("analyze f.ll --format {format}")).ok();
        assert!(report.contains("$1") && report.len() < 300_000, "{format}: {} bytes", report.len());
    }
}

#[test]
fn wide_integers_are_strings_and_ids_are_stable() {
    let wide = counting("wide", "icmp ult i32 %next, 340282366920938463463374607431768211455").replace("i32", "i128");
    let folder = Folder::new().with("a/f.ll", &wide).with("b/f.ll", grades() + &wide);
    let (alone, among) = (&folder.records("a")[0], &folder.records("b")[4]);
    assert_eq!(alone["constant_max"], "340282366920938463463374607431768211454");
    assert_eq!((&alone["id"], &among["id"]), (&json!("f.ll:wide:1"), &json!("f.ll:wide:1")));
}

#[test]
fn sarif_has_one_result_for_each_finding() {
    let folder = Folder::new().with("my dir/f.ll", grades() + IRREDUCIBLE);
    let results = |options: &str| {
        let log: Value =
            serde_json::from_str(&folder.run(&format!("analyze . --format sarif {options}")).ok()).unwrap();
        assert_eq!((&log["version"], &log["runs"][0]["tool"]["driver"]["name"]), (&json!("2.1.0"), &json!("backedge")));
        let summary = |result: &Value| {
            let place = &result["locations"][0]["physicalLocation"];
            json!([result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]])
        };
        log["runs"][0]["results"].as_array().unwrap().iter().map(summary).collect::<Value>()
    };
    assert_eq!(results("--function wait"), json!([["open-loop", "my%20dir/f.ll", 39]]));
    assert_eq!(results("")[1][0], "irreducible-cycle");
    assert_eq!(results("--function ten"), json!([]));
    assert_eq!(results("--only bounded"), json!([["bounded-loop", "my%20dir/f.ll", 26]]));
}

#[test]
#[ignore = "needs Python's jsonschema"]
fn records_fit_the_published_schema() {
    const VALIDATE: &str = "import json, jsonschema, sys
schema = json.load(open(sys.argv[1]))
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
for line in open('records'): validator.validate(json.loads(line))";
    let folder = Folder::new()
        .with_generated(150)
        .with("loops/f.ll", grades() + IRREDUCIBLE + &counting("_Z1fi", "icmp ne i32 %i, %n"));
    let run = |options| folder.run(&format!("analyze loops '{ROOT}/examples/loops.ll' --format json {options}")).ok();
    let records = run("") + &run("--details --assume 'n < 7'") + &run("--values");
    let validate = |records: &str| {
        std::fs::write(folder.path("records"), records).unwrap();
        Run::of(folder.tool("/usr/bin/python3", "-c").arg(VALIDATE).arg(format!("{ROOT}/docs/schema.json")))
    };
    validate(&records).ok();
    validate(&records.replace("\"depth\"", "\"height\"")).fails(1, "ValidationError");
}

#[test]
fn the_llvm_format_closes_gaps_in_numbers_as_llvm_does() {
    let text = "define void @f() {\n  br label %4\n4:\n  %7 = phi i8 [ 0, %0 ], [ %9, %4 ]\n  %9 = add i8 %7, 1\n  \
                %10 = icmp ne i8 %9, 5\n  br i1 %10, label %4, label %20\n20:\n  ret void\n}\n";
    let out = Folder::new().with("gaps.ll", text).run("analyze gaps.ll --format llvm").ok();
    assert!(out.contains("  %3 = add i8 %2, 1\n") && out.contains("Loop %1: backedge-taken count is i8 4\n"), "{out}");
}
