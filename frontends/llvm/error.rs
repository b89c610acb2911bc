//! What is wrong with a piece of IR, and where.

use super::Span;

/// A fault in the text of a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
pub struct ReadError(Box<(String, Span)>);

impl ReadError {
    /// An error about the bytes at `span`.
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        ReadError(Box::new((message.into(), span)))
    }

    /// The cause, in plain words.
    pub fn message(&self) -> &str {
        &self.0.0
    }

    /// The offending text.
    pub fn span(&self) -> Span {
        self.0.1.clone()
    }
}

/// A piece of the input, short and harmless enough to quote in a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    const LONGEST: usize = 60;
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]).replace(char::is_control, " ");
    if bytes.len() > LONGEST { shown + "…" } else { shown }
}
