//! Runs the commands that the manual shows.
//!
//! Each command of a `sh` or `console` block, after any `$ `, is run by a shell in a folder that has `benches/`,
//! `examples/` and `rules/`. It must succeed, unless it ends with `# exits N`. In a `console` block the lines after it
//! are its output, where `...` stands for any lines. A line that ends with `# needs TOOL` is left to the ignored test.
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
    // That is what runs this test.
    examples.retain(|example| example.command != "cargo test");
    for Example { command, .. } in &mut examples {
        if command.starts_with("cargo run") {
            *command = format!("backedge {}", command.split_once(" -- ").expect("`--` comes before arguments").1);
        } else if command.starts_with("benches/") {
            *command = command.replacen(' ', &format!(" --backedge '{PROGRAM}' "), 1);
        }
    }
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
        let copied = ["benches", "examples", "rules"].map(|name| format!("{ROOT}/{name}"));
        Run::of(folder.tool("cp", "-R").args(copied).arg(".")).ok();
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
#[ignore = "needs LLVM with its headers, clang, z3 and crates.io"]
fn all_commands_work() {
    run_pages(true);
}

fn assert_options_are_in(text: &str, commands: &str) {
    let help: String = commands.split(',').map(|command| Folder::new().run(&format!("{command} -h")).ok()).collect();
    for option in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
        assert!(text.contains(&format!("`{}", option.trim_end_matches(['`', ':']))), "{option} is not documented");
    }
}

#[test]
fn every_option_of_analyze_and_compare_is_in_the_reference() {
    let reference = std::fs::read_to_string(Path::new(ROOT).join("docs/commands.md")).unwrap();
    assert_options_are_in(&reference, "analyze,compare");
}

#[test]
fn every_option_of_the_other_commands_is_in_the_manual() {
    let manual: String = pages().iter().map(|page| std::fs::read_to_string(page).unwrap()).collect();
    assert_options_are_in(&manual, "check,explain,opt,rules check,rules diff,rules stats,rules list,rules export");
}

#[test]
fn the_help_of_each_command_starts_with_what_the_list_says_of_it() {
    for parent in ["", "rules "] {
        let help = Folder::new().run(&format!("{parent}-h")).ok();
        let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let listed: Vec<_> = listed.take_while(|line| !line.starts_with("  help ")).collect();
        assert!(listed.len() >= 6, "{help}");
        for (command, about) in listed.iter().map(|line| line.trim_start().split_once(' ').unwrap()) {
            let own = Folder::new().run(&format!("{parent}{command} -h")).ok();
            assert_eq!(own.lines().next(), Some(about.trim_start()), "{parent}{command}");
        }
    }
}
