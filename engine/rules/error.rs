//! Problems in rule files.

use std::ops::Range;
use std::sync::Arc;

use super::RuleFile;

/// A stretch of a rule file.
#[derive(Clone, Debug)]
pub struct Place {
    /// The file.
    pub file: Arc<RuleFile>,
    /// Byte offsets in its text. They are narrow because each word of each rule has a place.
    start: u32,
    end: u32,
}

impl Place {
    #[inline]
    pub(crate) fn new(file: &Arc<RuleFile>, span: Range<usize>) -> Place {
        Place { file: file.clone(), start: span.start as u32, end: span.end as u32 }
    }

    /// Byte offsets in the text of the file.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The text that is there.
    #[inline]
    pub fn text(&self) -> &str {
        &self.file.text[self.span()]
    }

    /// The same text, at less cost.
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.file.text.as_bytes()[self.span()]
    }

    /// The number of its first line, counted from 1.
    pub fn line(&self) -> usize {
        self.file.text[..self.span().start].matches('\n').count() + 1
    }
}

/// Why rules cannot be loaded.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct RuleError {
    /// What is wrong.
    pub message: String,
    /// Where.
    pub place: Option<Place>,
    /// The other side of a conflict.
    pub also: Option<Place>,
    /// A suggested repair.
    pub help: Option<String>,
}

impl RuleError {
    pub(super) fn at(place: &Place, message: impl Into<String>) -> Box<RuleError> {
        Box::new(RuleError { message: message.into(), place: Some(place.clone()), also: None, help: None })
    }

    pub(super) fn no_rule<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> Box<RuleError> {
        let message = format!("there is no rule named `{name}`");
        Box::new(RuleError { message, place: None, also: None, help: None }).suggest(name, known)
    }

    pub(super) fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<RuleError> {
        self.help = Some(help.into());
        self
    }

    pub(super) fn also(mut self: Box<Self>, other: &Place) -> Box<RuleError> {
        self.also = Some(other.clone());
        self
    }

    /// Suggests the known name that is most like `name`, if one is close.
    pub(super) fn suggest<'n>(self: Box<Self>, name: &str, known: impl Iterator<Item = &'n str>) -> Box<RuleError> {
        let nearest = known.map(|other| (strsim::damerau_levenshtein(name, other), other)).min();
        match nearest.filter(|&(distance, _)| distance <= name.len().div_ceil(3)) {
            Some((_, other)) => self.help(format!("did you mean `{other}`?")),
            None => self,
        }
    }
}

pub(super) type Checked<T> = Result<T, Box<RuleError>>;
