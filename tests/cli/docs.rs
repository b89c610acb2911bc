//! Runs the commands that the manual shows.
//!
//! In a `sh` or `console` block, each line that starts with `backedge` or `cargo run`, after any `$ `, is run by a
//! shell in a folder that has `examples/` and `rules/`. It must succeed, unless it ends with `# exits N`. In a
//! `console` block the lines after it are its output, where `...` stands for any lines. A line that ends with
//! `# needs TOOL` is left to the ignored test.
#![cfg(unix)]

use std::path::{Path, PathBuf};

use crate::{Folder, PROGRAM, ROOT, Run};

struct Example {
    command: String,
    output: Vec<String>,
}

fn pages() -> Vec<PathBuf> {
    let everything =
        ["docs", "rules", "benches"].into_iter().flat_map(|name| backedge::input::walk(&Path::new(ROOT).join(name)));
    let pages = everything.map(Result::unwrap).filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.chain([Path::new(ROOT).join("README.md")]).collect()
}

fn examples(page: &str) -> Vec<Example> {
    let mut examples = Vec::<Example>::new();
    for block in page.split("```").skip(1).step_by(2) {
        let Some((kind @ ("sh" | "console"), lines)) = block.split_once('\n') else { continue };
        for line in lines.lines() {
            match line.strip_prefix("$ ").or((kind == "sh").then_some(line)) {
                Some(command) => examples.push(Example { command: command.into(), output: Vec::new() }),
                None => examples.last_mut().expect("output follows a command").output.push(line.into()),
            }
        }
    }
    for example in examples.iter_mut().filter(|example| example.command.starts_with("cargo run")) {
        example.command =
            format!("backedge {}", example.command.split_once(" -- ").expect("`--` comes before arguments").1);
    }
    examples.retain(|example| example.command.starts_with("backedge ") || example.command.contains("| backedge "));
    examples
}

fn matches(expected: &[String], actual: &[&str]) -> bool {
    match expected.split_first() {
        Some((gap, rest)) if gap.trim() == "..." => (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..])),
        Some((line, rest)) => {
            actual.first().is_some_and(|first| first.trim_end() == line) && matches(rest, &actual[1..])
        }
        None => actual.is_empty(),
    }
}

fn run_pages(with_tools: bool) {
    let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut ran = 0;
    for page in pages() {
        let folder = Folder::new();
        Run::of(folder.tool("cp", "-R").args([format!("{ROOT}/examples"), format!("{ROOT}/rules"), ".".into()])).ok();
        for Example { command, output } in examples(&std::fs::read_to_string(&page).unwrap()) {
            if command.contains("# needs ") && !with_tools {
                continue;
            }
            let run = Run::of(folder.tool("sh", "-c").arg(format!("exec 2>&1\n{command}")).env("PATH", &path));
            let status = command.split_once("# exits ").map_or(0, |(_, status)| status[..1].parse().unwrap());
            let is_as_shown = output.is_empty() || matches(&output, &run.out.lines().collect::<Vec<_>>());
            assert!(
                run.status == status && is_as_shown,
                "{}: `{command}` exits {} with\n{}",
                page.display(),
                run.status,
                run.out
            );
            ran += 1;
        }
    }
    assert!(ran >= 10);
}

#[test]
fn the_commands_that_need_only_rust_work() {
    run_pages(false);
}

#[test]
#[ignore = "needs LLVM, clang and z3"]
fn all_commands_work() {
    run_pages(true);
}

#[test]
fn every_option_of_analyze_and_compare_is_in_the_reference() {
    let reference = std::fs::read_to_string(Path::new(ROOT).join("docs/commands.md")).unwrap();
    let help = Folder::new().run("analyze -h").ok() + &Folder::new().run("compare -h").ok();
    for option in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
        assert!(reference.contains(&format!("`{option}")), "{option} is not documented");
    }
}
