//! What an observer can see of a run.

use super::Datum;
use crate::engine::ir::{Loop, Value};

/// The latest result of every value, and the round of every loop.
#[derive(Clone, Default)]
pub struct State {
    pub(super) results: Vec<Slot>,
    pub(super) loops: Vec<Rounds>,
    /// Sorted by value, and then by loop.
    watched: Vec<Watched>,
    /// The instructions that have run.
    pub(super) steps: u64,
    pub(super) vscale: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub datum: Datum,
    pub computed_at: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Rounds {
    pub visits: u64,
    pub backedges: u64,
    pub round_began_at: u64,
    /// How often the header has run in the latest visit of the outermost loop around it.
    pub total: u64,
}

/// The results of a value in one visit of a loop.
#[derive(Clone, Copy)]
struct Watched {
    value: Value,
    within: Loop,
    /// The number of that visit.
    visit: u64,
    first: Option<Datum>,
    changed: bool,
}

impl Watched {
    /// The same, with nothing left of a visit before this one.
    fn in_visit(self, visit: u64) -> Watched {
        if self.visit == visit { self } else { Watched { visit, first: None, changed: false, ..self } }
    }
}

impl State {
    /// Becomes a copy of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &State) {
        self.results.clone_from(&other.results);
        self.loops.clone_from(&other.loops);
        self.watched.clone_from(&other.watched);
        (self.steps, self.vscale) = (other.steps, other.vscale);
    }

    /// The latest result of `value`.
    #[inline]
    pub fn datum(&self, value: Value) -> Datum {
        self.results.get(value.index()).map_or(Datum::Unknown, |slot| slot.datum)
    }

    /// The backedges that the latest visit of `l` has taken, if there has been one.
    pub fn round(&self, l: Loop) -> Option<u64> {
        Some(self.loops[l.index()]).filter(|rounds| rounds.visits > 0).map(|rounds| rounds.backedges)
    }

    /// How often `l` has been entered.
    pub fn visits(&self, l: Loop) -> u64 {
        self.loops[l.index()].visits
    }

    /// How often the header of `l` has run in the latest visit of the outermost loop around it.
    pub fn total_rounds(&self, l: Loop) -> u64 {
        self.loops[l.index()].total
    }

    /// Whether `value` has been computed since the latest round of `l` began.
    pub fn ran_this_round(&self, value: Value, l: Loop) -> bool {
        self.results[value.index()].computed_at > self.loops[l.index()].round_began_at
    }

    /// The first result of a [watched](super::Machine::watch) value in the latest visit of `l`.
    pub fn first(&self, value: Value, l: Loop) -> Datum {
        self.watching(value, l).and_then(|watched| watched.first).unwrap_or(Datum::Unknown)
    }

    /// Whether a watched value is known to have had one result in the latest visit of `l`.
    pub fn is_unchanged(&self, value: Value, l: Loop) -> bool {
        self.watching(value, l).is_some_and(|watched| !watched.changed)
    }

    /// The run-time multiple of scalable vectors.
    pub fn vscale(&self) -> u32 {
        self.vscale
    }

    fn position(&self, value: Value, l: Loop) -> Result<usize, usize> {
        self.watched.binary_search_by_key(&(value, l), |watched| (watched.value, watched.within))
    }

    fn watching(&self, value: Value, l: Loop) -> Option<Watched> {
        Some(self.watched[self.position(value, l).ok()?].in_visit(self.visits(l)))
    }

    pub(super) fn watch(&mut self, value: Value, within: Loop) {
        if let Err(at) = self.position(value, within) {
            self.watched.insert(at, Watched { value, within, visit: 0, first: None, changed: false });
        }
    }

    /// Becomes the state before a run of a function with so many values and loops.
    pub(super) fn restart(&mut self, values: usize, loops: usize) {
        self.steps = 0;
        self.results.clear();
        self.results.resize(values, Slot { datum: Datum::Unknown, computed_at: 0 });
        self.loops.clear();
        self.loops.resize(loops, Rounds::default());
        self.watched.iter_mut().for_each(|watched| (watched.first, watched.changed) = (None, false));
    }

    pub(super) fn define(&mut self, value: Value, datum: Datum) {
        self.steps += 1;
        self.results[value.index()] = Slot { datum, computed_at: self.steps };
        let start = self.watched.partition_point(|watched| watched.value < value);
        for watched in self.watched[start..].iter_mut().take_while(|watched| watched.value == value) {
            *watched = watched.in_visit(self.loops[watched.within.index()].visits);
            watched.changed |= *watched.first.get_or_insert(datum) != datum || datum == Datum::Unknown;
        }
    }
}
