//! `backedge opt`.
//!
//! Each file of `transform/` gives its options on its second line. Comments above a function say what its result
//! `has:` or `lacks:`, what the remarks on it must say (`says:`) or not (`silent:`), or that it is `unchanged`.

use std::path::PathBuf;

use backedge::engine::interpret::{End, Input as Choices, Machine};
use backedge::engine::ir::Flow;
use backedge::engine::rules::{RuleFile, RuleSet};
use backedge::engine::transform::{Pass, rule_files};
use backedge::llvm::{Arena, Module};
use backedge::optimize::optimize;
use backedge::{Input, generate};

use crate::{Folder, ROOT, Run, counting};

/// Each case with its text, after it has been transformed to `out.ll` in a folder of its own.
fn transformed_cases() -> impl Iterator<Item = (PathBuf, String, Folder, Run)> {
    std::fs::read_dir(format!("{ROOT}/tests/cli/transform")).unwrap().map(|entry| {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let options = text.lines().nth(1).and_then(|line| line.strip_prefix("; options: ")).unwrap();
        let folder = Folder::new().with("in.ll", &text);
        let run = folder.run(&format!("opt in.ll -o out.ll --remarks {options}"));
        assert_eq!(run.status, 0, "{path:?}: {}", run.err);
        (path, text, folder, run)
    })
}

#[test]
fn each_transformation_fires_and_spares_its_near_miss() {
    let mut faults = Vec::new();
    for (path, text, folder, run) in transformed_cases() {
        let result = std::fs::read_to_string(folder.path("out.ll")).unwrap();
        let [before, after] = [&text, &result].map(|text| Module::parse(text.as_bytes()).unwrap());
        for (old, new) in before.functions().iter().zip(after.functions()) {
            let (name, body) = (&text[old.name.clone()], &result[new.span.clone()]);
            let remarks: Vec<_> = run.err.lines().filter(|line| line.split(' ').next() == Some(name)).collect();
            let wishes: Vec<_> = text[..old.span.start].lines().rev().map_while(|it| it.strip_prefix("; ")).collect();
            assert!(!wishes.is_empty(), "{name} of {path:?} expects nothing");
            let is_met = |wish: &&str| match wish.split_once(": ").unwrap_or((wish, "")) {
                ("has", words) => body.contains(words),
                ("lacks", words) => !body.contains(words),
                ("says", words) => remarks.iter().any(|remark| remark.contains(words)),
                ("silent", words) => !remarks.iter().any(|remark| remark.contains(words)),
                ("unchanged", _) => body == &text[old.span.clone()],
                _ => panic!("{path:?}: `{wish}` means nothing"),
            };
            let unmet = wishes.into_iter().filter(|wish| !is_met(wish));
            faults.extend(unmet.map(|wish| format!("{path:?}: {wish}\n{body}\n{}", remarks.join("\n"))));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
#[ignore = "needs opt-22"]
fn results_pass_the_verifier() {
    for (_, _, folder, _) in transformed_cases() {
        Run::of(&mut folder.tool("opt-22", "-passes=verify -disable-output out.ll")).ok();
    }
    let folder = Folder::new().with_generated(60);
    for seed in 0..60 {
        folder.run(&format!("opt loops/{seed:03}.ll --passes indvars,lsr -o out.ll")).ok();
        Run::of(&mut folder.tool("opt-22", "-passes=verify -disable-output out.ll")).ok();
    }
}

/// How the one function of a module ends on some inputs, where that depends on its arguments alone.
fn endings(text: &[u8], step_limit: u64) -> Vec<Option<End>> {
    let (module, arena) = (Module::parse(text).unwrap(), Arena::new());
    let (function, _) = module.function(0, &arena).unwrap();
    let flow = Flow::new(&function);
    let mut machine = Machine::new(&function, &flow, step_limit);
    let run = |seed: u64| {
        let choices = Choices { seed, arguments: Some(fastrand::Rng::with_seed(seed).u64(..)), ..Choices::default() };
        let run = machine.run(&choices, &mut ());
        (run.choices.len() == function.arguments().len()).then_some(run.end)
    };
    (0..48).map(run).collect()
}

#[test]
fn generated_loops_return_what_they_did() {
    let rules = RuleSet::load(&[RuleFile::shipped(), rule_files("x86_64")].concat(), &[], &[]).unwrap();
    let mut compared = 0;
    for seed in 0..300 {
        let before = generate::module(seed);
        let unit = Input::memory("generated.ll", &before).load().unwrap();
        let after = optimize(unit, &[Pass::Indvars, Pass::Lsr], &rules, None).unwrap().text;
        for (old, new) in endings(before.as_bytes(), 2000).into_iter().zip(endings(&after, 20_000)) {
            if let (Some(End::Returned(Some(result))), Some(new)) = (old, new)
                && result.int().is_some()
            {
                assert_eq!(Some(new), old, "seed {seed}:\n{before}\n{}", String::from_utf8_lossy(&after));
                compared += 1;
            }
        }
    }
    assert!(compared > 500, "only {compared} runs were compared");
}

#[test]
fn what_is_not_changed_is_copied() {
    let (head, tail) = ("\u{feff}; caf\u{e9}\r\n@g   =   global i8 1\r\n", "\r\n; the end");
    let function = counting("f", "icmp ult i32 %next, 10").replace("done:", "done:   ; kept").replace('\n', "\r\n");
    let result = Folder::new().with("f.ll", [head, &function, tail].concat()).run("opt f.ll --passes indvars").ok();
    let shorter = "define void @f(i32 %n) {\r\nentry:\r\n  br label %loop\r\nloop:\r\n  br label %done\r\n";
    assert_eq!(result, [head, shorter, "done:   ; kept\r\n  ret void\r\n}\r\n", tail].concat());
}

#[test]
fn bad_input_leaves_the_output_as_it_was() {
    let folder = Folder::new().with("f.ll", counting("f", "icmp ult i32 %missing, 10")).with("out.ll", "old");
    folder.run("opt f.ll --passes indvars -o out.ll").fails(2, "`%missing` is not defined");
    folder.run("opt f.ll --passes unroll -o out.ll").fails(2, "indvars, lsr");
    folder.run("opt f.ll --passes lsr -o nowhere/out.ll").fails(2, "cannot write");
    assert_eq!(std::fs::read_to_string(folder.path("out.ll")).unwrap(), "old");
}

#[test]
fn rules_decide() {
    let folder = Folder::new().with("f.ll", counting("f", "icmp ult i32 %next, 10"));
    assert!(folder.run("opt f.ll --passes indvars --without ends-without-effects").ok().contains("phi"));
    assert_eq!(
        folder.run("opt f.ll --passes indvars,lsr --no-default-rules").ok(),
        counting("f", "icmp ult i32 %next, 10")
    );
}
