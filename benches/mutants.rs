//! How many mechanical mutants of the shipped rules does `rules check` refute?
//!
//! `cargo bench --bench mutants -- [COUNT [SEED [EFFORT]]]`. Many mutants are still true, so each survivor is printed,
//! to be read. With an effort above 1, survivors are checked again with that effort.

use std::hash::BuildHasher;
use std::ops::Range;

use backedge::checker::{RuleCheck, Status};
use backedge::engine::check::claims_nothing;
use backedge::engine::rules::syntax::Sexp;
use backedge::engine::rules::{Conclusion, Rule, RuleFile, RuleSet};
use rustc_hash::FxBuildHasher;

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
        let (text, start) = (whole.place.text(), sexp.place.span.start - whole.place.span.start);
        let marked = format!("{}[{word} -> {replacement}]{}", &text[..start], &text[start + word.len()..]);
        let description = marked.split_whitespace().collect::<Vec<_>>().join(" ");
        mutants.push(Mutant { rule, span: sexp.place.span.clone(), replacement, description });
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
        span: premise.place.span.clone(),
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
        file.text.replace_range(self.span.clone(), &self.replacement);
        RuleSet::load(&files, &[], &[]).ok()
    }

    fn check(&self, rules: &RuleSet, effort: u32) -> Status {
        let chosen = Vec::from_iter(rules.rules().filter(|(_, rule)| rule.name == self.rule.name).map(|(id, _)| id));
        let statuses = RuleCheck { effort, ..RuleCheck::default() }.run(rules, &chosen).expect("no solver is run");
        statuses
            .into_iter()
            .map(|(_, status)| status)
            .min_by_key(|status| !matches!(status, Status::Refuted(_)))
            .expect("it has a status")
    }
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<u32>().ok());
    let (count, seed, effort) =
        (numbers.next().unwrap_or(150), numbers.next().unwrap_or(0), numbers.next().unwrap_or(1));
    let shipped = RuleSet::shipped();
    let claims = |rule: &&Rule| !matches!(rule.conclusion, Conclusion::Fact { relation, .. } if claims_nothing(&shipped[relation]));
    let mut mutants: Vec<_> = shipped.rules().map(|(_, rule)| rule).filter(claims).flat_map(mutants_of).collect();
    mutants.sort_by_cached_key(|mutant| {
        fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, &mutant.rule.name, &mutant.description))).u64(..)
    });

    let (mut refuted, mut late, mut survivors) = (0, 0, 0);
    for (mutant, rules) in mutants.iter().filter_map(|mutant| Some((mutant, mutant.load()?))).take(count as usize) {
        let status = mutant.check(&rules, 1);
        if matches!(status, Status::Refuted(_)) {
            refuted += 1;
        } else if effort > 1 && matches!(mutant.check(&rules, effort), Status::Refuted(_)) {
            late += 1;
            println!("refuted at effort {effort}: {}: {}", mutant.rule.name, mutant.description);
        } else {
            survivors += 1;
            println!("survived, {status:?}: {}: {}", mutant.rule.name, mutant.description);
        }
    }
    println!("{refuted} refuted, {late} refuted only with more effort, {survivors} survived");
}
