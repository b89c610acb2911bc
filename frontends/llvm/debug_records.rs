//! Keeps debug records true when the values that they name are replaced or removed.

use super::lexer::Token;
use super::spell::type_name;
use super::writer::Writer;
use super::{Local, Span};
use crate::engine::ir::Value;
use crate::engine::transform::{Description, Operand, Operation};

/// The operations whose low bits depend only on those of their operands, and the two that end an expression.
const PLAIN_OPERATIONS: [&str; 8] =
    ["constu", "consts", "plus", "plus_uconst", "minus", "mul", "stack_value", "LLVM_fragment"];

/// The operations that compute a description from its operands, which are numbered in their order.
fn operations(description: &Description) -> Vec<String> {
    let Description { base, divisor, scale, offset, ref summands, .. } = *description;
    let argument = |index: usize| format!("DW_OP_LLVM_arg, {index}");
    let by = |number: i64, neutral, operation| {
        (number != neutral).then(|| format!("DW_OP_consts, {}, DW_OP_{operation}", number as u64))
    };
    let mut steps = Vec::from_iter((base.is_some() || !summands.is_empty()).then(|| argument(0)));
    steps.extend(base.map(|_| argument(1) + ", DW_OP_minus"));
    steps.extend([by(divisor, 1, "div"), by(scale, 1, "mul"), by(offset, 0, "plus")].into_iter().flatten());
    for (index, &(_, factor)) in (1 + usize::from(base.is_some())..).zip(summands) {
        steps.extend([Some(argument(index)), by(factor, 1, "mul"), Some("DW_OP_plus".into())].into_iter().flatten());
    }
    steps
}

impl Writer<'_, '_> {
    /// Changes the records in `gap`, which lies between instructions.
    pub fn debug_records(&mut self, gap: Span) {
        if !self.body.module.text[gap.clone()].contains(&b'#') {
            return;
        }
        for mention in self.body.mentions(gap) {
            if let Local::Value(value) = mention.local {
                self.debug_mention(value, mention.span);
            }
        }
    }

    fn exists(&self, operand: Operand) -> bool {
        match self.plan.resolved(operand) {
            Operand::Old(value) if self.function.block_of(value).is_none() => true,
            Operand::Int(_) | Operand::Real(..) => true,
            instruction => self.plan.keeps(instruction),
        }
    }

    /// Changes the name of `value` at `span`, in a record or in a call of a debug intrinsic.
    pub fn debug_mention(&mut self, value: Value, span: Span) {
        let new = self.plan.resolved(Operand::Old(value));
        let splice = match new {
            _ if new == Operand::Old(value) && self.exists(new) => return,
            _ if self.exists(new) => Some((span.clone(), self.name(new))),
            // A debugger reads the low bits of a wider value.
            Operand::New(index) if self.plan.added(index).operation == Operation::Trunc => {
                self.described(value, span.clone(), &Description::of(self.plan.added(index).operands[0]))
            }
            _ => None,
        };
        let splice = splice
            .or_else(|| self.plan.descriptions(value).iter().find_map(|it| self.described(value, span.clone(), it)));
        let (span, text) = splice.unwrap_or((span, "poison".into()));
        self.splices.push((span, text.into()));
    }

    /// The splice for a `#dbg_value` that names just `value`, with an expression that is empty or plain arithmetic.
    fn described(&self, value: Value, name: Span, description: &Description) -> Option<(Span, String)> {
        let summands = description.summands.iter().map(|summand| summand.0);
        let operands: Vec<_> = std::iter::once(description.counter).chain(description.base).chain(summands).collect();
        operands.iter().all(|&operand| self.exists(operand)).then_some(())?;
        let (text, ty) = (self.body.module.text, type_name(self.type_of(Operand::Old(value))) + " ");
        text[..name.start].strip_suffix(ty.as_bytes())?.strip_suffix(b"#dbg_value(")?;
        let mut lexer = self.body.module.lexer(name.end..text.len());
        let [_, variable, _, keyword, _] = std::array::from_fn(|_| lexer.take());
        (keyword == b"!DIExpression").then_some(())?;
        let mut old = Vec::new();
        while !lexer.eat(b')') {
            let word = String::from_utf8_lossy(lexer.text());
            let is_plain = word.strip_prefix("DW_OP_").is_some_and(|it| PLAIN_OPERATIONS.contains(&it));
            (is_plain || lexer.is(Token::Number)).then_some(())?;
            old.push(word.into_owned());
            lexer.advance();
            lexer.eat(b',');
        }
        let mut steps = operations(description);
        if old.first().is_none_or(|first| first == "DW_OP_LLVM_fragment") {
            steps.extend((!steps.is_empty()).then(|| "DW_OP_stack_value".into()));
        } else if !old.iter().any(|word| word == "DW_OP_stack_value") {
            return None;
        }
        let typed: Vec<_> =
            operands.iter().map(|&it| format!("{} {}", type_name(self.type_of(it)), self.name(it))).collect();
        let location = if let [only] = &typed[..] { only.clone() } else { format!("!DIArgList({})", typed.join(", ")) };
        let expression = [steps, old].concat().join(", ");
        let record = format!("{location}, {}, !DIExpression({expression})", String::from_utf8_lossy(variable));
        Some((name.start - ty.len()..lexer.previous_end, record))
    }
}
