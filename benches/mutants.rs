//! How many mechanical mutants of the shipped rules does `rules check` refute?
//!
//! `cargo bench --bench mutants -- --help` lists the options. Many mutants are still true. Those that have been read
//! are in `true-mutants.txt`, and any other survivor counts as false.

use std::hash::BuildHasher;
use std::ops::Range;

use backedge::checker::{RuleCheck, Status};
use backedge::engine::check::claims_nothing;
use backedge::engine::rules::syntax::Sexp;
use backedge::engine::rules::{Conclusion, Rule, RuleFile, RuleSet};
use clap::Parser;
use rustc_hash::FxBuildHasher;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TRUE_MUTANTS: &str = include_str!("true-mutants.txt");

#[derive(Parser)]
struct Options {
    /// How many mutants to check
    #[arg(default_value_t = 150)]
    count: usize,
    /// The seed of their order
    #[arg(default_value_t = 1)]
    seed: u32,
    /// Leave out so many, to get a sample that shares none with an earlier one
    #[arg(long, default_value_t = 0)]
    skip: usize,
    /// As for `rules check`
    #[arg(long, default_value_t = 1)]
    effort: u32,
    /// As for `rules check`
    #[arg(long)]
    quick: bool,
    /// The `--seed` of `rules check`
    #[arg(long, default_value_t = 0)]
    search_seed: u64,
    /// Check only the mutants that this file names, such as the output of an earlier run
    #[arg(long, value_name = "FILE")]
    only: Option<std::path::PathBuf>,
    /// Check those that are labelled true, too
    #[arg(long)]
    all: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

const SIGNED_TWINS: [[&str; 2]; 12] = [
    ["unsigned", "signed"],
    ["zext", "sext"],
    ["lshr", "ashr"],
    ["umin", "smin"],
    ["umax", "smax"],
    ["/u", "/s"],
    ["%u", "%s"],
    ["<u", "<s"],
    ["<=u", "<=s"],
    [">u", ">s"],
    [">=u", ">=s"],
    ["nuw", "nsw"],
];

struct Mutant<'r> {
    rule: &'r Rule,
    span: Range<usize>,
    replacement: String,
    description: String,
}

/// The changes to single words of `sexp`, which is part of `whole`. What is under `unless` only saves work.
fn change_words<'r>(rule: &'r Rule, whole: &Sexp, sexp: &Sexp, mutants: &mut Vec<Mutant<'r>>) {
    if sexp.call().is_some_and(|call| call.0 == "unless") {
        return;
    }
    sexp.items.iter().for_each(|item| change_words(rule, whole, item, mutants));
    let Some(word) = sexp.word() else { return };
    let off_by_one = sexp.literal().into_iter().flat_map(|value| [value + 1, value - 1]).map(|value| value.to_string());
    let twin =
        SIGNED_TWINS.iter().find_map(|twins| Some(twins[1 - twins.iter().position(|&twin| twin == word)?].into()));
    for replacement in off_by_one.chain(twin) {
        let (text, start) = (whole.place.text(), sexp.place.span().start - whole.place.span().start);
        let marked = format!("{}[{word} -> {replacement}]{}", &text[..start], &text[start + word.len()..]);
        let description = marked.split_whitespace().collect::<Vec<_>>().join(" ");
        mutants.push(Mutant { rule, span: sexp.place.span(), replacement, description });
    }
}

fn mutants_of(rule: &Rule) -> Vec<Mutant<'_>> {
    let conclusion = match &rule.conclusion {
        Conclusion::Rewrite { from, to } => vec![from, to],
        Conclusion::Fact { text, .. } => vec![text],
    };
    let mut mutants = Vec::new();
    rule.premises.iter().chain(conclusion).for_each(|sexp| change_words(rule, sexp, sexp, &mut mutants));
    let needed = rule.premises.iter().filter(|premise| premise.call().is_some_and(|call| call.0 != "unless"));
    mutants.extend(needed.map(|premise| Mutant {
        rule,
        span: premise.place.span(),
        replacement: "(all)".into(),
        description: format!("without {premise}"),
    }));
    mutants
}

impl Mutant<'_> {
    /// The shipped rules with this change, if they still load.
    fn load(&self) -> Option<RuleSet> {
        let mut files = RuleFile::shipped();
        let file = files.iter_mut().find(|file| file.name == self.rule.place.file.name)?;
        file.text.to_mut().replace_range(self.span.clone(), &self.replacement);
        RuleSet::load(&files, &[], &[]).ok()
    }

    fn check(&self, rules: &RuleSet, check: &RuleCheck) -> Status {
        let chosen = Vec::from_iter(rules.rules().filter(|(_, rule)| rule.name == self.rule.name).map(|(id, _)| id));
        let statuses = check.run(rules, &chosen).expect("no solver is run");
        statuses
            .into_iter()
            .map(|(_, status)| status)
            .min_by_key(|status| !matches!(status, Status::Refuted(_)))
            .expect("it has a status")
    }
}

fn main() {
    let Options { count, seed, skip, effort, quick, search_seed, only, all, .. } = Options::parse();
    let only = only.map(|path| std::fs::read_to_string(path).expect("the file of --only can be read"));
    let check = RuleCheck { effort, is_quick: quick, seed: search_seed, ..RuleCheck::default() };
    let shipped = RuleSet::shipped();
    let claims = |rule: &&Rule| !matches!(rule.conclusion, Conclusion::Fact { relation, .. } if claims_nothing(&shipped[relation]));
    let mut mutants: Vec<_> = shipped.rules().map(|(_, rule)| rule).filter(claims).flat_map(mutants_of).collect();
    mutants.sort_by_cached_key(|mutant| {
        fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, &mutant.rule.name, &mutant.description))).u64(..)
    });

    let (mut refuted, mut labelled, mut survivors) = (0, 0, 0);
    let loaded = mutants.iter().filter_map(|mutant| Some((mutant, mutant.load()?)));
    for (mutant, rules) in loaded.skip(skip).take(count) {
        let name = format!("{}: {}", mutant.rule.name, mutant.description);
        let is_in = |list: &str| list.lines().any(|line| line.ends_with(&name));
        if only.as_deref().is_some_and(|only| !is_in(only)) {
            continue;
        }
        let is_true = is_in(TRUE_MUTANTS);
        match (all || !is_true).then(|| mutant.check(&rules, &check)) {
            Some(Status::Refuted(refutation)) => {
                refuted += 1;
                if is_true {
                    println!(
                        "refuted, though labelled true: {name}\n{}",
                        refutation.diagnostic(mutant.rule).render(false)
                    );
                }
            }
            Some(status) if !is_true => {
                survivors += 1;
                println!("survived, {status:?}: {name}");
            }
            _ => labelled += 1,
        }
    }
    let share = 100.0 * f64::from(refuted) / f64::from(refuted + survivors);
    println!(
        "{refuted} refuted, {labelled} labelled true, {survivors} other survivors: {share:.1}% of the false ones refuted"
    );
}
