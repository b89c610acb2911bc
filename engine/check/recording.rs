//! A run as a list of moments, in which statements about scopes, rounds and visits have a value.

use rustc_hash::FxHashMap;

use super::logic::{Id, Logic, Node, Sight, World, number};
use crate::engine::formula::Formula;
use crate::engine::int::Int;
use crate::engine::interpret::{Datum, Evaluator, Leaving, Observer, State};
use crate::engine::ir::{Block, Loop, Value};

/// The backedges of a visit that never ends: more than any count of up to 64 bits, with room for arithmetic.
const ENDLESS: i128 = 1 << 100;

/// A node whose value depends on a run.
#[derive(Clone, Debug)]
pub enum Timed {
    Term(Formula),
    Value(Value),
    /// Whether an instruction has had only one result in this visit.
    Unchanged(Value, Loop),
    Round(Loop),
    Total(Loop),
    /// Whether a term or a value is not poison.
    Defined(Id),
    /// The second operand, which has no value unless the first is true.
    Provided(Id, Id),
    /// The statement is true at each moment of a scope.
    At(usize, Id),
    /// The statement is true at the end of each visit.
    EachVisit(Loop, Id),
    EachBackedge(Loop, Id),
    /// The statement is true wherever it has a value. Moments from all over the run are looked at.
    Everywhere(Id),
    /// The statement was true at the moments of the scope in earlier rounds of the visit, and with `in_each` every
    /// one of those rounds had such a moment.
    Earlier {
        id: Loop,
        scope: usize,
        statement: Id,
        in_each: bool,
    },
    /// The operand, with its recurrences taken in this round.
    AsInRound(Loop, u64, Id),
    /// Of the visit that the moment is in.
    Backedges(Loop),
    Leaves(Loop, Option<Block>),
    Endless(Loop),
    /// Whether the visit never ends, or one inside it.
    Hangs(Loop),
    /// The operand at the start of the next round.
    Next(Loop, Id),
    /// The operand at the start of the visit.
    Initial(Loop, Id),
    /// The operand at the end of the visit.
    Final(Loop, Id),
    /// Whether control has come to the end of the block in the present round.
    Passed(Loop, Block),
    /// Whether the moment is one of the scope.
    IsIn(usize),
    /// It never has a value.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    RoundBegins(Loop),
    /// Control is at the end of the first block, and goes on to the second.
    BlockEnds(Block, Option<Block>),
    VisitEnds(Loop, Leaving),
}

#[derive(Default)]
pub struct Recording {
    pub events: Vec<Event>,
    visit_ends: Vec<(usize, Loop, Leaving)>,
    /// The state at each event. It keeps those of longer runs, to use their memory again.
    states: Vec<State>,
}

impl Recording {
    pub fn clear(&mut self) {
        self.events.clear();
        self.visit_ends.clear();
    }

    /// The most backedges that a visit took.
    pub fn longest_visit(&self) -> u64 {
        self.visit_ends.iter().filter_map(|&(moment, l, _)| self.states[moment].round(l)).max().unwrap_or(0)
    }

    fn record(&mut self, event: Event, state: &State) {
        match self.states.get_mut(self.events.len()) {
            Some(kept) => kept.copy_from(state),
            None => self.states.push(state.clone()),
        }
        self.events.push(event);
    }
}

impl Observer for Recording {
    fn reached_end(&mut self, state: &State, block: Block) {
        self.record(Event::BlockEnds(block, None), state);
    }

    fn edge(&mut self, _: &State, from: Block, to: Block) {
        self.events.pop();
        self.events.push(Event::BlockEnds(from, Some(to)));
    }

    fn round(&mut self, state: &State, l: Loop) {
        self.record(Event::RoundBegins(l), state);
    }

    fn left(&mut self, state: &State, l: Loop, how: Leaving) {
        self.visit_ends.push((self.events.len(), l, how));
        self.record(Event::VisitEnds(l, how), state);
    }
}

/// What narrows the moments of a scope.
#[derive(Clone, Copy, Debug)]
pub enum Narrowing {
    /// Control last left the first block for the second.
    Left(Block, Block),
    /// Control last came to the second block from the first.
    Came(Block, Block),
    Holds(Id),
}

/// The moments of a scope.
#[derive(Clone, Debug)]
pub struct Moments {
    pub block: Block,
    pub narrowings: Vec<Narrowing>,
}

/// Looks at one moment of a recording.
pub struct Replay<'r, 'f> {
    recording: &'r Recording,
    scopes: &'r [Moments],
    evaluator: &'r mut Evaluator<'f>,
    /// For each node, the set of ways in which it has come out.
    sights: &'r mut [u16],
    /// The indexes of the events of each scope, once they are needed.
    moments: Vec<Option<std::rc::Rc<[usize]>>>,
    /// The value of each [`Timed::Earlier`] at every moment.
    histories: FxHashMap<(u32, usize, Loop, bool), Vec<Option<bool>>>,
    /// After a statement has turned out false, the moment at which it is.
    pub now: usize,
}

impl<'r, 'f> Replay<'r, 'f> {
    pub fn new(
        recording: &'r Recording,
        scopes: &'r [Moments],
        evaluator: &'r mut Evaluator<'f>,
        sights: &'r mut [u16],
    ) -> Self {
        Replay {
            recording,
            scopes,
            evaluator,
            sights,
            moments: vec![None; scopes.len()],
            histories: FxHashMap::default(),
            now: 0,
        }
    }

    pub fn state(&self) -> &'r State {
        &self.recording.states[self.now]
    }

    pub fn event(&self) -> Event {
        self.recording.events[self.now]
    }

    fn evaluate_at(&mut self, moment: usize, logic: &Logic, id: Id) -> Option<Int> {
        let outer = std::mem::replace(&mut self.now, moment);
        let value = logic.evaluate(id, self);
        self.now = outer;
        value
    }

    /// There is no answer where a condition of the scope is poison.
    fn is_in_scope(&mut self, logic: &Logic, scope: &Moments, moment: usize) -> Option<bool> {
        if !matches!(self.recording.events[moment], Event::BlockEnds(block, _) if block == scope.block) {
            return Some(false);
        }
        let edges = |end: usize| {
            let events = self.recording.events[..end].iter().rev();
            events.filter_map(|event| if let Event::BlockEnds(from, to) = *event { Some((from, to)) } else { None })
        };
        let (leaving, coming) = (edges(moment + 1), edges(moment));
        for narrowing in &scope.narrowings {
            let holds = match *narrowing {
                Narrowing::Left(from, to) => leaving.clone().find(|edge| edge.0 == from) == Some((from, Some(to))),
                Narrowing::Came(from, to) => coming.clone().find(|edge| edge.1 == Some(to)) == Some((from, Some(to))),
                Narrowing::Holds(statement) => !self.evaluate_at(moment, logic, statement)?.is_zero(),
            };
            if !holds {
                return Some(false);
            }
        }
        Some(true)
    }

    fn moments_of(&mut self, logic: &Logic, scope: usize) -> std::rc::Rc<[usize]> {
        let (scopes, all) = (self.scopes, 0..self.recording.events.len());
        let known = self.moments[scope].clone();
        let moments = known.unwrap_or_else(|| {
            all.filter(|&moment| self.is_in_scope(logic, &scopes[scope], moment) == Some(true)).collect()
        });
        self.moments[scope].insert(moments).clone()
    }

    /// False if the statement is at one of the moments, and true if it is at one and false at none.
    fn throughout(&mut self, moments: impl Iterator<Item = usize>, logic: &Logic, statement: Id) -> Option<Int> {
        let mut outcome = None;
        for moment in moments {
            outcome = self.evaluate_at(moment, logic, statement).or(outcome);
            if outcome == Some(Int::truth(false)) {
                self.now = moment;
                break;
            }
        }
        outcome
    }

    fn history(&mut self, logic: &Logic, l: Loop, scope: usize, statement: Id, in_each: bool) -> Vec<Option<bool>> {
        let both = |a: Option<bool>, b: Option<bool>| {
            if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
        };
        let (recording, moments) = (self.recording, self.moments_of(logic, scope));
        let (mut earlier, mut this_round, mut was_met) = (None, Some(true), false);
        let step = |(moment, event): (usize, &Event)| {
            if *event == Event::RoundBegins(l) {
                let is_first = recording.states[moment].round(l) == Some(0);
                earlier =
                    if is_first { Some(true) } else { both(earlier, both(this_round, Some(was_met || !in_each))) };
                (this_round, was_met) = (Some(true), false);
            } else if earlier != Some(false) && moments.binary_search(&moment).is_ok() {
                let truth = self.evaluate_at(moment, logic, statement).map(|truth| !truth.is_zero());
                (this_round, was_met) = (both(this_round, truth), true);
            }
            earlier
        };
        recording.events.iter().enumerate().map(step).collect()
    }

    /// The end of the visit that the present moment is in.
    fn end_of_visit(&self, l: Loop) -> Option<(usize, Leaving)> {
        let ends = &self.recording.visit_ends;
        ends[ends.partition_point(|end| end.0 < self.now)..].iter().find(|end| end.1 == l).map(|end| (end.0, end.2))
    }
}

impl World for Replay<'_, '_> {
    fn variable(&self, _: usize) -> Option<Int> {
        None
    }

    fn note(&mut self, id: Id, Sight(way): Sight) {
        self.sights[id.0 as usize] |= 1 << way;
    }

    fn timed(&mut self, logic: &Logic, timed: &Timed) -> Option<Int> {
        let Recording { events, states, .. } = self.recording;
        match *timed {
            Timed::Term(formula) => self.evaluator.evaluate(self.state(), formula).int(),
            Timed::Value(value) => self.state().datum(value).int(),
            Timed::Unchanged(value, l) => Some(Int::truth(states[self.end_of_visit(l)?.0].is_unchanged(value, l))),
            Timed::Round(l) => self.state().round(l).map(|round| number(round.into())),
            Timed::Total(l) => Some(number(self.state().total_rounds(l).into())),
            Timed::Defined(id) => {
                let datum = match logic.nodes[id.0 as usize].0 {
                    Node::Timed(Timed::Term(formula)) => self.evaluator.evaluate(self.state(), formula),
                    Node::Timed(Timed::Value(value)) => self.state().datum(value),
                    _ => Datum::Unknown,
                };
                (datum != Datum::Unknown).then(|| Int::truth(datum.is_defined()))
            }
            Timed::Everywhere(statement) => {
                self.throughout((0..events.len()).step_by(1 + events.len() / 16), logic, statement)
            }
            Timed::Earlier { id, scope, statement, in_each } => {
                if !self.histories.contains_key(&(statement.0, scope, id, in_each)) {
                    let history = self.history(logic, id, scope, statement, in_each);
                    self.histories.insert((statement.0, scope, id, in_each), history);
                }
                self.histories[&(statement.0, scope, id, in_each)][self.now].map(Int::truth)
            }
            Timed::AsInRound(l, round, id) => {
                let outer = self.evaluator.pretended_round.replace((l, round));
                let value = logic.evaluate(id, self);
                self.evaluator.pretended_round = outer;
                value
            }
            Timed::Endless(l) => Some(Int::truth(self.end_of_visit(l)?.1 == Leaving::Endless)),
            Timed::Hangs(l) => {
                let is_endless = self.recording.visit_ends.iter().any(|end| end.2 == Leaving::Endless);
                Some(Int::truth(!matches!(self.end_of_visit(l)?.1, Leaving::Exit(_)) && is_endless))
            }
            Timed::Provided(assumed, claim) => {
                // An assumption that divides by zero must not excuse its fact.
                let outer = std::mem::replace(&mut self.evaluator.is_total, true);
                let holds = logic.decide(assumed, self);
                self.evaluator.is_total = outer;
                holds?.then(|| logic.evaluate(claim, self))?
            }
            Timed::At(scope, statement) => {
                let moments = self.moments_of(logic, scope);
                self.throughout(moments.iter().copied(), logic, statement)
            }
            Timed::EachVisit(l, statement) => {
                let ends =
                    (0..events.len()).filter(|&moment| matches!(events[moment], Event::VisitEnds(id, _) if id == l));
                self.throughout(ends, logic, statement)
            }
            Timed::EachBackedge(l, statement) => {
                let starts = (1..events.len())
                    .filter(|&start| events[start] == Event::RoundBegins(l) && states[start].round(l) > Some(0));
                let latches = starts.filter_map(|start| {
                    events[..start].iter().rposition(|event| matches!(event, Event::BlockEnds(..)))
                });
                self.throughout(latches, logic, statement)
            }
            Timed::Backedges(l) => match self.end_of_visit(l)? {
                (_, Leaving::Endless) => Some(number(ENDLESS)),
                (end, _) => states[end].round(l).map(|round| number(round.into())),
            },
            Timed::Leaves(l, by) => Some(Int::truth(
                matches!(self.end_of_visit(l)?.1, Leaving::Exit(exit) if by.is_none_or(|by| by == exit)),
            )),
            Timed::Next(l, id) => {
                let ends_round =
                    |event: &Event| matches!(*event, Event::RoundBegins(id) | Event::VisitEnds(id, _) if id == l);
                let next = self.now + 1 + events[self.now + 1..].iter().position(ends_round)?;
                (events[next] == Event::RoundBegins(l)).then(|| self.evaluate_at(next, logic, id))?
            }
            Timed::Final(l, id) => self.evaluate_at(self.end_of_visit(l)?.0, logic, id),
            Timed::Passed(l, block) => {
                let mut round = events[..=self.now].iter().rev().take_while(|&&event| event != Event::RoundBegins(l));
                Some(Int::truth(round.any(|event| matches!(*event, Event::BlockEnds(ended, _) if ended == block))))
            }
            Timed::IsIn(scope) => self.is_in_scope(logic, &self.scopes[scope], self.now).map(Int::truth),
            Timed::Unknown => None,
            Timed::Initial(l, id) => {
                let is_first =
                    |&moment: &usize| events[moment] == Event::RoundBegins(l) && states[moment].round(l) == Some(0);
                self.evaluate_at((0..=self.now).rev().find(is_first)?, logic, id)
            }
        }
    }
}
