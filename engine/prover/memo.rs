//! What the prover has worked out, by scope.

use super::{Atom, Prover, Scope};
use crate::engine::Analysis;
use crate::engine::solver::cycles::Ticket;
use crate::engine::terms::Term;

/// How deeply the prover's questions may nest.
const MAX_DEPTH: u32 = 48;
/// Of the results about one term, only those in so many of the latest scopes are found again.
const MAX_SCOPES: usize = 96;

/// Something that the prover asks about in a scope.
pub(super) trait Subject: Copy {
    /// A small number that no other has.
    fn number(self) -> usize;
}

impl Subject for Term {
    fn number(self) -> usize {
        self.index()
    }
}

impl Subject for Atom {
    fn number(self) -> usize {
        2 * self.0.index() + self.1 as usize
    }
}

/// A result, in the list of those about its subject.
struct Entry {
    scope: Scope,
    ticket: Ticket,
    earlier: u32,
}

/// Ends a list, as no entry has this position.
const END: u32 = u32::MAX;

/// Results by scope. While one is being worked out, its entry holds a weaker result, which ends cycles.
pub(super) struct Memo<Result> {
    /// The position of the latest entry about each subject. Few subjects have many, so this beats a hash table.
    latest: Vec<u32>,
    entries: Vec<Entry>,
    results: Vec<Result>,
}

impl<Result> Default for Memo<Result> {
    fn default() -> Self {
        Memo { latest: Vec::new(), entries: Vec::new(), results: Vec::new() }
    }
}

impl<Result> Memo<Result> {
    pub(super) fn clear(&mut self) {
        self.latest.clear();
        self.entries.clear();
        self.results.clear();
    }

    #[inline(always)]
    fn find(&self, (scope, subject): (Scope, impl Subject)) -> Option<(usize, Ticket)> {
        let mut position = *self.latest.get(subject.number())? as usize;
        for _ in 0..MAX_SCOPES {
            let entry = self.entries.get(position)?;
            if entry.scope == scope {
                return Some((position, entry.ticket));
            }
            position = entry.earlier as usize;
        }
        None
    }

    /// Lets [`Self::find`] see the entry at `position`.
    #[inline]
    fn link(&mut self, subject: impl Subject, position: usize) {
        if self.latest.len() <= subject.number() {
            self.latest.resize(subject.number() + 64, END);
        }
        self.entries[position].earlier = std::mem::replace(&mut self.latest[subject.number()], position as u32);
    }

    /// Lets the questions that lead back to an open one see what is known of it so far.
    pub(super) fn improve(&mut self, key: (Scope, impl Subject), result: Result) {
        if let Some((position, _)) = self.find(key) {
            self.results[position] = result;
        }
    }
}

impl Analysis<'_, '_> {
    /// Looks a result up, or computes it. `weak` is true too, and stands in when the question leads back to itself.
    #[inline(always)]
    pub(super) fn remembered<Result>(
        &mut self,
        memo: impl Fn(&mut Prover) -> &mut Memo<Result>,
        key: (Scope, impl Subject),
        weak: impl FnOnce(&mut Self) -> Result,
        compute: impl FnOnce(&mut Self) -> Result,
    ) -> &Result {
        let position = match memo(&mut self.prover).find(key) {
            Some((position, ticket)) if self.cycles.reuse(ticket) => position,
            _ => self.work_out(&memo, key, weak, compute),
        };
        &memo(&mut self.prover).results[position]
    }

    #[inline(never)]
    fn work_out<Result>(
        &mut self,
        memo: &impl Fn(&mut Prover) -> &mut Memo<Result>,
        key: (Scope, impl Subject),
        weak: impl FnOnce(&mut Self) -> Result,
        compute: impl FnOnce(&mut Self) -> Result,
    ) -> usize {
        let weak = weak(self);
        let own = memo(&mut self.prover);
        let position = own.results.len();
        own.results.push(weak);
        own.entries.push(Entry { scope: key.0, ticket: Ticket::FINAL, earlier: END });
        if self.prover.depth >= MAX_DEPTH || !self.spend(2) {
            return position;
        }
        memo(&mut self.prover).link(key.1, position);
        let outer = self.cycles.begin();
        self.prover.depth += 1;
        let result = compute(self);
        self.prover.depth -= 1;
        let (ticket, memo) = (self.cycles.end(outer), memo(&mut self.prover));
        (memo.results[position], memo.entries[position].ticket) = (result, ticket);
        position
    }
}
