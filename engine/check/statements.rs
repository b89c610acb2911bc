//! Tests a rule about arithmetic on concrete values, and states it for a solver.

use fastrand::Rng;

use super::definitions::Definition;
use super::logic::{Assignment, Id, Logic, Sort, TRUTH, number};
use super::translate::{Decisions, Meaning, Stop, Translated, Translator, unsupported};
use super::{Counterexample, Unsupported, smt};
use crate::engine::int::{Int, Sign, Width, mask};
use crate::engine::rules::syntax::Sexp;
use crate::engine::rules::{Conclusion, Rule, RuleSet, Type};

const SMALL_WIDTHS: [Width; 5] = [1, 2, 3, 4, 6];
const LARGE_WIDTHS: [Width; 7] = [1, 8, 16, 32, 33, 64, 128];
/// Variables with this many bits in all are enumerated.
const ENUMERATED_BITS: u32 = 12;
/// The edge and random values that are tried otherwise, for each choice of widths and signs.
const SAMPLES: u32 = 256;
/// A derivation rule has more variables and narrower premises, so its small widths share at least so many.
const SMALL_SAMPLES: u32 = 40_000;
/// The choices of widths and signs past which no more are tried.
const MAX_INSTANCES: usize = 4096;

/// A rule at one choice of widths and signs.
struct Instance {
    logic: Logic,
    variables: Vec<Sort>,
    bound: Vec<(String, Meaning)>,
    widest: Option<Width>,
    /// The variables that the rule wants to be constants.
    constants: Vec<Id>,
    /// The variables of a rewrite that may be poison by themselves, if its pattern may hide that.
    hidden: Vec<Id>,
    applies: Id,
    sides: [Id; 2],
    is_rewrite: bool,
}

/// When the rule applies, and two things that it claims are then equal.
fn translate<'r>(translator: &mut Translator<'r>, rules: &'r RuleSet, rule: &'r Rule) -> Translated<(Id, [Id; 2])> {
    let premises = |translator: &mut Translator<'r>| {
        translator.in_pattern = false;
        rule.premises.iter().map(|premise| translator.of_sort(premise, TRUTH)).collect::<Translated<Vec<_>>>()
    };
    translator.in_pattern = true;
    let (mut premises, sides) = match &rule.conclusion {
        Conclusion::Rewrite { from, to } => {
            let from = translator.node(from, None)?;
            (premises(translator)?, [from, translator.of_sort(to, translator.logic.sort(from))?])
        }
        Conclusion::Fact { relation, text } => {
            let is_about_runs = rules[*relation]
                .columns
                .iter()
                .any(|column| matches!(column.1, Type::Loop | Type::Block | Type::Value));
            let Some(definition) = Definition::of(&rules[*relation]).filter(|_| !is_about_runs) else {
                return unsupported(text);
            };
            let (split, parameters) = (rules[*relation].given, &definition.parameters);
            let mut columns = translator.arguments(parameters, &text.items[1..=split], None)?;
            let premises = premises(translator)?;
            let like = columns.iter().rev().find_map(|&column| {
                if let Meaning::Node(id) = column { Some(translator.logic.sort(id)) } else { None }
            });
            columns.extend(translator.arguments(&parameters[split..], &text.items[split + 1..], like)?);
            let Meaning::Node(claim) = translator.expand(definition, columns, Some(TRUTH))? else {
                return unsupported(text);
            };
            (premises, [claim, translator.logic.constant(1, TRUTH)])
        }
    };
    premises.splice(..0, translator.provisos.drain(..));
    Ok((translator.logic.all(&premises), sides))
}

/// Whether `rule` is a rewrite of a choice that has `variable` in it. An equation would tie its poison to that of others.
fn may_hide_poison(rule: &Rule, variable: &str) -> bool {
    let Conclusion::Rewrite { from, .. } = &rule.conclusion else { return false };
    let ties =
        |premise: &Sexp| premise.mentions(variable) && ["=", "divides-into"].iter().any(|&word| premise.mentions(word));
    (from.mentions("select") || from.mentions("umin_seq")) && from.mentions(variable) && !rule.premises.iter().any(ties)
}

/// The rule for each way to give its variables these widths.
fn instances(rules: &RuleSet, rule: &Rule, widths: &[Width]) -> Result<Vec<Instance>, Unsupported> {
    let is_rewrite = matches!(rule.conclusion, Conclusion::Rewrite { .. });
    let (mut found, mut decisions) = (Vec::new(), Decisions::default());
    for _ in 0..MAX_INSTANCES {
        let mut translator =
            Translator { rules: Some(rules), free: &rule.variables, widths, decisions, ..Translator::default() };
        let translated = translate(&mut translator, rules, rule);
        let Translator { logic, variables, bound, chosen, constants, .. } = translator;
        match translated {
            Ok((applies, sides)) => {
                let hidden = bound.iter().filter(|(name, _)| may_hide_poison(rule, name));
                let hidden = hidden.filter_map(|bound| if let Meaning::Node(id) = bound.1 { Some(id) } else { None });
                found.push(Instance {
                    hidden: hidden.filter(|id| !constants.contains(id)).collect(),
                    logic,
                    variables,
                    bound,
                    widest: chosen.into_iter().max(),
                    constants,
                    applies,
                    sides,
                    is_rewrite,
                });
            }
            Err(Stop::Mismatch) => {}
            Err(Stop::Unsupported(part)) => return Err(part),
        }
        decisions = translator.decisions;
        if !decisions.advance() {
            break;
        }
    }
    Ok(found)
}

/// A value as a counterexample shows it.
pub(super) fn shown(value: Int, sort: Sort) -> String {
    match sort {
        Sort::Number => value.signed().to_string(),
        Sort::Bits(width) if value.signed() < 0 && width > 1 => {
            format!("i{width} {} ({})", value.unsigned(), value.signed())
        }
        Sort::Bits(width) => format!("i{width} {}", value.unsigned()),
    }
}

pub(super) fn sign_name(sign: Sign) -> String {
    if sign == Sign::Signed { "signed" } else { "unsigned" }.into()
}

impl Instance {
    /// False if the widths and signs alone break a premise.
    fn can_apply(&self) -> bool {
        self.logic.decide(self.applies, &mut Assignment::default()) != Some(false)
    }

    /// Whether the premises hold of these values, or how the sides then differ.
    fn attempt(&self, values: &[Int]) -> Result<bool, Counterexample> {
        let mut values = Assignment { values, poison: None };
        if self.logic.decide(self.applies, &mut values) != Some(true) {
            return Ok(false);
        }
        let [Some(from), Some(to)] = self.sides.map(|side| self.logic.evaluate(side, &mut values)) else {
            return Ok(false);
        };
        let adds_poison = |&&variable: &&Id| {
            let mut values = Assignment { poison: Some(variable), ..values };
            self.sides.map(|side| values.is_poison(&self.logic, side)) == [false, true]
                && self.logic.decide(self.applies, &mut values) == Some(true)
        };
        let poison = self.hidden.iter().find(adds_poison).filter(|_| from == to);
        if from == to && poison.is_none() {
            return Ok(true);
        }
        let bindings = self.bound.iter().filter_map(|(name, meaning)| {
            let text = match *meaning {
                Meaning::Node(id) if poison == Some(&id) => "poison".into(),
                Meaning::Node(id) => shown(self.logic.evaluate(id, &mut values)?, self.logic.sort(id)),
                Meaning::AnyLoop(round) => {
                    format!("a loop in round {}", self.logic.evaluate(round, &mut values)?.signed())
                }
                Meaning::Sign(sign) => sign_name(sign),
                Meaning::Width(width) => width.to_string(),
                _ => return None,
            };
            Some((name.clone(), text))
        });
        let [from, to] = [from, to].map(|side| shown(side, Sort::Bits(side.width())));
        Err(Counterexample {
            bindings: bindings.collect(),
            outcome: if poison.is_some() {
                format!("`from` is {from}, but `to` is poison")
            } else if self.is_rewrite {
                format!("`from` is {from}, but `to` is {to}")
            } else {
                "its premises hold, and its conclusion does not".into()
            },
        })
    }

    /// The number of tests in which the premises held.
    fn test(&self, dice: &mut Rng, samples: u32) -> Result<u64, Counterexample> {
        let bits = |sort: &Sort| if let Sort::Bits(width) = *sort { width.into() } else { u32::from(Width::MAX) };
        let total: u32 = self.variables.iter().map(bits).sum();
        let (mut values, mut held) = (Vec::new(), 0);
        for mut index in 0..if total <= ENUMERATED_BITS { 1 << total } else { samples } {
            values.clear();
            for sort in &self.variables {
                values.push(match *sort {
                    Sort::Bits(width) if total <= ENUMERATED_BITS => {
                        let low = Int::new(index.into(), width);
                        index >>= width;
                        low
                    }
                    Sort::Bits(width) => sample(dice, width, &values),
                    Sort::Number => number(sample(dice, self.widest.unwrap_or(8).min(64) + 1, &values).signed()),
                });
            }
            held += u64::from(self.attempt(&values)?);
        }
        Ok(held)
    }
}

/// An edge value, a neighbour of an earlier one, or any.
fn sample(dice: &mut Rng, width: Width, earlier: &[Int]) -> Int {
    let power = 1u128 << dice.u8(..width);
    let base = match dice.u8(..10) {
        0 => 0,
        1 => Int::smallest(Sign::Signed, width).unsigned(),
        2 | 3 => power,
        4 => power.wrapping_neg(),
        5 => dice.u128(..=u128::from(width)),
        6 if !earlier.is_empty() => earlier[dice.usize(..earlier.len())].signed() as u128,
        7 => dice.u128(..).wrapping_mul(power),
        _ => (dice.u128(..) & mask(width)) >> dice.u8(..width).min(dice.u8(..width)),
    };
    Int::new(base.wrapping_add_signed([0, 0, 0, 1, -1, -1][dice.usize(..6)]), width)
}

/// The outcome of testing a rule.
#[derive(Clone, Debug)]
pub enum Tested {
    /// It was true in this many tests in which its premises held.
    Passed(u64),
    /// It is false.
    Refuted(Counterexample),
}

/// Tests a rewrite, or a derivation rule that speaks of no loop, block or value, on all values of small widths and
/// on edge and random values of widths up to 128.
pub fn test_on_values(rules: &RuleSet, rule: &Rule, seed: u64) -> Result<Tested, Unsupported> {
    let (mut dice, mut held) = (Rng::with_seed(seed), 0);
    let mut small = instances(rules, rule, &SMALL_WIDTHS)?;
    small.sort_by_key(|instance| instance.widest);
    let shared = if rule.is_rewrite() { 0 } else { SMALL_SAMPLES / small.len().max(1) as u32 };
    let large = instances(rules, rule, &LARGE_WIDTHS)?;
    let small = small.iter().map(|instance| (instance, shared.max(SAMPLES)));
    for (instance, samples) in small.chain(large.iter().map(|instance| (instance, SAMPLES))) {
        match instance.test(&mut dice, samples) {
            Ok(count) => held += count,
            Err(counterexample) => return Ok(Tested::Refuted(counterexample)),
        }
    }
    Ok(Tested::Passed(held))
}

/// A rule at one choice of widths and signs, which is true if one of its scripts is unsatisfiable.
pub struct Obligation {
    instance: Instance,
    /// Equivalent SMT-LIB scripts for z3, the most promising first. The variables are `v0`, `v1` and so on.
    pub scripts: Vec<String>,
}

impl Obligation {
    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.instance.variables.len()
    }

    /// The counterexample that these values of the variables give, if our own arithmetic confirms it.
    pub fn confirm(&self, model: &[Int]) -> Option<Counterexample> {
        let value =
            |(&value, sort): (&Int, &Sort)| if *sort == Sort::Number { value.resize(Sign::Signed, 128) } else { value };
        self.instance.attempt(&model.iter().zip(&self.instance.variables).map(value).collect::<Vec<_>>()).err()
    }
}

/// What must be unsatisfiable for a rule to be true where its widest variable has `width` bits, and any narrower one
/// has a half or a quarter of that, or one.
pub fn proof_obligations(rules: &RuleSet, rule: &Rule, width: Width) -> Result<Vec<Obligation>, Unsupported> {
    let mut instances = instances(rules, rule, &[1, width / 4, width / 2, width])?;
    instances.retain(|instance| instance.widest.is_none_or(|widest| widest == width || widest == 1));
    let obligation = |mut instance: Instance| {
        let (logic, [from, to]) = (&mut instance.logic, instance.sides);
        let is_equal = logic.equal(from, to);
        let differs = logic.not(is_equal);
        let fails = logic.all(&[instance.applies, differs]);
        let scripts = smt::scripts(logic, fails, &instance.constants).ok_or_else(|| Unsupported(rule.place.clone()))?;
        Ok(Obligation { instance, scripts })
    };
    instances.into_iter().filter(Instance::can_apply).map(obligation).collect()
}
