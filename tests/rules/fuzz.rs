//! Mangled rule files are refused with a message, or else load and run. None causes a panic.

use backedge::diagnostic::{Diagnostic, Severity};
use backedge::engine::rules::{RuleFile, RuleSet};
use backedge::{Input, Options, analyze};
use fastrand::Rng;

const ODDITIES: [&str; 16] = [
    "(",
    ")",
    "\"",
    "_",
    "?",
    "é",
    "\\n",
    "\0",
    "-1",
    "0",
    "129",
    "true",
    "(all)",
    "(-)",
    "(+ 1 1)",
    "-170141183460469231731687303715884105728",
];

/// The byte ranges of the words and of the bracketed lists inside the strings that hold S-expressions.
fn pieces(text: &str) -> Vec<std::ops::Range<usize>> {
    let (mut pieces, mut open, mut word, mut inside) = (Vec::new(), Vec::new(), None, false);
    for (at, character) in text.char_indices() {
        if character.is_whitespace() || "()\"".contains(character) {
            pieces.extend(word.take().map(|start| start..at));
        }
        match character {
            '"' => inside = !inside && text[at + 1..].starts_with(['(', '?']),
            '(' if inside => open.push(at),
            ')' if inside => pieces.extend(open.pop().map(|start| start..at + 1)),
            _ if inside && !character.is_whitespace() => word = word.or(Some(at)),
            _ => {}
        }
    }
    pieces
}

fn mangled(text: &str, dice: &mut Rng) -> String {
    let pieces = pieces(text);
    let index = dice.usize(..pieces.len());
    let (target, near) = (pieces[index].clone(), pieces[dice.usize(index.saturating_sub(12)..=index)].clone());
    let (target, new) = match dice.u8(..10) {
        0 => (target, ""),
        1 | 2 => (target, dice.choice(ODDITIES).unwrap()),
        3 => (target, &text[dice.choice(&pieces).unwrap().clone()]),
        4 => (text.floor_char_boundary(dice.usize(..text.len()))..text.len(), ""),
        5 => (target.start..target.start, dice.choice(ODDITIES).unwrap()),
        _ => (target, &text[near]),
    };
    [&text[..target.start], new, &text[target.end..]].concat()
}

#[test]
fn mangled_shipped_files() {
    let (mut loaded, mut refused) = (0, 0);
    for seed in 0..800 {
        let (mut dice, mut files) = (Rng::with_seed(seed), RuleFile::shipped());
        let chosen = dice.usize(..files.len());
        files[chosen].text = mangled(&files[chosen].text, &mut dice).into();
        match RuleSet::load(&files, &[], &[]) {
            Ok(rules) => {
                let input = Input::memory("f.ll", backedge::generate::module(seed));
                let messages = analyze(&[input], &rules, &Options::default()).unwrap().messages;
                assert!(messages.iter().all(|message| message.severity == Severity::Warning), "{seed}: {messages:?}");
                loaded += 1;
            }
            Err(errors) => {
                for error in errors {
                    assert!(error.place.is_some(), "{seed}: {error}");
                    assert!(Diagnostic::from(error).render(false).contains(".ron:"), "{seed}");
                }
                refused += 1;
            }
        }
    }
    assert!(loaded >= 30 && refused >= 300, "{loaded} loaded, {refused} refused");
}
