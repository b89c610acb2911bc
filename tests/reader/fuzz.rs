//! Mangles valid IR at random. Whatever comes out, nothing may panic or hang.
//!
//! `BACKEDGE_FUZZ=START..END` picks other seeds, or more.

use std::ops::Range;

use backedge::batch::Batch;
use backedge::engine::answer::Detail;
use backedge::engine::rules::{RuleFile, RuleSet};
use backedge::report::{self, Format, Notice};
use backedge::{Input, Options};
use fastrand::Rng;

use crate::{EVERYTHING, listing};

const WITH_DEBUG_INFO: &str = include_str!("../../examples/loops.ll");

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(chosen) = std::env::var("BACKEDGE_FUZZ") else { return usual };
    let (start, end) = chosen.split_once("..").expect("BACKEDGE_FUZZ is START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

fn mangled(seed: u64) -> Vec<u8> {
    const SPLINTERS: &str = "\" ; : = % @ ! # , ( ) [ ] { } < > * / \\ \n \0 0 -1 i1 i128 i129 i0 ptr void label undef phi br \
        4294967296 99999999999999999999999 #dbg_value( !0 x";
    let mut dice = Rng::with_seed(seed);
    let original = [EVERYTHING.into(), WITH_DEBUG_INFO.into(), backedge::generate::module(seed)];
    let mut text = dice.choice(original).unwrap().into_bytes();
    for _ in 0..dice.usize(1..4) {
        let mut piece = |ends: &[u8]| {
            let at = dice.usize(..=text.len());
            let start = text[..at].iter().rposition(|byte| ends.contains(byte)).map_or(0, |before| before + 1);
            start..text[at..].iter().position(|byte| ends.contains(byte)).map_or(text.len(), |length| at + length)
        };
        let (word, other_word, line, other_line) = (piece(b" ,\n"), piece(b" ,\n"), piece(b"\n"), piece(b"\n"));
        let (splinter, at) =
            (dice.choice(SPLINTERS.split(' ').collect::<Vec<_>>()).unwrap().into(), dice.usize(..=text.len()));
        let (place, replacement): (_, Vec<u8>) = match dice.u8(..16) {
            0 => (at..text.len(), Vec::new()),
            1 => (at..text.len().min(at + 1), vec![dice.u8(..)]),
            2 | 3 => (at..at, splinter),
            4..=6 => (word, splinter),
            7 => (word, Vec::new()),
            8..=12 => (word, text[other_word].into()),
            13 => (line, Vec::new()),
            _ => (line, text[other_line].into()),
        };
        text.splice(place, replacement);
    }
    text
}

#[test]
fn the_reader_takes_any_bytes() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in seeds(0..5000) {
        let text = mangled(seed);
        let outcome = std::panic::catch_unwind(|| listing(&text));
        match outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{}", String::from_utf8_lossy(&text))) {
            Ok(_) => accepted += 1,
            Err(error) => {
                assert!(text.get(error.span()).is_some(), "seed {seed}: {error} points outside the text");
                refused += 1;
            }
        }
    }
    assert!(accepted > refused / 20 && refused > accepted / 20, "{accepted} accepted and {refused} refused");
}

#[test]
fn every_report_takes_any_bytes() {
    let rules = RuleSet::load(&RuleFile::shipped(), &[], &[]).unwrap();
    let inputs: Vec<_> = seeds(5000..6000).map(|seed| Input::memory(format!("seed {seed}"), mangled(seed))).collect();
    let formats = [(Format::Text, Detail::Values), (Format::Json, Detail::Counts), (Format::Llvm, Detail::Values)];
    for (format, detail) in formats {
        let options = Options {
            detail,
            batch: Batch { verify: format == Format::Llvm, ..Batch::default() },
            ..Options::default()
        };
        let check = |notice| {
            if let Notice::Message(message) = notice {
                assert!(!message.to_string().contains("internal error"), "{message}");
            }
        };
        let summary = report::write(&inputs, &rules, &options, format, &mut std::io::sink(), check).unwrap();
        assert!(summary.errors > 0 && summary.loops() > 0);
    }
}
