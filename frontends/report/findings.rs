//! The answers for one function, with what every format needs to present them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Grade, Options};
use crate::assume::Assumed;
use crate::batch::Subject;
use crate::engine::answer::{Answers, Condition, Detail, LoopAnswer, ValueAnswer};
use crate::engine::formula::{Formula, FormulaNode};
use crate::engine::ir::{Block, Flow, Groups, Loop};
use crate::engine::{Analyzer, Request};
use crate::llvm::{Location, LoopPlace};
use crate::symbol::Symbol;

/// The answers for one function, without the user's assumptions and with them.
pub struct Findings<'s, 'a> {
    /// The function.
    pub subject: &'s Subject<'s, 'a>,
    /// Its name.
    pub symbol: Symbol,
    /// What holds for any caller.
    pub plain: Answers,
    pub(super) options: &'s Options,
    pub(super) detail: Detail,
    pub(super) assumptions: Vec<Assumed>,
    /// The positions of the [`Options::assume`] that apply here.
    pub(super) facts_applied: Vec<usize>,
    assumed: Option<Answers>,
    /// What the ids of its loops have in common.
    id_start: OnceCell<String>,
    /// The loops in the order of reports.
    order: Vec<Loop>,
    /// For each loop, its place in that order, from 1.
    numbers: Vec<u32>,
    /// For each loop, its grade and whether the assumptions changed its counts.
    standings: Vec<(Grade, bool)>,
    /// For each loop, the positions of the values that it is the innermost loop of, and whether assumptions changed
    /// their answers.
    values: Groups<(usize, bool)>,
}

/// Every formula in the answers for a loop.
pub fn formulas_of(answer: &LoopAnswer) -> impl Iterator<Item = Formula> {
    let counts = [&answer.counts].into_iter().chain(answer.exits.iter().map(|exit| &exit.counts));
    let predicated = answer.predicated_exact.iter().chain(&answer.predicated_max).flat_map(|predicated| {
        let tested =
            |condition: &Condition| if let Condition::Holds(formula) = condition { Some(*formula) } else { None };
        [predicated.count].into_iter().chain(predicated.conditions.iter().filter_map(tested))
    });
    let others = [answer.minimum, answer.total_rounds];
    counts.flat_map(|counts| [counts.exact, counts.symbolic_max]).chain(others).flatten().chain(predicated)
}

impl<'s, 'a> Findings<'s, 'a> {
    /// Analyses `subject`.
    pub fn new(analyzer: &mut Analyzer, subject: &'s Subject<'s, 'a>, options: &'s Options, detail: Detail) -> Self {
        let Subject { function, flow, body, .. } = *subject;
        let plain = analyzer.analyze(function, flow, &Request { detail, ..Request::default() });
        let (mut assumptions, mut facts_applied) = (Vec::new(), Vec::new());
        if !options.assume.is_empty() && flow.loops().len() > 0 {
            let variables = body.variables(function);
            for (position, fact) in options.assume.iter().enumerate() {
                let applied = fact.apply(function, &variables);
                facts_applied.extend(applied.first().map(|_| position));
                assumptions.extend(applied);
            }
        }
        let mut assumed = (!assumptions.is_empty()).then(|| {
            let assumptions = assumptions.iter().map(|assumed| assumed.assumption).collect();
            analyzer.analyze(function, flow, &Request { detail, assumptions })
        });
        subject.stopwatch.start_output(body.decoding_time());

        // Within one DAG, equal formulas are one node.
        let mut twins = Vec::<Formula>::new();
        if let Some(assumed) = &mut assumed {
            for (_, node) in plain.formulas.iter() {
                let operands = node.operands.iter().map(|operand| twins[operand.index()]).collect();
                twins.push(assumed.formulas.add(FormulaNode { operands, ..*node }));
            }
        }
        let twin = |formula: Option<Formula>| formula.map(|formula| twins[formula.index()]);
        let standing = |answer: &LoopAnswer| {
            let (own, grade) = (&answer.counts, Grade::of(function, &plain.formulas, &answer.counts));
            let Some(assumed) = &assumed else { return (grade, false) };
            let other = &assumed.loops[answer.id.index()].counts;
            let differs = (twin(own.exact), own.constant_max, twin(own.symbolic_max))
                != (other.exact, other.constant_max, other.symbolic_max);
            let better = Grade::of(function, &assumed.formulas, other);
            if differs && better >= grade { (better, true) } else { (grade, false) }
        };
        let standings = plain.loops.iter().map(standing).collect();
        let values = plain.values.iter().enumerate().filter_map(|(position, own)| {
            let other = assumed
                .as_ref()
                .and_then(|assumed| assumed.values.get(position))
                .filter(|other| other.value == own.value);
            let differs = other.is_some_and(|other| {
                (twin(Some(own.formula)), twin(own.exit), own.range) != (Some(other.formula), other.exit, other.range)
            });
            Some((flow.loop_of(function.block_of(own.value)?)?.0, (position, differs)))
        });
        let values = Groups::new(flow.loops().len(), &values.collect::<Vec<_>>());
        let symbol = Symbol::new(function.name);
        let (order, mut numbers) = (nests_in_text_order(flow), vec![0; flow.loops().len()]);
        order.iter().zip(1..).for_each(|(l, number)| numbers[l.index()] = number);
        Findings {
            order,
            numbers,
            subject,
            symbol,
            plain,
            options,
            detail,
            assumptions,
            facts_applied,
            assumed,
            id_start: OnceCell::new(),
            standings,
            values,
        }
    }

    /// The loops in the order of the text, each followed by those inside it.
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.order.iter().copied()
    }

    /// The place of a loop among [`Findings::loops`], from 1.
    pub fn number(&self, l: Loop) -> u32 {
        self.numbers[l.index()]
    }

    /// The grade of a loop, under the assumptions.
    pub fn grade(&self, l: Loop) -> Grade {
        self.standings[l.index()].0
    }

    pub(super) fn shows(&self, grade: Grade) -> bool {
        self.options.only.is_empty() || self.options.only.contains(&grade)
    }

    pub(super) fn is_shown(&self, l: Loop) -> bool {
        self.shows(self.grade(l))
    }

    /// The answers under the assumptions, if those change the counts of `l`.
    pub(super) fn resting_on_assumptions(&self, l: Loop) -> Option<&Answers> {
        self.assumed.as_ref().filter(|_| self.standings[l.index()].1)
    }

    /// The answers to report for `l` and its values, and whether they rest on the assumptions.
    pub(super) fn best(&self, l: Loop) -> (&Answers, bool) {
        let changes_values = self.values[l.index()].iter().any(|value| value.1);
        let assumed = self.assumed.as_ref().filter(|_| self.standings[l.index()].1);
        let assumed =
            assumed.or(self.assumed.as_ref().filter(|_| changes_values && self.options.detail == Detail::Values));
        (assumed.unwrap_or(&self.plain), assumed.is_some())
    }

    /// The answers for the values whose innermost loop is `l`, among those of [`Findings::best`].
    pub(super) fn values(&self, l: Loop) -> impl Iterator<Item = &ValueAnswer> {
        let answers = self.best(l).0;
        self.values[l.index()].iter().filter_map(|value| answers.values.get(value.0))
    }

    pub(super) fn faults(&self) -> impl Iterator<Item = &crate::engine::answer::RuleFault> {
        self.plain.faults.iter().chain(self.assumed.iter().flat_map(|assumed| &assumed.faults))
    }

    /// Where a loop is in the source, by debug information.
    pub fn place(&self, l: Loop) -> Option<LoopPlace> {
        let Subject { function, flow, body, .. } = *self.subject;
        let LoopPlace { location, inlined_at } = body.loop_place(function, flow, l)?;
        Some(LoopPlace { location: shortened(location), inlined_at: inlined_at.map(shortened) })
    }

    /// Where a block is in the source, by debug information.
    pub(super) fn block_location(&self, block: Block) -> Option<Location> {
        self.subject
            .function
            .instructions(block)
            .find_map(|instruction| self.subject.body.location(instruction))
            .map(shortened)
    }

    /// Where a block is in the IR.
    pub fn ir_location(&self, block: Block) -> Location {
        let Subject { unit, body, .. } = self.subject;
        Location { file: unit.name().into(), line: unit.line(body.label_span(block).start) as u64, column: 0 }
    }

    /// Where a loop is: in the source, or else in the IR.
    pub fn location(&self, l: Loop) -> Location {
        self.place(l).map_or_else(|| self.ir_location(self.subject.flow.header(l)), |place| place.location)
    }

    /// The id of a loop. It does not depend on where the IR is kept, or on other functions.
    pub fn id(&self, l: Loop) -> String {
        self.id_ending(&self.number(l).to_string())
    }

    /// The id of the irreducible cycle at this position.
    pub(super) fn cycle_id(&self, position: usize) -> String {
        self.id_ending(&format!("cycle{}", position + 1))
    }

    fn id_ending(&self, ending: &str) -> String {
        let unit = self.subject.unit;
        let file_name = || Path::new(unit.name()).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let start = self.id_start.get_or_init(|| {
            format!("{}:{}:", unit.module().source_filename().unwrap_or_else(file_name), self.symbol.linkage)
        });
        [start.as_str(), ending].concat()
    }
}

fn nests_in_text_order(flow: &Flow) -> Vec<Loop> {
    let (mut order, mut pending) = (Vec::new(), Vec::from_iter(flow.loops().filter(|&l| flow.parent(l).is_none())));
    let mut unsorted = 0;
    loop {
        pending[unsorted..].sort_unstable_by_key(|&l| std::cmp::Reverse(flow.header(l)));
        let Some(l) = pending.pop() else { return order };
        order.push(l);
        unsorted = pending.len();
        pending.extend(flow.children(l));
    }
}

/// Makes a path in the current folder relative.
fn shortened(location: Location) -> Location {
    static HERE: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| std::env::current_dir().ok().filter(|here| here.parent().is_some()));
    match HERE.as_ref().and_then(|here| Path::new(&location.file).strip_prefix(here).ok()) {
        Some(inside) => Location { file: inside.to_string_lossy().into_owned(), ..location },
        None => location,
    }
}
