//! The contents of the shipped rule files, as the build script parsed them.

use std::borrow::Cow;

use super::format::{Contents, Merge, ReasonText, RelationText, RewriteText, RuleText, Text};

/// For each entry of one kind, the start and the length of each of its strings.
type Table = &'static [&'static [(u32, u32)]];

struct Prepared {
    text: &'static str,
    merges: &'static [Merge],
    relations: Table,
    reasons: Table,
    rewrites: Table,
    rules: Table,
}

static SHIPPED: &[Prepared] = include!(concat!(env!("OUT_DIR"), "/prepared.rs"));

/// The first `N` strings of each entry, and its others.
fn entries<const N: usize>(file: &str, table: Table) -> impl Iterator<Item = ([Text<'_>; N], Vec<Text<'_>>)> {
    let text = move |&(start, length): &(u32, u32)| Text(Cow::Borrowed(&file[start as usize..][..length as usize]));
    table.iter().map(move |spans| (std::array::from_fn(|at| text(&spans[at])), spans[N..].iter().map(text).collect()))
}

/// What parsing `file` would give, if it is the text of a shipped file.
pub(super) fn contents(file: &str) -> Option<Contents<'_>> {
    let prepared = SHIPPED.iter().find(|prepared| std::ptr::eq(prepared.text, file) || prepared.text == file)?;
    let relation = |(([name, doc, given, finds, means], _), &merge): (([_; 5], _), &Merge)| RelationText {
        name,
        doc,
        given,
        finds,
        merge,
        means,
    };
    let rewrite = |([name, doc, from, to], when): ([_; 4], _)| RewriteText { name, doc, from, when, to };
    let rule = |([name, doc, then], when): ([_; 3], _)| RuleText { name, doc, when, then };
    Some(Contents {
        version: 0,
        relations: entries::<5>(file, prepared.relations).zip(prepared.merges).map(relation).collect(),
        reasons: entries(file, prepared.reasons).map(|([name, text], _)| ReasonText { name, text }).collect(),
        rewrites: entries(file, prepared.rewrites).map(rewrite).collect(),
        rules: entries(file, prepared.rules).map(rule).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rules::RuleFile;

    #[test]
    fn every_shipped_file_is_prepared_as_ron_parses_it() {
        for file in RuleFile::shipped() {
            let parsed = Contents { version: 0, ..ron::from_str(&file.text).unwrap() };
            assert!(contents(&file.text) == Some(parsed), "{} differs, or a string in it has an escape", file.name);
        }
    }
}
