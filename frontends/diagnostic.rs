//! Messages about bad input, with the text that they point at.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use memchr::{memchr, memchr_iter, memrchr};

use crate::engine::rules::{Place, RuleError};

/// A longer line is not shown.
const LONGEST_LINE: usize = 2000;

/// Whether a message makes a run fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Some input got no answer.
    Error,
    /// The answers stand.
    Warning,
}

/// A message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// The place at fault, then any others that bear on it.
    pub excerpts: Vec<Excerpt>,
    /// What to do about it.
    pub help: Option<String>,
}

/// A marked part of one line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The name of the file.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The line and the marked part of it, unless it is too long.
    shown: Option<(String, Range<usize>)>,
}

impl Excerpt {
    /// Marks `span` of `text`, which is the content of `file`.
    pub fn new(file: &str, text: &[u8], span: Range<usize>) -> Self {
        let line = memchr_iter(b'\n', &text[..span.start.min(text.len())]).count() + 1;
        Excerpt::on_line(file, text, span, line)
    }

    /// The same, where the number of the line is known.
    pub fn on_line(file: &str, text: &[u8], span: Range<usize>, line: usize) -> Self {
        let start = span.start.min(text.len());
        let first = memrchr(b'\n', &text[..start]).map_or(0, |newline| newline + 1);
        let last = memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length);
        let end = span.end.clamp(start, last);
        let [before, marked, after] =
            [first..start, start..end, end..last].map(|part| String::from_utf8_lossy(&text[part]));
        let before = before.trim_start_matches('\u{feff}');
        let marked = marked.trim_end_matches('\r');
        let shown = (last - first <= LONGEST_LINE)
            .then(|| (format!("{before}{marked}{}", after.trim_end()), before.len()..before.len() + marked.len()));
        Excerpt { file: file.into(), line, column: before.chars().count() + 1, shown }
    }
}

impl From<&Place> for Excerpt {
    fn from(place: &Place) -> Self {
        Excerpt::new(&place.file.name, place.file.text.as_bytes(), place.span())
    }
}

impl Diagnostic {
    /// An error with no place.
    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Error, message: message.into(), excerpts: Vec::new(), help: None }
    }

    /// A warning with no place.
    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    /// Adds a place.
    pub fn at(mut self, excerpt: Excerpt) -> Self {
        self.excerpts.push(excerpt);
        self
    }

    /// Adds advice.
    pub fn help(self, help: impl Into<String>) -> Self {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// The message as a terminal shows it.
    pub fn render(&self, colour: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        for (index, Excerpt { file, line, column, shown }) in self.excerpts.iter().enumerate() {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            group = match shown {
                Some((text, span)) if !text.is_empty() => group
                    .element(Snippet::source(text).path(file).line_start(*line).annotation(kind.span(span.clone()))),
                _ => group.element(Origin::path(file).line(*line).char_column(*column)),
            };
        }
        let group = group.elements(self.help.as_ref().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

impl From<RuleError> for Diagnostic {
    fn from(error: RuleError) -> Self {
        let excerpts = error.place.iter().chain(&error.also).map(Excerpt::from).collect();
        Diagnostic { excerpts, help: error.help, ..Diagnostic::error(error.message) }
    }
}
