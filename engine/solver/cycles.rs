//! Keeps track of results that were computed from a goal that was still open.
//!
//! Such a result is true, but may be weaker than it could be. It gets a ticket, which turns stale when the goal gains
//! a fact, and final when every goal that it depends on has closed without that.

/// Says whether a remembered result may be used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ticket(u32);

impl Ticket {
    pub(crate) const FINAL: Ticket = Ticket(u32::MAX);
}

/// The position of an open goal on the stack.
pub(crate) type Depth = u32;

const INDEPENDENT: Depth = Depth::MAX;
const STALE: Depth = Depth::MAX - 1;

/// What the enclosing computation depended on when an inner one began.
#[must_use]
pub(crate) struct Outer(Depth);

struct OpenGoal {
    first_ticket: usize,
    was_read: bool,
}

pub(crate) struct Cycles {
    /// The outermost open goal that the running computation has read.
    depends_on: Depth,
    tickets: Vec<Depth>,
    open: Vec<OpenGoal>,
}

impl Default for Cycles {
    fn default() -> Self {
        Cycles { depends_on: INDEPENDENT, tickets: Vec::new(), open: Vec::new() }
    }
}

impl Cycles {
    pub(crate) fn depth(&self) -> usize {
        self.open.len()
    }

    /// Starts a computation whose result will be remembered.
    #[inline]
    pub(crate) fn begin(&mut self) -> Outer {
        Outer(std::mem::replace(&mut self.depends_on, INDEPENDENT))
    }

    #[inline]
    pub(crate) fn end(&mut self, outer: Outer) -> Ticket {
        let own = self.depends_on;
        self.depends_on = own.min(outer.0);
        if own == INDEPENDENT {
            return Ticket::FINAL;
        }
        self.tickets.push(own);
        Ticket(self.tickets.len() as u32 - 1)
    }

    /// Whether the result is still the best to be had. If so, the running computation inherits what it depends on.
    #[inline]
    pub(crate) fn reuse(&mut self, ticket: Ticket) -> bool {
        let state = self.tickets.get(ticket.0 as usize).copied().unwrap_or(INDEPENDENT);
        if state != STALE {
            self.depends_on = self.depends_on.min(state);
        }
        state != STALE
    }

    #[inline]
    pub(crate) fn open(&mut self) -> (Depth, Outer) {
        self.open.push(OpenGoal { first_ticket: self.tickets.len(), was_read: false });
        (self.open.len() as Depth - 1, self.begin())
    }

    pub(crate) fn read_open(&mut self, depth: Depth) {
        if let Some(goal) = self.open.get_mut(depth as usize) {
            goal.was_read = true;
            self.depends_on = self.depends_on.min(depth);
        }
    }

    /// The innermost open goal has gained a fact. Returns whether something had read it before.
    #[inline]
    pub(crate) fn changed(&mut self) -> bool {
        let Some(goal) = self.open.last_mut().filter(|goal| goal.was_read) else { return false };
        goal.was_read = false;
        self.tickets[goal.first_ticket..]
            .iter_mut()
            .filter(|state| **state != INDEPENDENT)
            .for_each(|state| *state = STALE);
        true
    }

    #[inline]
    pub(crate) fn close(&mut self, outer: Outer) -> Ticket {
        let goal = self.open.pop().expect("a goal is open");
        let depth = self.open.len() as Depth;
        if self.depends_on >= depth {
            self.depends_on = INDEPENDENT;
        }
        if goal.was_read {
            let depended_on_it = |state: &&mut Depth| (depth..STALE).contains(*state);
            self.tickets[goal.first_ticket..]
                .iter_mut()
                .filter(depended_on_it)
                .for_each(|state| *state = self.depends_on);
        }
        self.end(outer)
    }
}
