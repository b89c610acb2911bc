//! Turns the text of rules and meanings into [`Logic`], with every width and sign fixed.

use super::Unsupported;
use super::definitions::Definition;
use super::logic::{Arithmetic, Assignment, Id, Logic, Node, Sort, TRUTH};
use super::recording::Moments;
use crate::engine::int::{Int, MAX_WIDTH, Sign, Width};
use crate::engine::ir::{Block, Flow, Loop};
use crate::engine::operator::Operator;
use crate::engine::rules::operators::Spelling;
use crate::engine::rules::syntax::Sexp;
use crate::engine::rules::{RuleSet, Type, Variable};

/// Meanings may refer to each other this deeply.
const MAX_EXPANSIONS: u32 = 12;

/// What an expression stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Node(Id),
    Sign(Sign),
    Width(Width),
    Loop(Loop),
    /// A loop of which nothing is known but that it is in some round.
    AnyLoop(Id),
    Block(Block),
    /// An instruction or an argument, with the block that it is in.
    Value(Id, Block),
    /// Any one moment, if the statement is true of it.
    AnyScope(Id),
    /// A flag or a reason.
    Word,
    /// An index among the scopes of a replay.
    Scope(usize),
}

pub enum Stop {
    /// The widths do not fit together, so the rule does not apply.
    Mismatch,
    Unsupported(Unsupported),
}

pub type Translated<T> = Result<T, Stop>;

pub fn unsupported<T>(sexp: &Sexp) -> Translated<T> {
    Err(Stop::Unsupported(Unsupported(sexp.place.clone())))
}

/// Decisions about widths and signs. Translating again and again, with [`Decisions::advance`] between, tries them all.
#[derive(Default)]
pub struct Decisions {
    /// Each choice, and how many options it had.
    made: Vec<(usize, usize)>,
    used: usize,
}

impl Decisions {
    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        if self.used == self.made.len() {
            self.made.push((0, options.len()));
        }
        self.used += 1;
        options[self.made[self.used - 1].0]
    }

    pub fn advance(&mut self) -> bool {
        self.used = 0;
        while self.made.pop_if(|(choice, options)| *choice + 1 == *options).is_some() {}
        self.made.last_mut().map(|last| last.0 += 1).is_some()
    }
}

#[derive(Default)]
pub struct Translator<'r> {
    pub logic: Logic,
    pub bound: Vec<(String, Meaning)>,
    /// Gives the meanings of relations that declare their own.
    pub rules: Option<&'r RuleSet>,
    /// The control flow of the function that facts are about, and the scopes in it.
    pub flow: Option<&'r Flow>,
    pub scopes: Vec<Moments>,
    /// The variables that range over all values where they are first met.
    pub free: &'r [Variable],
    /// The widths that they may have.
    pub widths: &'r [Width],
    pub decisions: Decisions,
    /// The widths that were decided.
    pub chosen: Vec<Width>,
    /// The sort of each [`Node::Variable`].
    pub variables: Vec<Sort>,
    /// The terms that a pattern wants to be constants.
    pub constants: Vec<Id>,
    /// What must hold for the functions that were used to have a value.
    pub provisos: Vec<Id>,
    /// A cast in a pattern changes the width, while one in an expression may keep it.
    pub in_pattern: bool,
    /// What the claims of a fact rest on, at the moments that they are about.
    pub assumed: Option<Id>,
    /// The meanings that are being expanded.
    pub depth: u32,
}

fn lacks_width(sexp: &Sexp) -> bool {
    match sexp.call() {
        None => sexp.literal().is_some(),
        Some(("select", [_, arms @ ..])) => arms.iter().all(lacks_width),
        Some((name, operands)) => operands.iter().all(lacks_width) && (name == "-" || Spelling::of(name).is_some()),
    }
}

impl<'r> Translator<'r> {
    fn lookup(&self, name: &str) -> Option<Meaning> {
        self.bound.iter().rev().find(|bound| bound.0 == name).map(|bound| bound.1)
    }

    fn is_unbound(&self, sexp: &Sexp) -> bool {
        sexp.word().is_some_and(|word| word == "_" || (word.starts_with('?') && self.lookup(word).is_none()))
    }

    fn choose_width(&mut self) -> Width {
        self.chosen.push(self.decisions.choose(self.widths));
        self.chosen[self.chosen.len() - 1]
    }

    fn variable(&mut self, sort: Sort) -> Id {
        self.variables.push(sort);
        self.logic.add(Node::Variable(self.variables.len() - 1), sort)
    }

    /// Gives an unbound variable or `_` any value of its type.
    fn introduce(&mut self, sexp: &'r Sexp, usual: Type, hint: Option<Sort>) -> Translated<Meaning> {
        let name = sexp.place.text();
        let declared = self.free.iter().find(|variable| variable.name.place.text() == name).map(|variable| variable.ty);
        let meaning = match (declared.or((name == "_" && !self.widths.is_empty()).then_some(usual)), hint) {
            (Some(Type::Sign), _) => Meaning::Sign(self.decisions.choose(&Sign::BOTH)),
            (Some(Type::Width), Some(Sort::Bits(width))) => Meaning::Width(width),
            (Some(Type::Width), _) => Meaning::Width(self.choose_width()),
            (Some(Type::Term), Some(sort @ Sort::Bits(_))) => Meaning::Node(self.variable(sort)),
            (Some(Type::Term), _) => {
                let width = self.choose_width();
                Meaning::Node(self.variable(Sort::Bits(width)))
            }
            (Some(Type::Number), _) => Meaning::Node(self.variable(Sort::Number)),
            (Some(Type::Loop), _) => {
                let (round, below) = (self.variable(Sort::Number), self.logic.constant(-1, Sort::Number));
                self.provisos.push(self.logic.arithmetic(Arithmetic::Less, below, round));
                Meaning::AnyLoop(round)
            }
            (Some(Type::Scope), _) => Meaning::AnyScope(self.logic.constant(1, TRUTH)),
            _ => return unsupported(sexp),
        };
        if name != "_" {
            self.bound.push((name.into(), meaning));
        }
        Ok(meaning)
    }

    pub fn typed(&mut self, sexp: &'r Sexp, usual: Type, hint: Option<Sort>) -> Translated<Meaning> {
        match usual {
            _ if self.is_unbound(sexp) => self.introduce(sexp, usual, hint),
            Type::Width if sexp.literal().is_some() => self.width(sexp, hint).map(Meaning::Width),
            _ => self.expression(sexp, hint),
        }
    }

    fn sign(&mut self, sexp: &'r Sexp) -> Translated<Sign> {
        if let Meaning::Sign(sign) = self.typed(sexp, Type::Sign, None)? { Ok(sign) } else { unsupported(sexp) }
    }

    fn width(&mut self, sexp: &'r Sexp, hint: Option<Sort>) -> Translated<Width> {
        match sexp.literal().map(Width::try_from) {
            Some(Ok(width @ 1..=MAX_WIDTH)) => Ok(width),
            None if let Meaning::Width(width) = self.typed(sexp, Type::Width, hint)? => Ok(width),
            _ => unsupported(sexp),
        }
    }

    /// A term or a number. A literal or an unbound variable takes the sort of `hint`.
    pub fn node(&mut self, sexp: &'r Sexp, hint: Option<Sort>) -> Translated<Id> {
        if let Meaning::Node(id) | Meaning::Value(id, _) = self.expression(sexp, hint)? {
            Ok(id)
        } else {
            unsupported(sexp)
        }
    }

    pub fn of_sort(&mut self, sexp: &'r Sexp, sort: Sort) -> Translated<Id> {
        let id = self.node(sexp, Some(sort))?;
        if self.logic.sort(id) == sort { Ok(id) } else { Err(Stop::Mismatch) }
    }

    fn bits(&mut self, sexp: &'r Sexp) -> Translated<(Id, Width)> {
        let id = self.node(sexp, None)?;
        if let Sort::Bits(width) = self.logic.sort(id) { Ok((id, width)) } else { unsupported(sexp) }
    }

    /// Operands of one sort. Those that have a sort of their own are translated first.
    fn alike(&mut self, operands: &'r [Sexp], mut hint: Option<Sort>) -> Translated<(Vec<Id>, Sort)> {
        let mut order: Vec<_> = (0..operands.len()).collect();
        order.sort_by_key(|&index| (lacks_width(&operands[index]), self.is_unbound(&operands[index])));
        let mut ids = vec![Id(0); operands.len()];
        for (turn, &index) in order.iter().enumerate() {
            ids[index] = match hint.filter(|_| turn > 0) {
                Some(sort) => self.of_sort(&operands[index], sort)?,
                None => self.node(&operands[index], hint)?,
            };
            hint = Some(self.logic.sort(ids[index]));
        }
        Ok((ids, hint.ok_or(Stop::Mismatch)?))
    }

    pub fn expression(&mut self, sexp: &'r Sexp, hint: Option<Sort>) -> Translated<Meaning> {
        let Some((name, arguments)) = sexp.call() else {
            return match sexp.place.text() {
                _ if let Some(value) = sexp.literal() => {
                    Ok(Meaning::Node(self.logic.constant(value, hint.unwrap_or(Sort::Number))))
                }
                word @ ("true" | "false") => Ok(Meaning::Node(self.logic.constant((word == "true").into(), TRUTH))),
                "signed" => Ok(Meaning::Sign(Sign::Signed)),
                "unsigned" => Ok(Meaning::Sign(Sign::Unsigned)),
                word => self.lookup(word).map_or_else(|| self.introduce(sexp, Type::Term, hint), Ok),
            };
        };
        Ok(match (name, arguments) {
            ("opposite", [sign]) => Meaning::Sign(self.sign(sign)?.opposite()),
            ("width", [term]) => Meaning::Width(self.bits(term)?.1),
            ("wider", [one, other]) => Meaning::Width(self.width(one, None)?.max(self.width(other, None)?)),
            ("doubled", [width]) => match self.width(width, None)? {
                MAX_WIDTH => return Err(Stop::Mismatch),
                width => Meaning::Width(width.saturating_mul(2).min(MAX_WIDTH)),
            },
            ("as-width", [number]) => {
                let (number, options) = (
                    self.of_sort(number, Sort::Number)?,
                    Vec::from_iter(1..=self.chosen.iter().copied().max().unwrap_or(1)),
                );
                let width = self.decisions.choose(&options);
                let expected = self.logic.constant(width.into(), Sort::Number);
                self.provisos.push(self.logic.equal(number, expected));
                Meaning::Width(width)
            }
            ("first-of", [premise]) => self.expression(premise, hint)?,
            ("constant", [term]) => {
                let term = self.node(term, hint)?;
                self.constants.push(term);
                Meaning::Node(term)
            }
            ("where", [proviso, value]) => {
                let proviso = self.of_sort(proviso, TRUTH)?;
                self.provisos.push(proviso);
                self.expression(value, hint)?
            }
            ("such", [name, proviso]) => {
                let number = Meaning::Node(self.variable(Sort::Number));
                self.bound.push((name.to_string(), number));
                let proviso = self.of_sort(proviso, TRUTH)?;
                self.provisos.push(proviso);
                number
            }
            _ if let Some(definition) = self.definition(name, arguments.len()) => {
                let arguments =
                    self.arguments(&definition.parameters, arguments, hint.filter(|&hint| hint != TRUTH))?;
                self.expand(definition, arguments, hint)?
            }
            ("at-end" | "block-of" | "header" | "outermost" | "given" | "on-backedge", _) => {
                self.place(sexp, name, arguments)?
            }
            _ => Meaning::Node(self.call(sexp, name, arguments, hint)?),
        })
    }

    pub fn definition(&self, name: &str, arity: usize) -> Option<Definition<'r>> {
        match self.rules.and_then(|rules| Some(&rules[rules.relation_named(name)?])) {
            Some(relation) => Definition::of(relation).filter(|found| found.parameters.len() == arity),
            None => Definition::named(name, arity),
        }
    }

    /// A literal or a new variable among the arguments takes the width of the term before it.
    pub fn arguments(
        &mut self,
        parameters: &[String],
        arguments: &'r [Sexp],
        mut like: Option<Sort>,
    ) -> Translated<Vec<Meaning>> {
        let mut meanings = Vec::new();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let meaning = match parameter.as_str() {
                "?width" => self.typed(argument, Type::Width, None)?,
                "?sign" => self.typed(argument, Type::Sign, None)?,
                "?loop" => self.typed(argument, Type::Loop, None)?,
                "?scope" => self.typed(argument, Type::Scope, None)?,
                "?condition" | "?test" | "?claim" => Meaning::Node(self.of_sort(argument, TRUTH)?),
                "?number" | "?way" | "?ahead" | "?floor" => Meaning::Node(self.of_sort(argument, Sort::Number)?),
                _ => {
                    let meaning = self.expression(argument, like)?;
                    like = if let Meaning::Node(id) = meaning { Some(self.logic.sort(id)) } else { like };
                    meaning
                }
            };
            meanings.push(meaning);
        }
        Ok(meanings)
    }

    pub fn expand(
        &mut self,
        definition: Definition<'r>,
        arguments: Vec<Meaning>,
        hint: Option<Sort>,
    ) -> Translated<Meaning> {
        if self.depth == MAX_EXPANSIONS {
            return unsupported(definition.body);
        }
        let outer = std::mem::replace(&mut self.bound, definition.parameters.into_iter().zip(arguments).collect());
        self.depth += 1;
        let result = self.expression(definition.body, hint);
        self.depth -= 1;
        self.bound = outer;
        result
    }

    fn call(&mut self, sexp: &'r Sexp, name: &str, arguments: &'r [Sexp], hint: Option<Sort>) -> Translated<Id> {
        Ok(match (name, arguments) {
            ("all" | "either", _) => {
                let parts = arguments.iter().map(|part| self.of_sort(part, TRUTH)).collect::<Translated<Vec<_>>>()?;
                let operator = if name == "all" { Operator::And } else { Operator::Or };
                let neutral = self.logic.constant((name == "all").into(), TRUTH);
                parts.into_iter().fold(neutral, |earlier, next| self.logic.apply(operator, TRUTH, &[earlier, next]))
            }
            ("not", [statement]) => {
                let statement = self.of_sort(statement, TRUTH)?;
                self.logic.not(statement)
            }
            // That something could not be shown says nothing about values.
            ("unless", [_]) => self.logic.constant(1, TRUTH),
            ("=", [left, right]) => self.equation(left, right)?,
            ("narrower", [narrow, wide]) => {
                let holds = self.width(narrow, None)? < self.width(wide, None)?;
                self.logic.constant(holds.into(), TRUTH)
            }
            ("smallest" | "largest", [sign, width]) => {
                let (sign, width) = (self.sign(sign)?, self.width(width, hint)?);
                let edge = if name == "smallest" { Int::smallest(sign, width) } else { Int::largest(sign, width) };
                self.logic.add(Node::Constant(edge), Sort::Bits(width))
            }
            ("square-root", [square]) => {
                let square = self.of_sort(square, Sort::Number)?;
                self.logic.arithmetic(Arithmetic::SquareRoot, square, square)
            }
            ("bits", [width]) => {
                let width = self.width(width, None)?;
                self.logic.constant(width.into(), Sort::Number)
            }
            ("int", [sign, term]) => {
                let read = Node::Read(self.sign(sign)?, self.bits(term)?.0);
                self.logic.add(read, Sort::Number)
            }
            ("sized", [number, width]) => {
                let (number, width) = (self.of_sort(number, Sort::Number)?, self.width(width, hint)?);
                self.logic.add(Node::Wrap(number), Sort::Bits(width))
            }
            ("resize", [sign, term, width]) => {
                let (sign, (term, from), to) = (self.sign(sign)?, self.bits(term)?, self.width(width, hint)?);
                self.logic.apply(
                    if to < from { Operator::Trunc } else { Operator::Extend(sign) },
                    Sort::Bits(to),
                    &[term],
                )
            }
            ("<" | "<=" | "quotient" | "gcd", [left, right]) => {
                let (left, right) = (self.of_sort(left, Sort::Number)?, self.of_sort(right, Sort::Number)?);
                match name {
                    "<" => self.logic.arithmetic(Arithmetic::Less, left, right),
                    "gcd" => self.logic.arithmetic(Arithmetic::Gcd, left, right),
                    "quotient" => self.logic.arithmetic(Arithmetic::Quotient, left, right),
                    _ => {
                        let is_greater = self.logic.arithmetic(Arithmetic::Less, right, left);
                        self.logic.not(is_greater)
                    }
                }
            }
            ("+" | "-" | "*", [_, ..]) => self.sum_or_product(name, arguments, hint)?,
            _ if let Some(spelling) = Spelling::of(name) => self.operator(sexp, spelling, arguments, hint)?,
            _ => self.timed(sexp, name, arguments, hint)?,
        })
    }

    fn equation(&mut self, left: &'r Sexp, right: &'r Sexp) -> Translated<Id> {
        let bare = |side: &'r Sexp| if let Some(("constant", [inner])) = side.call() { inner } else { side };
        for (name, value) in [(bare(left), right), (bare(right), left)] {
            if self.is_unbound(name) {
                let meaning = self.expression(value, None)?;
                self.bound.extend(name.variable().map(|name| (name.into(), meaning)));
                return Ok(self.logic.constant(1, TRUTH));
            }
        }
        let has_unbound = |side: &Sexp| side.items.iter().any(|item| self.is_unbound(item));
        let (known, other) = if lacks_width(right) || has_unbound(right) { (left, right) } else { (right, left) };
        let holds = match self.expression(known, None)? {
            Meaning::Node(known) | Meaning::Value(known, _) => {
                let is_pattern = other.items.iter().any(|item| self.is_unbound(item));
                let outer = std::mem::replace(&mut self.in_pattern, is_pattern);
                let other = self.of_sort(other, self.logic.sort(known));
                self.in_pattern = outer;
                return Ok(self.logic.equal(known, other?));
            }
            Meaning::Width(width) => self.width(other, None)? == width,
            meaning => self.expression(other, None)? == meaning,
        };
        Ok(self.logic.constant(holds.into(), TRUTH))
    }

    fn sum_or_product(&mut self, name: &str, arguments: &'r [Sexp], hint: Option<Sort>) -> Translated<Id> {
        let (mut operands, sort) = self.alike(arguments, hint)?;
        if name == "-" && operands.len() == 1 {
            operands.insert(0, self.logic.constant(0, sort));
        }
        let logic = &mut self.logic;
        Ok(operands[1..].iter().fold(operands[0], |left, &right| match (name, sort) {
            ("+", Sort::Number) => logic.arithmetic(Arithmetic::Sum, left, right),
            ("-", Sort::Number) => logic.arithmetic(Arithmetic::Difference, left, right),
            (_, Sort::Number) => logic.arithmetic(Arithmetic::Product, left, right),
            ("+", _) => logic.apply(Operator::Add, sort, &[left, right]),
            ("*", _) => logic.apply(Operator::Mul, sort, &[left, right]),
            _ => {
                let minus_one = logic.constant(-1, sort);
                let negated = logic.apply(Operator::Mul, sort, &[minus_one, right]);
                logic.apply(Operator::Add, sort, &[left, negated])
            }
        }))
    }

    fn operator(
        &mut self,
        sexp: &'r Sexp,
        spelling: Spelling,
        arguments: &'r [Sexp],
        hint: Option<Sort>,
    ) -> Translated<Id> {
        let (operator, arguments) = match (spelling, arguments) {
            (Spelling::Signed(_), [sign, rest @ ..]) => (spelling.operator(self.sign(sign)?), rest),
            _ => (spelling.operator(Sign::Unsigned), arguments),
        };
        match (operator, arguments) {
            (Operator::Extend(_) | Operator::Trunc, [operand, width]) => {
                let (to, (operand, from)) = (self.width(width, hint)?, self.bits(operand)?);
                let fits = if from == to { !self.in_pattern } else { (from < to) == (operator != Operator::Trunc) };
                if fits { Ok(self.logic.apply(operator, Sort::Bits(to), &[operand])) } else { Err(Stop::Mismatch) }
            }
            (Operator::Select, [condition, arms @ ..]) if arms.len() == 2 => {
                let (condition, (arms, sort)) = (self.of_sort(condition, TRUTH)?, self.alike(arms, hint)?);
                Ok(match self.logic.decide(condition, &mut Assignment::default()) {
                    Some(truth) => arms[usize::from(!truth)],
                    None => self.logic.apply(operator, sort, &[condition, arms[0], arms[1]]),
                })
            }
            _ if !spelling.is_cast() && (spelling.arity().0..=spelling.arity().1).contains(&arguments.len()) => {
                let (mut operands, sort @ Sort::Bits(_)) =
                    self.alike(arguments, hint.filter(|_| !operator.compares()))?
                else {
                    return unsupported(sexp);
                };
                if let Spelling::Reversed(_) = spelling {
                    operands.reverse();
                }
                let sort = if operator.compares() { TRUTH } else { sort };
                let first = self.logic.apply(operator, sort, &operands[..operands.len().min(2)]);
                Ok(operands.iter().skip(2).fold(first, |left, &right| self.logic.apply(operator, sort, &[left, right])))
            }
            _ => unsupported(sexp),
        }
    }
}
