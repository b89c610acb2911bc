//! Keeps debug records true when the values that they name are replaced or removed.

use super::spell::type_name;
use super::writer::Writer;
use super::{Local, Span};
use crate::engine::ir::Value;
use crate::engine::transform::{Description, Operand, Operation};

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
                let counter = self.plan.added(index).operands[0];
                self.described(
                    value,
                    span.clone(),
                    Description { counter, base: None, divisor: 1, scale: 1, offset: 0 },
                )
            }
            _ => None,
        };
        let splice = splice.or_else(|| self.described(value, span.clone(), self.plan.description(value)?));
        let (span, text) = splice.unwrap_or((span, "poison".into()));
        self.splices.push((span, text.into()));
    }

    /// The splice for a `#dbg_value` that names just `value`, with an empty expression.
    fn described(&self, value: Value, name: Span, description: Description) -> Option<(Span, String)> {
        let Description { counter, base, divisor, scale, offset } = description;
        base.iter().chain([&counter]).all(|&operand| self.exists(operand)).then_some(())?;
        let (text, ty) = (self.body.module.text, type_name(self.type_of(Operand::Old(value))) + " ");
        text[..name.start].strip_suffix(ty.as_bytes())?.strip_suffix(b"#dbg_value(")?;
        let mut lexer = self.body.module.lexer(name.end..text.len());
        let [_, variable, _, keyword, _, close] = std::array::from_fn(|_| lexer.take());
        (keyword == b"!DIExpression" && close == b")").then_some(())?;
        let typed = |operand| format!("{} {}", type_name(self.type_of(operand)), self.name(operand));
        let mut steps = Vec::from_iter(base.map(|_| "DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus".to_string()));
        for (number, neutral, operation) in [(divisor, 1, "div"), (scale, 1, "mul"), (offset, 0, "plus")] {
            steps.extend((number != neutral).then(|| format!("DW_OP_consts, {}, DW_OP_{operation}", number as u64)));
        }
        steps.extend((!steps.is_empty()).then(|| "DW_OP_stack_value".into()));
        let location = base.map_or(typed(counter), |base| format!("!DIArgList({}, {})", typed(counter), typed(base)));
        let record = format!("{location}, {}, !DIExpression({})", String::from_utf8_lossy(variable), steps.join(", "));
        Some((name.start - ty.len()..lexer.previous_end, record))
    }
}
