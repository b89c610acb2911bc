//! Holds the facts that rules derive for a function against runs of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::Definition;
use super::logic::{Arithmetic, Id, Logic, Node, Sort, TRUTH};
use super::recording::{Event, Moments, Narrowing, Recording, Replay, Timed};
use super::statements::{shown, sign_name};
use super::translate::{Meaning, Stop, Translator};
use super::{Counterexample, Unsupported};
use crate::engine::builtins::{Datum, Inequality};
use crate::engine::formula::Shape;
use crate::engine::int::Sign;
use crate::engine::interpret::{self, Effort, End, Evaluator, Explorer, Leaving, Machine};
use crate::engine::ir::{Block, Loop, Op, Value};
use crate::engine::operator::Operator;
use crate::engine::rules::RuleId;
use crate::engine::terms::Head;
use crate::engine::trace::{Derivation, Fact, Support};
use crate::engine::{Analysis, Guard, NumberId, Scope, Term};

/// What runs showed of the facts of one function.
#[derive(Debug, Default)]
pub struct Held {
    /// The rules with a fact that said something about a run.
    pub exercised: FxHashSet<RuleId>,
    /// The rules whose relation has a meaning that could not be evaluated.
    pub unsupported: Vec<(RuleId, Unsupported)>,
    /// The first false fact.
    pub refuted: Option<Refuted>,
    /// For each wanted derivation, by its index: the ways in which the parts of its meaning came out, each as a number.
    /// A function that shows a new way may be nearer to a false fact.
    pub sights: Vec<(usize, u32)>,
    /// The most backedges that a visit took in a run that counts.
    pub longest_visit: u64,
    /// The instructions that ran, and the nodes of formulas that were evaluated.
    pub work: u64,
}

/// A fact that a run broke.
#[derive(Debug)]
pub struct Refuted {
    /// The rule that derived it.
    pub rule: RuleId,
    /// If that rule is not a wanted one, the nearest wanted rule that the fact rests on.
    pub rests_on: Option<RuleId>,
    /// The wanted rule behind the first false fact that has one.
    pub misleads: Option<RuleId>,
    /// Wanted rules that may be at fault instead: the fact rests on theirs, which have no meaning to be tested by.
    pub unstated: Vec<RuleId>,
    /// The values of the variables of `rule`.
    pub counterexample: Counterexample,
    /// The [choices](interpret::Run::choices) of the run.
    pub choices: Vec<(Value, interpret::Datum)>,
}

/// The facts of one analysis as statements.
struct Claims<'t, 'f, 'a> {
    analysis: &'t mut Analysis<'f, 'a>,
    logic: Logic,
    scopes: FxHashMap<Scope, usize>,
    moments: Vec<Moments>,
    watched: Vec<(Value, Loop)>,
}

struct Claim<'t> {
    derivation: &'t Derivation,
    statement: Id,
    /// If the derivation is a wanted one, its index and the first node of the meaning of its relation.
    own: Option<(usize, usize)>,
    bindings: Vec<Option<Meaning>>,
    grounds: Grounds,
}

/// The wanted rules behind a fact.
struct Grounds {
    /// The nearest one, which may be its own.
    suspect: Option<RuleId>,
    /// Those whose relations have no meaning, and that are tested through this fact.
    unstated: Vec<RuleId>,
}

impl Claims<'_, '_, '_> {
    fn term(&mut self, term: Term) -> Id {
        let formula = self.analysis.formula(term);
        self.logic.add(Node::Timed(Timed::Term(formula)), Sort::Bits(self.analysis.formulas()[formula].width))
    }

    fn number(&mut self, number: NumberId) -> Id {
        let number = *self.analysis.number(number);
        let offset = self.logic.constant(number.offset(), Sort::Number);
        number.parts().fold(offset, |total, (term, sign, coefficient)| {
            let (term, coefficient) = (self.term(term), self.logic.constant(coefficient, Sort::Number));
            let read = self.logic.add(Node::Read(sign, term), Sort::Number);
            let part = self.logic.arithmetic(Arithmetic::Product, coefficient, read);
            self.logic.arithmetic(Arithmetic::Sum, total, part)
        })
    }

    /// The high side of an order less its low side, if patterns can see it in just one way.
    fn gap(&mut self, order: Term) -> Option<Id> {
        let terms = &self.analysis.terms;
        let Head::Apply(Operator::Less(sign) | Operator::AtMost(sign)) = terms.head(order) else { return None };
        let orders = Sign::BOTH.map(|sign| [Operator::Less(sign), Operator::AtMost(sign)]);
        let members = terms.members(order).filter(|member| orders.as_flattened().iter().any(|&it| member.applies(it)));
        (members.count() == 1).then_some(())?;
        let [low, high] = [0, 1].map(|side| terms.operand(order, side)).map(|side| {
            let side = self.term(side);
            self.logic.add(Node::Read(sign, side), Sort::Number)
        });
        Some(self.logic.arithmetic(Arithmetic::Difference, high, low))
    }

    fn value(&mut self, value: Value) -> Id {
        let width = self.analysis.function().definition(value).ty.width().unwrap_or(1);
        self.logic.add(Node::Timed(Timed::Value(value)), Sort::Bits(width))
    }

    fn scope(&mut self, scope: Scope) -> usize {
        let index = *self.scopes.entry(scope).or_insert(self.moments.len());
        if index == self.moments.len() {
            let setting = self.analysis.setting(scope);
            let backedge = setting.completes.map(|l| Guard::Edge(setting.block, self.analysis.flow().header(l)));
            let guards: Vec<_> = backedge.into_iter().chain(self.analysis.guards(scope)).collect();
            let narrowings = guards.into_iter().filter_map(|guard| match guard {
                Guard::Edge(from, to) => Some(Narrowing::Left(from, to)),
                Guard::Came(from, to) => Some(Narrowing::Came(from, to)),
                Guard::Given(condition) | Guard::Past(condition) => Some(Narrowing::Holds(self.term(condition))),
                Guard::Defined(value) => {
                    let value = self.value(value);
                    Some(Narrowing::Holds(self.logic.add(Node::Timed(Timed::Defined(value)), TRUTH)))
                }
                Guard::Anywhere | Guard::Assumption(_) => None,
            });
            let narrowings = narrowings.collect();
            self.moments.push(Moments { block: setting.block, narrowings });
        }
        index
    }

    fn meaning(&mut self, datum: Datum) -> Meaning {
        match datum {
            Datum::Loop(id) => Meaning::Loop(id),
            Datum::Block(block) => Meaning::Block(block),
            Datum::Sign(sign) => Meaning::Sign(sign),
            Datum::Width(width) => Meaning::Width(width),
            Datum::Value(value) => {
                let (id, definition) = (self.value(value), self.analysis.function().definition(value));
                if let Op::Load(_) = definition.op {
                    let address = self.value(definition.operands[0]);
                    self.logic.aspects.push((id, address));
                }
                Meaning::Value(id, self.analysis.function().block_of(value).unwrap_or(Block(0)))
            }
            Datum::Term(term) => {
                let id = self.term(term);
                let gap = self.gap(term);
                self.logic.aspects.extend(gap.map(|gap| (id, gap)));
                Meaning::Node(id)
            }
            Datum::Number(number) => Meaning::Node(self.number(number)),
            Datum::Scope(scope) => Meaning::Scope(self.scope(scope)),
            Datum::Inequality(Inequality(margin)) => {
                let (below, margin) = (self.logic.constant(-1, Sort::Number), self.number(margin));
                Meaning::Node(self.logic.arithmetic(Arithmetic::Less, below, margin))
            }
            Datum::Flag(_) | Datum::Reason(_) => Meaning::Word,
        }
    }

    /// That an instruction equals its first result is assumed of the whole visit.
    fn assumption(&mut self, condition: Term) -> Id {
        let formula = self.analysis.formula(condition);
        let formulas = self.analysis.formulas();
        let shapes: Vec<_> = formulas[formula].operands.iter().map(|&operand| formulas[operand].shape).collect();
        match (formulas[formula].shape, &shapes[..]) {
            (
                Shape::Apply(Operator::Eq),
                &[Shape::Value(value), Shape::First(same, l)] | &[Shape::First(same, l), Shape::Value(value)],
            ) if value == same => {
                self.watched.push((value, l));
                self.logic.add(Node::Timed(Timed::Unchanged(value, l)), TRUTH)
            }
            _ => self.term(condition),
        }
    }

    /// The statement of a fact, and the first of the nodes that come from the meaning of its relation.
    fn statement(&mut self, fact: &Fact) -> Result<Option<(Id, usize)>, Unsupported> {
        let (rules, flow) = (self.analysis.rules(), self.analysis.flow());
        let Some(definition) = Definition::of(&rules[fact.relation]) else { return Ok(None) };
        let (means, columns) = (definition.body, fact.columns.iter().map(|&datum| self.meaning(datum)).collect());
        // An assumption about an inner loop may hold in one round of this one and fail in the next.
        let about = fact.columns.iter().find_map(|&column| if let Datum::Loop(l) = column { Some(l) } else { None });
        let mut assumptions = Vec::new();
        for &condition in &fact.assumptions {
            let stated = self.assumption(condition);
            let lasts = match self.logic.nodes[stated.0 as usize].0 {
                Node::Timed(Timed::Unchanged(_, within)) => about.is_none_or(|l| flow.encloses(within, l)),
                _ => about.is_none_or(|l| self.analysis.is_invariant(l, condition)),
            };
            if !lasts {
                return Ok(None);
            }
            assumptions.push(stated);
        }
        let assumed = (!assumptions.is_empty()).then(|| self.logic.all(&assumptions));
        let first = self.logic.nodes.len();
        let (logic, scopes) = (std::mem::take(&mut self.logic), std::mem::take(&mut self.moments));
        let mut translator =
            Translator { logic, scopes, assumed, rules: Some(rules), flow: Some(flow), ..Translator::default() };
        let statement = translator.expand(definition, columns, Some(TRUTH));
        (self.logic, self.moments) = (translator.logic, translator.scopes);
        match statement {
            Ok(Meaning::Node(statement)) if self.logic.sort(statement) == TRUTH => Ok(Some((statement, first))),
            Ok(_) | Err(Stop::Mismatch) => Err(Unsupported(means.place.clone())),
            Err(Stop::Unsupported(part)) => Err(part),
        }
    }
}

/// Runs the function of `analysis`, and holds against each run the `derivations` that are `wanted` or rest on such.
///
/// A false fact makes others false that rest on it. So the blame goes to the first false one, wanted or not.
pub fn hold_facts(
    analysis: &mut Analysis,
    derivations: &[Derivation],
    wanted: impl Fn(&Derivation) -> bool,
    effort: Effort,
) -> Held {
    let held = hold(analysis, derivations, &wanted, effort, false);
    if held.refuted.is_none() { held } else { hold(analysis, derivations, &wanted, effort, true) }
}

/// Only with `blames` are the other facts stated, and the values of variables kept.
fn hold(
    analysis: &mut Analysis,
    derivations: &[Derivation],
    wanted: &dyn Fn(&Derivation) -> bool,
    effort: Effort,
    blames: bool,
) -> Held {
    let mut held = Held::default();
    let mut stated = Claims {
        analysis,
        logic: Logic::default(),
        scopes: FxHashMap::default(),
        moments: Vec::new(),
        watched: Vec::new(),
    };
    let (mut seen, mut claims) = (FxHashSet::default(), Vec::new());
    let mut grounds = FxHashMap::<&Fact, Grounds>::default();
    for (index, derivation) in
        derivations.iter().enumerate().filter(|(_, derivation)| seen.insert((derivation.rule, &derivation.fact)))
    {
        let own = wanted(derivation).then_some(derivation.rule);
        let mut these = Grounds { suspect: own, unstated: Vec::new() };
        for support in &derivation.supports {
            if let Support::Fact(fact) | Support::Consulted(fact) = support
                && let Some(earlier) = grounds.get(fact)
            {
                these.suspect = these.suspect.or(earlier.suspect);
                these.unstated.extend(&earlier.unstated);
            }
        }
        if these.suspect.is_none() && !blames {
            continue;
        }
        these.unstated.sort_unstable();
        these.unstated.dedup();
        match stated.statement(&derivation.fact) {
            Ok(Some((statement, first))) => {
                let shows = |datum: &Datum| blames && !matches!(datum, Datum::Scope(_));
                let bindings =
                    derivation.bindings.iter().map(|&datum| shows(&datum).then(|| stated.meaning(datum))).collect();
                let grounds = Grounds { unstated: std::mem::take(&mut these.unstated), ..these };
                claims.push(Claim { derivation, statement, own: own.map(|_| (index, first)), bindings, grounds });
            }
            Ok(None) => these.unstated.extend(own),
            Err(part) => held.unsupported.push((derivation.rule, part)),
        }
        if these.suspect.is_some() {
            grounds.insert(&derivation.fact, these);
        }
    }

    if claims.is_empty() {
        return held;
    }

    let Claims { analysis, logic, moments, watched, .. } = stated;
    let mut machine = Machine::new(analysis.function(), analysis.flow(), effort.steps_per_run);
    machine.watch_firsts(analysis.formulas());
    watched.into_iter().for_each(|(value, l)| machine.watch(value, l));
    let (mut explorer, mut recording) = (Explorer::new(machine, effort), Recording::default());
    let mut evaluator = Evaluator::new(analysis.formulas());
    let wanted: Vec<_> = claims.iter().filter(|claim| claim.grounds.suspect.is_some()).collect();
    let mut sights = vec![0; logic.nodes.len()];
    while let Some(run) = explorer.run(&mut recording) {
        held.work += run.steps;
        if run.end != End::Discarded {
            held.longest_visit = held.longest_visit.max(recording.longest_visit());
        }
        let mut replay = Replay::new(&recording, &moments, &mut evaluator, &mut sights);
        let mut is_false = |claim: &&Claim| {
            let truth = logic.decide(claim.statement, &mut replay);
            if truth.is_some() {
                held.exercised.extend([&claim.derivation.rule].into_iter().chain(&claim.grounds.unstated));
            }
            truth == Some(false)
        };
        if run.end != End::Discarded && !recording.events.is_empty() && wanted.iter().any(&mut is_false) {
            let misleads = wanted.iter().copied().find(&mut is_false).and_then(|claim| claim.grounds.suspect);
            let culprit = claims.iter().find(is_false);
            held.refuted = culprit.map(|claim| Refuted {
                rule: claim.derivation.rule,
                rests_on: claim.grounds.suspect.filter(|&suspect| suspect != claim.derivation.rule),
                misleads,
                unstated: claim.grounds.unstated.clone(),
                counterexample: describe(analysis, &logic, claim, &mut replay),
                choices: run.choices,
            });
            break;
        }
        recording.clear();
    }
    for (claim, (index, first)) in claims.iter().filter_map(|claim| Some((claim, claim.own?))) {
        for (&ways, node) in sights[..=claim.statement.0 as usize].iter().skip(first).zip(0..) {
            held.sights.extend((0..16).filter(|way| ways >> way & 1 == 1).map(|way| (index, 16 * node + way)));
        }
    }
    held.work += evaluator.work;
    held
}

/// The values of the rule's variables at the moment at which its fact is false.
fn describe(analysis: &Analysis, logic: &Logic, claim: &Claim, replay: &mut Replay) -> Counterexample {
    let function = analysis.function();
    let name_of = |l| function.source.block_name(analysis.flow().header(l));
    let (state, event) = (replay.state(), replay.event());
    let round = |l| state.round(l).unwrap_or(0);
    let outcome = match event {
        Event::VisitEnds(l, Leaving::Endless) => {
            format!("its conclusion is false of a visit of {} that never ends", name_of(l))
        }
        Event::VisitEnds(l, _) => {
            format!("its conclusion is false of a visit of {} that takes {} backedges", name_of(l), round(l))
        }
        Event::RoundBegins(l) => {
            format!("its conclusion is false at the start of round {} of {}", round(l), name_of(l))
        }
        Event::BlockEnds(block, _) => {
            let within = analysis.flow().loop_of(block).map(|l| format!(", in round {} of {}", round(l), name_of(l)));
            format!(
                "its conclusion is false at the end of {}{}",
                function.source.block_name(block),
                within.unwrap_or_default()
            )
        }
    };
    let variables = analysis.rules()[claim.derivation.rule].variables.iter().zip(&claim.derivation.bindings);
    let bindings = variables.zip(&claim.bindings).filter_map(|((variable, datum), meaning)| {
        let text = match (*datum, (*meaning)?) {
            (Datum::Value(value), _) => function.value_name(value).into(),
            (_, Meaning::Node(id)) => {
                logic.evaluate(id, replay).map_or("poison".into(), |value| shown(value, logic.sort(id)))
            }
            (_, Meaning::Loop(l)) => name_of(l).into(),
            (_, Meaning::Block(block)) => function.source.block_name(block).into(),
            (_, Meaning::Sign(sign)) => sign_name(sign),
            (_, Meaning::Width(width)) => width.to_string(),
            _ => return None,
        };
        Some((variable.name.to_string(), text))
    });
    Counterexample { bindings: bindings.collect(), outcome }
}
