//! The state of the analysis of one function, and its budget.

use super::answer::{Answers, Detail, RuleFault};
use super::formula::Formulas;
use super::int::Int;
use super::ir::{Conduct, Flow, Function, Loop, Memory, Predicate, Value};
use super::lower::Lowered;
use super::prover::{Numbers, Prover};
use super::rules::{RuleId, RuleSet};
use super::solver::cycles::Cycles;
use super::solver::trace::Recorder;
use super::solver::{AssumptionSets, Tables};
use super::terms::{Term, Terms};

/// The steps that one question may take, and how many more for each exit of the loop that it is about.
const BUDGET: u32 = 30_000;
const BUDGET_PER_EXIT: u32 = 500;

/// One side of an [`Assumption`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// An argument of the function.
    Argument(Value),
    /// A constant, at the width of the other side.
    Number(i128),
}

/// Something that the user knows about the arguments of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// How the sides compare.
    pub predicate: Predicate,
    /// The left side.
    pub left: Side,
    /// The right side.
    pub right: Side,
}

/// What to work out about a function.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// How much.
    pub detail: Detail,
    /// What may be taken for granted. One whose sides differ in width is ignored.
    pub assumptions: Vec<Assumption>,
}

/// The empty tables of an analysis, whose memory serves one function after another.
struct Storage {
    terms: Terms,
    lowered: Lowered,
    prover: Prover,
    numbers: Numbers,
    tables: Tables,
}

impl Storage {
    fn cleared(mut self) -> Storage {
        self.terms.clear();
        self.lowered.clear();
        self.prover.clear();
        self.numbers.clear();
        self.tables.clear();
        self
    }
}

impl Default for Storage {
    fn default() -> Storage {
        let (terms, lowered, prover, numbers, tables) = Default::default();
        Storage { terms, lowered, prover, numbers, tables }.cleared()
    }
}

/// Analyses functions with one set of rules. Each thread needs its own.
pub struct Analyzer<'r> {
    rules: &'r RuleSet,
    /// Absent before the first function, and while one is analysed.
    storage: Option<Storage>,
}

impl<'r> Analyzer<'r> {
    /// An analyzer that uses `rules`.
    pub fn new(rules: &'r RuleSet) -> Self {
        Analyzer { rules, storage: None }
    }

    /// The answers for `function`, whose control flow is `flow`.
    pub fn analyze(&mut self, function: &Function, flow: &Flow, request: &Request) -> Answers {
        let mut analysis = self.begin(function, flow, &request.assumptions);
        let mut answers = analysis.answers_without_formulas(request.detail);
        answers.formulas = std::mem::take(&mut analysis.formulas);
        self.recycle(analysis);
        answers
    }

    /// An analysis of which nothing has been asked, in the memory of the last one that was recycled.
    pub(crate) fn begin<'f, 'a>(
        &mut self,
        function: &'f Function<'a>,
        flow: &'f Flow,
        assumptions: &[Assumption],
    ) -> Analysis<'f, 'a>
    where
        'r: 'f,
    {
        Analysis::with_storage(self.rules, function, flow, assumptions, self.storage.take().unwrap_or_default())
    }

    /// Clears the tables at once, while they are still in the cache.
    pub(crate) fn recycle(&mut self, Analysis { terms, lowered, prover, numbers, tables, .. }: Analysis) {
        self.storage = Some(Storage { terms, lowered, prover, numbers, tables }.cleared());
    }
}

/// The terms and facts of one function, which grow as questions are asked.
///
/// What the rules find may depend on the order of the questions, though never its truth. [`Self::answers`] asks in a
/// fixed order, so call it first for the answers that [`Analyzer`] gives.
pub struct Analysis<'f, 'a> {
    pub(crate) rules: &'f RuleSet,
    pub(crate) function: &'f Function<'a>,
    pub(crate) flow: &'f Flow,
    pub(crate) conduct: Conduct<'f, 'a>,
    pub(crate) memory: Memory<'f, 'a>,

    pub(crate) terms: Terms,
    pub(crate) lowered: Lowered,
    /// The nodes that are being rewritten, outermost first.
    pub(crate) rewriting: Vec<(Term, RuleId)>,
    pub(crate) formulas: Formulas,

    pub(crate) prover: Prover,
    pub(crate) numbers: Numbers,
    pub(crate) tables: Tables,
    pub(crate) cycles: Cycles,
    pub(crate) assumptions: AssumptionSets,
    pub(crate) stopped: Vec<(RuleId, RuleFault)>,
    pub(crate) trace: Option<Box<Recorder>>,
    /// The steps that are left for the current question.
    fuel: u32,
}

impl<'f, 'a> Analysis<'f, 'a> {
    /// An analysis of which nothing has been asked.
    pub fn new(rules: &'f RuleSet, function: &'f Function<'a>, flow: &'f Flow, assumptions: &[Assumption]) -> Self {
        Analysis::with_storage(rules, function, flow, assumptions, Storage::default())
    }

    fn with_storage(
        rules: &'f RuleSet,
        function: &'f Function<'a>,
        flow: &'f Flow,
        assumptions: &[Assumption],
        storage: Storage,
    ) -> Self {
        let Storage { terms, lowered, prover, numbers, tables } = storage;
        let mut analysis = Analysis {
            rules,
            function,
            flow,
            conduct: Conduct::new(function, flow),
            memory: Memory::new(function, flow),
            terms,
            lowered,
            rewriting: Vec::new(),
            formulas: Formulas::default(),
            prover,
            numbers,
            tables,
            cycles: Cycles::default(),
            assumptions: AssumptionSets::default(),
            stopped: Vec::new(),
            trace: None,
            fuel: u32::MAX,
        };
        for assumption in assumptions {
            analysis.take_for_granted(assumption);
        }
        analysis
    }

    fn take_for_granted(&mut self, &Assumption { predicate, left, right }: &Assumption) -> Option<()> {
        let width = [left, right].into_iter().find_map(|side| match side {
            Side::Argument(value) => self.function.definition(value).ty.width(),
            Side::Number(_) => None,
        })?;
        let [left, right] = [left, right].map(|side| match side {
            Side::Argument(value) => self.term(value),
            Side::Number(number) => Some(self.constant(Int::new(number as u128, width))),
        });
        self.compare(predicate, left?, right?).map(|condition| self.suppose(condition))
    }

    /// The rules.
    pub fn rules(&self) -> &'f RuleSet {
        self.rules
    }

    /// The function.
    pub fn function(&self) -> &'f Function<'a> {
        self.function
    }

    /// Its control flow.
    pub fn flow(&self) -> &'f Flow {
        self.flow
    }

    /// Asks a question with a budget of its own, and says whether that sufficed. What was worked out after the budget
    /// ran out is forgotten, so that it does not weaken other answers.
    pub fn within_budget<T>(&mut self, about: Option<Loop>, question: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        if self.cycles.depth() > 0 {
            return (question(self), !self.is_starved());
        }
        let exits = about.map_or(0, |id| self.flow.exiting(id).len() as u32);
        self.fuel = BUDGET.saturating_add(BUDGET_PER_EXIT.saturating_mul(exits));
        let (_, outer) = self.cycles.open();
        let answer = question(self);
        let sufficed = !self.is_starved();
        self.cycles.changed();
        self.cycles.close(outer);
        self.fuel = u32::MAX;
        (answer, sufficed)
    }

    /// Takes steps from the budget, if any are left.
    #[inline]
    pub(crate) fn spend(&mut self, steps: u32) -> bool {
        self.fuel = self.fuel.saturating_sub(steps);
        if self.fuel == 0 {
            self.starve();
        }
        self.fuel > 0
    }

    #[cold]
    pub(crate) fn starve(&mut self) {
        self.fuel = 0;
        self.cycles.read_open(0);
    }

    #[inline]
    pub(crate) fn is_starved(&self) -> bool {
        self.fuel == 0
    }
}
