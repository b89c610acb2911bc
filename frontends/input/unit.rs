//! A module together with its text and its name.

use std::sync::OnceLock;

use memchr::memchr_iter;

use crate::diagnostic::{Diagnostic, Excerpt};
use crate::llvm::{Module, ReadError};

/// The bytes for which one line number is kept.
const PAGE: usize = 4096;

pub(super) type Text = Box<dyn AsRef<[u8]> + Send + Sync>;

self_cell::self_cell! {
    struct Parsed {
        owner: Text,
        #[covariant]
        dependent: Module,
    }
}

/// A module that has been loaded.
pub struct Unit {
    name: String,
    parsed: Parsed,
    lines_before_page: OnceLock<Vec<u32>>,
}

impl Unit {
    pub(super) fn parse(name: String, text: Text) -> Result<Unit, Diagnostic> {
        match Parsed::try_new_or_recover(text, |text| Module::parse((**text).as_ref())) {
            Ok(parsed) => Ok(Unit { name, parsed, lines_before_page: OnceLock::new() }),
            Err((_, error)) if error.span() == (0..0) => Err(Diagnostic::error(format!("{name}: {error}"))),
            Err((text, error)) => {
                Err(Diagnostic::error(error.message()).at(Excerpt::new(&name, (*text).as_ref(), error.span())))
            }
        }
    }

    /// The name of its input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The module.
    pub fn module(&self) -> &Module<'_> {
        self.parsed.borrow_dependent()
    }

    /// The number, from 1, of the line that holds the byte at `position`.
    pub fn line(&self, position: usize) -> usize {
        let text = self.module().text();
        let newlines = |bytes| memchr_iter(b'\n', bytes).count() as u32;
        let before = self.lines_before_page.get_or_init(|| {
            let pages = text.chunks(PAGE).scan(0, |sum, page| {
                *sum += newlines(page);
                Some(*sum)
            });
            std::iter::once(0).chain(pages).collect()
        });
        (before[position / PAGE] + newlines(&text[position / PAGE * PAGE..position])) as usize + 1
    }

    /// The message for a fault in this module.
    pub fn diagnose(&self, error: &ReadError) -> Diagnostic {
        let excerpt = Excerpt::on_line(&self.name, self.module().text(), error.span(), self.line(error.span().start));
        Diagnostic::error(error.message()).at(excerpt)
    }
}
