//! How scopes are stored: as chains of guards that share their older links.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::facts::Fact;
use super::scope::{Guard, Scope, Setting};
use crate::engine::ir::Value;
use crate::engine::small::reset;
use crate::engine::terms::Leaves;

/// Guards further from the moment than this are not looked at.
const MAX_GUARDS: usize = 40;

/// Guards, newest first, as a list that scopes share.
pub(super) type Chain = u32;

/// The newest guard of a chain.
pub(super) struct Link {
    parent: Chain,
    guard: Guard,
    /// The place that the guard speaks of, as in a [`Region`](crate::engine::terms::Region).
    pub(super) place: u32,
    /// The latest such place in the whole chain.
    latest: u32,
    /// Where its facts start and end, once they are known.
    pub(super) facts: Option<(u32, u32)>,
    /// At least the leaves of its facts.
    pub(super) leaves: Leaves,
    /// Where the values that it shows not to be poison start and end, once they are known.
    pub(super) defined: Option<(u32, u32)>,
    /// Whether the chain says where control came from at some join.
    has_cases: bool,
}

impl Link {
    fn new(parent: Chain, guard: Guard, place: u32) -> Link {
        let leaves = if let Guard::Anywhere | Guard::Defined(_) | Guard::Past(_) = guard { 0 } else { Leaves::MAX };
        Link { parent, guard, place, latest: place, facts: None, leaves, defined: None, has_cases: false }
    }
}

/// Goes through the guards of a chain, newest first, as far as some speak of `place` or of a later one. It borrows
/// nothing, so each guard can be decoded on the way.
pub(super) struct Cursor {
    chain: usize,
    place: u32,
    left: usize,
}

impl Cursor {
    #[inline]
    pub(super) fn new(chain: usize, place: u32) -> Cursor {
        Cursor { chain, place, left: MAX_GUARDS }
    }

    /// The chain that starts with the next guard, and its link.
    #[inline]
    pub(super) fn next<'s>(&mut self, scopes: &'s Scopes) -> Option<(usize, &'s Link)> {
        let link = &scopes.links[self.chain];
        self.left = self.left.checked_sub(1).filter(|_| self.chain != 0 && link.latest >= self.place)?;
        Some((std::mem::replace(&mut self.chain, link.parent as usize), link))
    }
}

#[derive(Default)]
pub(super) struct Scopes {
    pub(super) settings: IndexSet<(Chain, Setting), FxBuildHasher>,
    pub(super) links: Vec<Link>,
    chains: FxHashMap<(Chain, Guard), Chain>,
    pub(super) at_block_start: Vec<Option<Chain>>,
    pub(super) facts: Vec<Fact>,
    pub(super) defined: Vec<Value>,
    /// Whether some decoded guard is false whatever the values are.
    pub(super) has_false_guard: bool,
    /// What the user says of the arguments.
    pub(super) root: Chain,
}

impl Scopes {
    pub(super) fn clear(&mut self) {
        self.settings.clear();
        self.links.clear();
        reset(&mut self.chains);
        self.at_block_start.clear();
        self.facts.clear();
        self.defined.clear();
        self.links.push(Link::new(0, Guard::Anywhere, 0));
        (self.has_false_guard, self.root) = (false, 0);
    }

    #[inline(never)]
    pub(super) fn push(&mut self, parent: Chain, guard: Guard, place: u32) -> Chain {
        *self.chains.entry((parent, guard)).or_insert_with(|| {
            let older = &self.links[parent as usize];
            let (latest, has_cases) = (older.latest.max(place), older.has_cases || matches!(guard, Guard::Came(..)));
            self.links.push(Link { latest, has_cases, ..Link::new(parent, guard, place) });
            self.links.len() as Chain - 1
        })
    }

    #[inline(never)]
    pub(super) fn scope(&mut self, chain: Chain, setting: Setting) -> Scope {
        Scope(self.settings.insert_full((chain, setting)).0 as u32)
    }

    #[inline]
    pub(super) fn chain(&self, scope: Scope) -> usize {
        self.settings[scope.0 as usize].0 as usize
    }

    #[inline]
    pub(super) fn has_cases(&self, scope: Scope) -> bool {
        self.links[self.chain(scope)].has_cases
    }

    /// The parent of a chain and its newest guard.
    #[inline]
    pub(super) fn link(&self, chain: usize) -> (usize, Guard) {
        (self.links[chain].parent as usize, self.links[chain].guard)
    }

    /// A chain and its ancestors, newest first.
    pub(super) fn ancestors(&self, chain: usize) -> impl Iterator<Item = usize> {
        let mut cursor = Cursor::new(chain, 0);
        std::iter::from_fn(move || cursor.next(self).map(|(chain, _)| chain))
    }
}
