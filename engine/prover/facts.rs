//! The comparisons that hold in a scope.

use smallvec::SmallVec;

use super::scope::{Guard, Scope, Stretch};
use crate::engine::Analysis;
use crate::engine::int::{Int, Sign, mask};
use crate::engine::ir::{Block, Flags, Kind, Loop, Value};
use crate::engine::operator::Operator;
use crate::engine::terms::{Head, Leaves, Term};

/// One guard is taken apart into at most this many conditions.
const MAX_PARTS: usize = 64;

/// Of the facts that relate a term to others, only so many of the newest are used.
const MAX_RELATIONS: usize = 5;

/// `left comparison right`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fact {
    pub(super) comparison: Operator,
    pub(super) left: Term,
    pub(super) right: Term,
    /// Neither side is a constant.
    pub(super) is_relational: bool,
    leaves: Leaves,
}

pub(super) type Facts = SmallVec<[Fact; 6]>;

impl Analysis<'_, '_> {
    /// The facts of `scope` that may mention one of `leaves`.
    pub(super) fn facts_on(&mut self, scope: Scope, leaves: Leaves) -> Facts {
        let (all, mentioned) = self.all_facts(self.prover.scopes.chain(scope));
        if mentioned & leaves == 0 {
            return Facts::new();
        }
        let (mut found, mut relations) = (Facts::new(), 0);
        for fact in self.prover.scopes.facts[all].iter().filter(|fact| fact.leaves & leaves != 0) {
            relations += usize::from(fact.is_relational);
            if !fact.is_relational || relations <= MAX_RELATIONS {
                found.push(*fact);
            }
        }
        found
    }

    /// Those, and the invariants that rules know of `term` if it is the phi of a loop.
    pub(super) fn facts_about(&mut self, scope: Scope, term: Term) -> Facts {
        let mut facts = self.facts_on(scope, self.terms[term].leaves);
        if let Head::Leaf(value) = self.terms.head(term)
            && self.wants_invariants(scope)
            && self.loop_headed_by(value).is_some()
        {
            for row in self.facts(self.rules.hooks.always, &[scope.0, term.0], false) {
                self.split_condition(Term(row.cells[0]), None, &mut facts);
            }
        }
        facts
    }

    /// A plain scope takes the range of a phi from the scope of the entry block, so only that one need ask.
    fn wants_invariants(&self, scope: Scope) -> bool {
        let setting = self.setting(scope);
        setting.thorough || setting.exhaustive || setting.block == Block(0)
    }

    /// The loop in whose header `value` is a phi.
    pub(crate) fn loop_headed_by(&self, value: Value) -> Option<Loop> {
        let block = self.function.block_of(value).filter(|_| self.function.kind(value) == Kind::Phi)?;
        self.flow.loop_of(block).filter(|&id| self.flow.header(id) == block)
    }

    fn all_facts(&mut self, chain: usize) -> (Stretch, Leaves) {
        if let Some(known) = &self.prover.scopes.chains[chain].all_facts {
            return known.clone();
        }
        let links: SmallVec<[usize; 16]> = self.prover.scopes.ancestors(chain).collect();
        let own: SmallVec<[Stretch; 16]> = links.iter().rev().map(|&link| self.own_facts(link)).collect();
        let facts = &mut self.prover.scopes.facts;
        let start = facts.len();
        own.into_iter().rev().for_each(|stretch| facts.extend_from_within(stretch));
        let all = (start..facts.len(), facts[start..].iter().fold(0, |leaves, fact| leaves | fact.leaves));
        self.prover.scopes.chains[chain].all_facts.insert(all).clone()
    }

    fn own_facts(&mut self, chain: usize) -> Stretch {
        if let Some(known) = &self.prover.scopes.chains[chain].own_facts {
            return known.clone();
        }
        let condition = match self.prover.scopes.link(chain).1 {
            Guard::Edge(from, to) => self.goes_to(from, |successor| successor == to),
            Guard::Assumption(call) => {
                self.function.definition(call).operands.first().and_then(|&holds| self.condition(holds, true))
            }
            Guard::Given(condition) => Some(condition),
            Guard::Came(from, to) => self.tested_input(self.prover.scopes.link(chain).0, from, to),
            Guard::Anywhere | Guard::Defined(_) | Guard::Past(_) => None,
        };
        let mut found = Facts::new();
        if let Some(condition) = condition {
            self.split_condition(condition, Some(chain), &mut found);
        }
        let facts = &mut self.prover.scopes.facts;
        facts.extend_from_slice(&found);
        let own = facts.len() - found.len()..facts.len();
        self.prover.scopes.chains[chain].own_facts.insert(own).clone()
    }

    /// If `chain` says that an `i1` phi of `to` is true or false, the same of the input that it has from `from`.
    fn tested_input(&mut self, chain: usize, from: Block, to: Block) -> Option<Term> {
        self.all_facts(chain).0.find_map(|index| {
            let fact = self.prover.scopes.facts[index];
            (fact.comparison == Operator::Eq && self.terms.width(fact.left) == 1).then_some(())?;
            let side = self.terms.difference(fact.left, fact.right);
            let &[(atom, _)] = &side.parts[..] else { return None };
            let Head::Leaf(phi) = self.terms.head(atom) else { return None };
            let input = self.function.incoming(phi, from).filter(|_| self.function.block_of(phi) == Some(to))?;
            self.condition(input, side.constant == 1)
        })
    }

    /// The same fact about narrower terms, if each side is an extension from one width or a constant that could be.
    fn without_extensions(&mut self, fact: Fact) -> Option<Fact> {
        let (by, width) = [fact.left, fact.right].into_iter().find_map(|side| match self.terms.head(side) {
            Head::Apply(Operator::Extend(by)) => Some((by, self.terms.width(self.terms.operand(side, 0)))),
            _ => None,
        })?;
        let [left, right] = [fact.left, fact.right].map(|side| match self.terms.value(side) {
            Some(value) => Some(value.resize(by, width))
                .filter(|narrow| narrow.resize(by, value.width()) == value)
                .map(|narrow| self.constant(narrow)),
            None if self.terms.head(side) != Head::Apply(Operator::Extend(by)) => None,
            None => Some(self.terms.operand(side, 0)).filter(|&narrow| self.terms.width(narrow) == width),
        });
        let comparison = match (fact.comparison, by) {
            (Operator::Less(_), Sign::Unsigned) => Operator::Less(by),
            (Operator::AtMost(_), Sign::Unsigned) => Operator::AtMost(by),
            (comparison, _) => comparison,
        };
        Some(Fact { comparison, left: left?, right: right?, ..fact })
    }

    /// What a constant bound on an unsigned quotient by a constant says of its dividend.
    fn about_dividend(&mut self, fact: Fact) -> Option<Fact> {
        let is_left = self.terms.head(fact.left) == Head::Apply(Operator::Div(Sign::Unsigned));
        let (quotient, bound) = if is_left { (fact.left, fact.right) } else { (fact.right, fact.left) };
        (self.terms.head(quotient) == Head::Apply(Operator::Div(Sign::Unsigned))).then_some(())?;
        let (bound, divisor) =
            (self.terms.value(bound)?, self.terms.value(self.terms.operand(quotient, 1))?.unsigned());
        // The quotient is below `edge`, or at least `edge`.
        let (edge, is_below) = match fact.comparison {
            Operator::Ne if bound.is_zero() => (1, false),
            Operator::Eq if bound.is_zero() => (1, true),
            Operator::Less(Sign::Unsigned) => (bound.unsigned().checked_add((!is_left).into())?, is_left),
            Operator::AtMost(Sign::Unsigned) => (bound.unsigned().checked_add(is_left.into())?, is_left),
            _ => return None,
        };
        let edge = edge.checked_mul(divisor).filter(|&edge| divisor > 0 && edge <= mask(bound.width()))?;
        let (dividend, edge) = (self.terms.operand(quotient, 0), self.constant(Int::new(edge, bound.width())));
        Some(match is_below {
            true => Fact { comparison: Operator::Less(Sign::Unsigned), left: dividend, right: edge, ..fact },
            false => Fact { comparison: Operator::AtMost(Sign::Unsigned), left: edge, right: dividend, ..fact },
        })
    }

    /// Adds the comparisons that follow from `condition`, which is that of the newest guard of `chain`, if any.
    fn split_condition(&mut self, condition: Term, chain: Option<usize>, found: &mut Facts) {
        let mut pending = SmallVec::<[Term; 4]>::from_slice(&[condition]);
        for _ in 0..MAX_PARTS {
            let Some(condition) = pending.pop().filter(|&part| self.terms.width(part) == 1) else { break };
            let (operands, leaves) = (self.terms.operands(condition), self.terms[condition].leaves);
            let is_false = |index: usize| self.terms.value(operands[index]).is_some_and(Int::is_zero);
            match self.terms.head(condition) {
                Head::Apply(Operator::And) => pending.extend(operands),
                Head::Apply(Operator::Select) if is_false(2) => pending.extend([operands[0], operands[1]]),
                Head::Apply(Operator::Select) if is_false(1) => {
                    pending.extend([self.negated(operands[0]), operands[2]])
                }
                Head::Apply(comparison) if comparison.compares() => {
                    let is_relational = operands.iter().all(|&side| self.terms.head(side) != Head::Constant);
                    let fact = Fact { comparison, left: operands[0], right: operands[1], is_relational, leaves };
                    found.push(fact);
                    found.extend(self.without_extensions(fact));
                    found.extend(self.about_dividend(fact));
                    let same_sign = self.origins(condition).into_iter().any(|origin| {
                        self.function.definition(origin).flags.contains(Flags::SAME_SIGN)
                            && chain.is_some_and(|chain| self.shows_defined(chain, origin))
                    });
                    match comparison {
                        Operator::Less(sign) if same_sign => {
                            found.push(Fact { comparison: Operator::Less(sign.opposite()), ..fact })
                        }
                        Operator::AtMost(sign) if same_sign => {
                            found.push(Fact { comparison: Operator::AtMost(sign.opposite()), ..fact })
                        }
                        _ => {}
                    }
                }
                _ => found.push(Fact {
                    comparison: Operator::Eq,
                    left: condition,
                    right: self.constant(Int::truth(true)),
                    is_relational: false,
                    leaves,
                }),
            }
        }
    }
}
