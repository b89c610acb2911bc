//! The pages about rules are true of the program. Their commands are run with those of the other pages.

use backedge::engine::rules::RuleSet;
use backedge::workbench::reference;

use crate::with;

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap().replace("\r\n", "\n")
}

fn rule_files(page: &str) -> Vec<&str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix("ron\n")).collect()
}

#[test]
fn the_reference_is_fresh() {
    let is_fresh = read("docs/rule-reference.md") == reference(&RuleSet::shipped());
    assert!(is_fresh, "run `cargo run -- rules reference > docs/rule-reference.md`");
}

#[test]
fn the_tutorial_shows_the_files_that_it_runs() {
    let files = ["and-plus-or", "clear-bits"].map(|name| read(&format!("examples/tutorial/{name}.ron")));
    assert_eq!(rule_files(&read("docs/rule-tutorial.md")), files);
}

#[test]
fn the_examples_of_the_language_load() {
    let (page, shipped) = (read("docs/rule-language.md"), RuleSet::shipped().rules().len());
    assert!(!rule_files(&page).is_empty());
    for text in rule_files(&page) {
        assert!(with(text).rules().len() > shipped, "{text}");
    }
}
