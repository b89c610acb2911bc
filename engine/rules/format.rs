//! The RON structure of a rule file. The build script shares this module, so it uses nothing else of the crate.

use std::borrow::Cow;

use serde::Deserialize;

/// What becomes of several facts that agree in the given columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Merge {
    /// All are kept.
    #[default]
    All,
    /// Any one is as good as another, so the rules are tried in order until one succeeds.
    First,
    /// The least is kept. Of two terms, that is their unsigned minimum.
    Least,
    /// The greatest is kept. Of two terms, that is their unsigned maximum.
    Greatest,
}

/// A string that is borrowed from the file, and so has a place in it, unless it holds an escape.
#[derive(Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub(super) struct Text<'t>(#[serde(borrow)] pub(super) Cow<'t, str>);

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename = "RuleFile", default, deny_unknown_fields, bound(deserialize = "'de: 't"))]
pub(super) struct Contents<'t> {
    pub(super) version: u32,
    pub(super) relations: Vec<RelationText<'t>>,
    pub(super) reasons: Vec<ReasonText<'t>>,
    pub(super) rewrites: Vec<RewriteText<'t>>,
    pub(super) rules: Vec<RuleText<'t>>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename = "Relation", deny_unknown_fields, bound(deserialize = "'de: 't"))]
pub(super) struct RelationText<'t> {
    pub(super) name: Text<'t>,
    #[serde(default)]
    pub(super) doc: Text<'t>,
    #[serde(default)]
    pub(super) given: Text<'t>,
    #[serde(default)]
    pub(super) finds: Text<'t>,
    #[serde(default)]
    pub(super) merge: Merge,
    #[serde(default)]
    pub(super) means: Text<'t>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename = "Reason", deny_unknown_fields, bound(deserialize = "'de: 't"))]
pub(super) struct ReasonText<'t> {
    pub(super) name: Text<'t>,
    pub(super) text: Text<'t>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename = "Rewrite", deny_unknown_fields, bound(deserialize = "'de: 't"))]
pub(super) struct RewriteText<'t> {
    pub(super) name: Text<'t>,
    #[serde(default)]
    pub(super) doc: Text<'t>,
    pub(super) from: Text<'t>,
    #[serde(default)]
    pub(super) when: Vec<Text<'t>>,
    pub(super) to: Text<'t>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename = "Rule", deny_unknown_fields, bound(deserialize = "'de: 't"))]
pub(super) struct RuleText<'t> {
    pub(super) name: Text<'t>,
    #[serde(default)]
    pub(super) doc: Text<'t>,
    #[serde(default)]
    pub(super) when: Vec<Text<'t>>,
    pub(super) then: Text<'t>,
}
