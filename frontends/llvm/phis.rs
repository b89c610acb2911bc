//! Writes the inputs of phis, and the preheaders that gather some of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Span;
use super::lexer::Token;
use super::writer::Writer;
use crate::engine::ir::{Block, Loop, Op, Value};
use crate::engine::transform::Operand;

/// How a phi is written.
struct PhiText {
    ty: Span,
    /// Its inputs, which may be constants of any kind.
    inputs: FxHashMap<Operand, String>,
    /// The end of its last input.
    end: usize,
}

impl Writer<'_, '_> {
    fn phi_text(&self, phi: Value) -> PhiText {
        let (module, operands) = (self.body.module, self.function.definition(phi).operands);
        let written = self.body.operand_spans(self.function, phi).expect("the phi has been decoded");
        let mut lexer = module.lexer(written[written.len() - 1].value.end..self.body.operand_text(phi).end);
        while !lexer.is(Token::End) && !lexer.eat(b']') {
            lexer.advance();
        }
        let inputs =
            operands.iter().zip(&written).map(|(&it, text)| (Operand::Old(it), module.on_one_line(text.value.clone())));
        PhiText { ty: written[0].ty.clone(), inputs: inputs.collect(), end: lexer.previous_end }
    }

    fn input_name(&self, text: &PhiText, input: Operand) -> String {
        text.inputs.get(&input).cloned().unwrap_or_else(|| self.name(input))
    }

    /// The inputs of a phi of `block`. All edges that lead to one new block are one edge now.
    pub fn inputs(&self, phi: Operand, block: Block, name: impl Fn(Operand) -> String) -> String {
        let mut new_sources = FxHashSet::default();
        let entry = |(input, from): (Operand, Block)| match self.edge_names.get(&(from, block)) {
            Some(source) => {
                let input = self.starts.get(&phi).cloned().unwrap_or_else(|| name(input));
                new_sources.insert(source).then(|| format!("[ {input}, {source} ]"))
            }
            None => Some(format!("[ {}, {} ]", name(input), self.label(from))),
        };
        self.plan.inputs(phi).filter_map(entry).collect::<Vec<_>>().join(", ")
    }

    /// Writes the inputs of a phi anew, if they change.
    pub fn phi(&mut self, block: Block, phi: Value) {
        let definition = self.function.definition(phi);
        let (Op::Phi(sources), true) = (definition.op, self.plan.touches(phi)) else { return };
        let mut old: Vec<_> =
            definition.operands.iter().map(|&it| Operand::Old(it)).zip(sources.iter().copied()).collect();
        let mut new: Vec<_> = self.plan.inputs(Operand::Old(phi)).collect();
        [&mut old, &mut new].into_iter().for_each(|inputs| inputs.sort_by_key(|input| input.1));
        if old != new || sources.iter().any(|&from| self.edge_names.contains_key(&(from, block))) {
            let text = self.phi_text(phi);
            let inputs = self.inputs(Operand::Old(phi), block, |input| self.input_name(&text, input));
            self.splice(text.ty.end..text.end, format!(" {inputs}"));
        }
    }

    /// Puts a block before the header, and sends every entry of the loop there.
    pub fn preheader(&mut self, id: Loop) {
        let (header, name) = (self.flow.header(id), self.fresh("preheader"));
        let mut block = format!("\n{}:\n", &name[1..]);
        for phi in self.function.phis(header).filter(|&phi| self.plan.keeps(Operand::Old(phi))) {
            let starts: Vec<_> =
                self.plan.inputs(Operand::Old(phi)).filter(|it| !self.flow.contains(id, it.1)).collect();
            if starts.iter().any(|start| start.0 != starts[0].0) {
                let (text, start) = (self.phi_text(phi), self.fresh("start"));
                let entry = |&(input, from): &_| format!("[ {}, {} ]", self.input_name(&text, input), self.label(from));
                let inputs = starts.iter().map(entry).collect::<Vec<_>>().join(", ");
                block += &format!("  {start} = phi {} {inputs}\n", self.body.module.on_one_line(text.ty.clone()));
                self.starts.insert(Operand::Old(phi), start);
            }
        }
        let at = self.line_start(self.body.label_span(header).start);
        self.splice(at..at, format!("{block}  br label {}\n\n", self.label(header)));
        self.edge_names.extend(self.flow.entries(id).iter().map(|&entry| ((entry, header), name.clone())));
    }
}
