//! The meanings of the shipped relations and of builtins.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::engine::rules::syntax::Sexp;
use crate::engine::rules::{Place, Relation, RuleFile};

/// A form with its meaning.
pub struct Definition<'r> {
    /// With their `?`.
    pub parameters: Vec<String>,
    pub body: &'r Sexp,
}

impl Definition<'_> {
    pub fn named(name: &str, arity: usize) -> Option<Definition<'static>> {
        static PARSED: LazyLock<FxHashMap<String, [Sexp; 2]>> = LazyLock::new(|| {
            let lines = include_str!("../../rules/meanings.txt").lines().filter(|line| !line.starts_with(';'));
            let text = format!("(meanings {})", lines.collect::<Vec<_>>().join("\n"));
            let file = Arc::new(RuleFile { name: "meanings.txt".into(), text: text.into() });
            let place = Place::new(&file, 0..file.text.len());
            let whole = Sexp::parse(&place).expect("a test reads the shipped meanings");
            let pairs = whole.items[1..].as_chunks::<2>().0.iter();
            pairs.filter_map(|pair| Some((pair[0].call()?.0.into(), pair.clone()))).collect()
        });
        let [form, body] = PARSED.get(name).filter(|pair| pair[0].items.len() == arity + 1)?;
        Some(Definition { parameters: form.items[1..].iter().map(Sexp::to_string).collect(), body })
    }

    pub fn of(relation: &Relation) -> Option<Definition<'_>> {
        let parameters = || relation.columns.iter().map(|column| format!("?{}", column.0)).collect();
        let own = relation.means.as_ref().map(|body| Definition { parameters: parameters(), body });
        own.or_else(|| Definition::named(&relation.name, relation.columns.len()))
    }
}

/// Whether the facts of `relation` can be held against runs by themselves.
pub fn has_meaning(relation: &Relation) -> bool {
    Definition::of(relation).is_some()
}

/// Whether the facts of `relation` are guesses or diagnoses, which cannot be false.
pub fn claims_nothing(relation: &Relation) -> bool {
    Definition::of(relation).is_some_and(|definition| definition.body.word() == Some("true"))
}
