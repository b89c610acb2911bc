//! Translates the forms that speak of a run.

use super::logic::{Id, Node, Sort, TRUTH};
use super::recording::{Moments, Narrowing, Timed};
use super::translate::{Meaning, Translated, Translator, unsupported};
use crate::engine::ir::Block;
use crate::engine::operator::Operator;
use crate::engine::rules::Type;
use crate::engine::rules::syntax::Sexp;

impl<'r> Translator<'r> {
    /// A scope, a block or a loop.
    pub fn place(&mut self, sexp: &'r Sexp, name: &str, arguments: &'r [Sexp]) -> Translated<Meaning> {
        let Some((first, rest)) = arguments.split_first() else { return unsupported(sexp) };
        Ok(match (name, self.expression(first, None)?, rest) {
            ("at-end", Meaning::Block(block), []) => Meaning::Scope(self.end_of(block)),
            ("block-of", Meaning::Value(_, block), []) => Meaning::Block(block),
            ("block-of", Meaning::Scope(scope), []) => Meaning::Block(self.scopes[scope].block),
            ("header", Meaning::Loop(id), []) if let Some(flow) = self.flow => Meaning::Block(flow.header(id)),
            ("outermost", Meaning::Loop(inner), []) if let Some(flow) = self.flow => {
                Meaning::Loop(flow.loops_around(flow.header(inner)).last().unwrap_or(inner))
            }
            ("on-backedge", Meaning::Loop(id), [latch])
                if let (Some(flow), Meaning::Block(latch)) = (self.flow, self.expression(latch, None)?) =>
            {
                self.scopes.push(Moments { block: latch, narrowings: vec![Narrowing::Left(latch, flow.header(id))] });
                Meaning::Scope(self.scopes.len() - 1)
            }
            ("given", Meaning::AnyScope(earlier), [condition]) => {
                let condition = self.of_sort(condition, TRUTH)?;
                Meaning::AnyScope(self.logic.all(&[earlier, condition]))
            }
            _ => return unsupported(sexp),
        })
    }

    fn end_of(&mut self, block: Block) -> usize {
        self.scopes.iter().position(|scope| scope.block == block && scope.narrowings.is_empty()).unwrap_or_else(|| {
            self.scopes.push(Moments { block, narrowings: Vec::new() });
            self.scopes.len() - 1
        })
    }

    pub fn timed(&mut self, sexp: &'r Sexp, name: &str, arguments: &'r [Sexp], hint: Option<Sort>) -> Translated<Id> {
        let (first, rest) = match (name, arguments) {
            ("everywhere", [claim]) if self.flow.is_none() => return self.of_sort(claim, TRUTH),
            ("everywhere", [claim]) => {
                let claim = self.claim(claim)?;
                return Ok(self.logic.add(Node::Timed(Timed::Everywhere(claim)), TRUTH));
            }
            (_, [first, rest @ ..]) => (first, rest),
            _ => return unsupported(sexp),
        };
        let (timed, sort) = match (name, self.typed(first, Type::Loop, None)?, rest) {
            ("round", Meaning::AnyLoop(round), []) => return Ok(round),
            ("at", Meaning::AnyScope(within), [claim]) => {
                let parts = [self.logic.not(within), self.of_sort(claim, TRUTH)?];
                return Ok(self.logic.apply(Operator::Or, TRUTH, &parts));
            }
            (_, Meaning::Loop(id), []) => match name {
                "round" => (Timed::Round(id), Sort::Number),
                "backedges" => (Timed::Backedges(id), Sort::Number),
                "total" => (Timed::Total(id), Sort::Number),
                "leaves" => (Timed::Leaves(id, None), TRUTH),
                "hangs" => (Timed::Hangs(id), TRUTH),
                "endless" => (Timed::Endless(id), TRUTH),
                _ => return unsupported(sexp),
            },
            ("leaves-by", Meaning::Loop(id), [exit]) if let Meaning::Block(exit) = self.expression(exit, None)? => {
                (Timed::Leaves(id, Some(exit)), TRUTH)
            }
            ("has-passed", Meaning::Loop(id), [block])
                if let Meaning::Block(block) = self.expression(block, None)? =>
            {
                (Timed::Passed(id, block), TRUTH)
            }
            ("is-in", Meaning::Scope(scope), []) => (Timed::IsIn(scope), TRUTH),
            ("gap-of", Meaning::Node(whole), []) | ("address-of", Meaning::Value(whole, _), [])
                if self.flow.is_some() =>
            {
                match self.logic.aspects.iter().rfind(|known| known.0 == whole) {
                    Some(&(_, aspect)) => return Ok(aspect),
                    None => (Timed::Unknown, Sort::Number),
                }
            }
            ("defined", Meaning::Node(id) | Meaning::Value(id, _), []) => (Timed::Defined(id), TRUTH),
            ("at", Meaning::Scope(scope), [claim]) => (Timed::At(scope, self.claim(claim)?), TRUTH),
            ("each-backedge", Meaning::Loop(id), [claim]) => (Timed::EachBackedge(id, self.claim(claim)?), TRUTH),
            ("each-visit", Meaning::Loop(id), [claim]) => (Timed::EachVisit(id, self.claim(claim)?), TRUTH),
            ("in-each-earlier" | "whenever-earlier", Meaning::Loop(id), [scope, statement])
                if let Meaning::Scope(scope) = self.expression(scope, None)? =>
            {
                let (statement, in_each) = (self.of_sort(statement, TRUTH)?, name == "in-each-earlier");
                (Timed::Earlier { id, scope, statement, in_each }, TRUTH)
            }
            ("next" | "initial" | "final", Meaning::Loop(id), [value]) => {
                let value = self.node(value, hint)?;
                let timed = match name {
                    "next" => Timed::Next(id, value),
                    "initial" => Timed::Initial(id, value),
                    _ => Timed::Final(id, value),
                };
                (timed, self.logic.sort(value))
            }
            ("as-in-round", Meaning::Loop(id), [round, value])
                if let Some(Ok(round)) = round.literal().map(u64::try_from) =>
            {
                let value = self.node(value, hint)?;
                (Timed::AsInRound(id, round, value), self.logic.sort(value))
            }
            _ => return unsupported(sexp),
        };
        Ok(self.logic.add(Node::Timed(timed), sort))
    }

    /// A statement that says nothing where the assumptions do not hold.
    fn claim(&mut self, sexp: &'r Sexp) -> Translated<Id> {
        let claim = self.of_sort(sexp, TRUTH)?;
        Ok(self.assumed.map_or(claim, |assumed| self.logic.add(Node::Timed(Timed::Provided(assumed, claim)), TRUTH)))
    }
}
