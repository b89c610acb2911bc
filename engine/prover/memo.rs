//! What the prover has worked out, by scope.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Prover, Scope};
use crate::engine::Analysis;
use crate::engine::small::reset;
use crate::engine::solver::cycles::Ticket;

/// How deeply the prover's questions may nest.
const MAX_DEPTH: u32 = 48;

/// Results by scope. While one is being worked out, its entry holds a weaker result, which ends cycles.
pub(super) struct Memo<Key, Result> {
    positions: FxHashMap<(Scope, Key), (u32, Ticket)>,
    results: Vec<Result>,
}

impl<Key, Result> Default for Memo<Key, Result> {
    fn default() -> Self {
        Memo { positions: FxHashMap::default(), results: Vec::new() }
    }
}

impl<Key: Eq + Hash, Result> Memo<Key, Result> {
    pub(super) fn clear(&mut self) {
        reset(&mut self.positions);
        self.results.clear();
    }

    /// Lets the questions that lead back to an open one see what is known of it so far.
    pub(super) fn improve(&mut self, key: (Scope, Key), result: Result) {
        if let Some(&(position, _)) = self.positions.get(&key) {
            self.results[position as usize] = result;
        }
    }
}

impl Analysis<'_, '_> {
    /// Looks a result up, or computes it. `weak` is true too, and stands in when the question leads back to itself.
    #[inline(always)]
    pub(super) fn remembered<Key: Copy + Eq + Hash + 'static, Result>(
        &mut self,
        memo: impl Fn(&mut Prover) -> &mut Memo<Key, Result>,
        key: (Scope, Key),
        weak: impl FnOnce(&mut Self) -> Result,
        compute: impl FnOnce(&mut Self) -> Result,
    ) -> &Result {
        let position = match memo(&mut self.prover).positions.get(&key) {
            Some(&(position, ticket)) if self.cycles.reuse(ticket) => position,
            _ => self.work_out(&memo, key, weak, compute),
        };
        &memo(&mut self.prover).results[position as usize]
    }

    #[inline(never)]
    fn work_out<Key: Copy + Eq + Hash, Result>(
        &mut self,
        memo: &impl Fn(&mut Prover) -> &mut Memo<Key, Result>,
        key: (Scope, Key),
        weak: impl FnOnce(&mut Self) -> Result,
        compute: impl FnOnce(&mut Self) -> Result,
    ) -> u32 {
        let weak = weak(self);
        let results = &mut memo(&mut self.prover).results;
        let position = results.len() as u32;
        results.push(weak);
        if self.prover.depth >= MAX_DEPTH || !self.spend(2) {
            return position;
        }
        memo(&mut self.prover).positions.insert(key, (position, Ticket::FINAL));
        let outer = self.cycles.begin();
        self.prover.depth += 1;
        let result = compute(self);
        self.prover.depth -= 1;
        let (ticket, memo) = (self.cycles.end(outer), memo(&mut self.prover));
        memo.results[position as usize] = result;
        if ticket != Ticket::FINAL {
            memo.positions.insert(key, (position, ticket));
        }
        position
    }
}
