//! Applies a plan to the text of a function. Whatever the plan does not touch is copied byte for byte.
//!
//! New values and blocks have names. Removed ones leave gaps among the numbers, which LLVM reads since version 19.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::instruction::flag;
use super::lexer::Token;
use super::names::Name;
use super::spell::{self, Callee, flag_words, type_name};
use super::{Body, Local, Span};
use crate::engine::ir::{Block, Flow, Function, Kind, Type, Value};
use crate::engine::transform::{Operand, Operation, Place, Plan};

/// The new text of a function's body.
#[derive(Debug)]
pub struct Rewritten {
    /// What goes between its braces.
    pub text: Vec<u8>,
    /// The intrinsics that its new instructions call.
    pub callees: BTreeSet<Callee>,
}

pub(super) struct Writer<'w, 'a> {
    pub body: &'w Body<'a>,
    pub function: &'w Function<'a>,
    pub flow: &'w Flow,
    pub plan: &'w Plan,
    names: FxHashMap<usize, String>,
    /// The new block that an edge now leads to.
    pub edge_names: FxHashMap<(Block, Block), String>,
    /// The phi of a preheader that gives a header phi its start.
    pub starts: FxHashMap<Operand, String>,
    has_debug_calls: bool,
    /// The suffix of the next new name.
    serial: usize,
    pub splices: Vec<(Span, Vec<u8>)>,
    callees: BTreeSet<Callee>,
}

impl<'a> Body<'a> {
    /// The body after `plan`. If `keeps_labels`, a dead block is emptied, since a `blockaddress` may name it.
    pub fn rewritten(&self, function: &Function<'a>, flow: &Flow, plan: &Plan, keeps_labels: bool) -> Rewritten {
        let (names, edge_names, starts, splices, callees) = Default::default();
        let has_debug_calls = self.has_debug_calls();
        let mut writer = Writer {
            body: self,
            function,
            flow,
            plan,
            names,
            edge_names,
            starts,
            has_debug_calls,
            serial: 0,
            splices,
            callees,
        };
        function.blocks().for_each(|block| writer.name_new_things(block));
        plan.preheaders().iter().for_each(|&id| writer.preheader(id));
        function.blocks().for_each(|block| writer.block(block, keeps_labels));
        Rewritten {
            text: spliced(self.module.text, self.place().body.clone(), writer.splices),
            callees: writer.callees,
        }
    }
}

/// `text[span]`, with each of the splices, which do not overlap, in place of its span.
pub fn spliced<T: AsRef<[u8]>>(text: &[u8], span: Span, mut splices: Vec<(Span, T)>) -> Vec<u8> {
    splices.sort_by_key(|splice| (splice.0.start, splice.0.end));
    let length = splices.iter().fold(span.len(), |length, (old, new)| length + new.as_ref().len() - old.len());
    let (mut result, mut at) = (Vec::with_capacity(length), span.start);
    for (old, new) in splices {
        result.extend_from_slice(&text[at..old.start]);
        result.extend_from_slice(new.as_ref());
        at = old.end;
    }
    result.extend_from_slice(&text[at..span.end]);
    result
}

impl Writer<'_, '_> {
    pub fn fresh(&mut self, stem: &str) -> String {
        loop {
            self.serial += 1;
            let name = format!("%{stem}.{}", self.serial);
            if self.body.local(name.as_bytes()).is_none()
                && !self.body.module.types.contains_key(&Name::new(&name.as_bytes()[1..]))
            {
                return name;
            }
        }
    }

    fn header_place(&self, block: Block) -> Option<Place> {
        self.flow.loop_of(block).filter(|&id| self.flow.header(id) == block).map(Place::Header)
    }

    fn name_new_things(&mut self, block: Block) {
        let mut places = Vec::from_iter(self.header_place(block));
        places.extend(self.function.instructions(block).filter(|&it| self.plan.touches(it)).map(Place::Before));
        let may_have_edges = self.plan.touches(self.function.terminator(block));
        for &to in self.function.successors(block).iter().filter(|_| may_have_edges) {
            if !self.plan.added_at(Place::Edge(block, to)).is_empty() && !self.edge_names.contains_key(&(block, to)) {
                let name = self.fresh("edge");
                self.edge_names.insert((block, to), name);
                places.push(Place::Edge(block, to));
            }
        }
        for &index in places.into_iter().flat_map(|place| self.plan.added_at(place)) {
            let name = self.fresh(if self.plan.added(index).operation == Operation::Phi { "counter" } else { "iv" });
            self.names.insert(index, name);
        }
    }

    pub fn name(&self, operand: Operand) -> String {
        match self.plan.resolved(operand) {
            Operand::Old(value) => self.function.value_name(value).into(),
            Operand::New(index) => self.names[&index].clone(),
            Operand::Int(number) if number.width() == 1 => (!number.is_zero()).to_string(),
            Operand::Int(number) => number.signed().to_string(),
            Operand::Real(whole, _) => format!("{whole}.0"),
        }
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Old(value) => self.function.definition(value).ty,
            Operand::New(index) => self.plan.added(index).ty,
            Operand::Int(number) => Type::Int(number.width().into()),
            Operand::Real(_, ty) => ty,
        }
    }

    pub fn label(&self, block: Block) -> String {
        self.function.source.block_name(block).into()
    }

    fn target(&self, from: Block, to: Block) -> String {
        self.edge_names.get(&(from, to)).cloned().unwrap_or_else(|| self.label(to))
    }

    pub fn splice(&mut self, span: Span, text: impl Into<Vec<u8>>) {
        self.splices.push((span, text.into()));
    }

    fn block(&mut self, block: Block, keeps_labels: bool) {
        let (label, text) = (self.body.label_span(block), self.body.module.text);
        let start = self.line_start(label.start);
        let is_last = block.index() + 1 == self.function.blocks().len();
        let end = if is_last {
            self.body.place().body.end
        } else {
            self.line_start(self.body.label_span(Block(block.0 + 1)).start)
        };
        let definition = || format!("{}:\n", &self.label(block)[1..]);
        if !self.plan.keeps_block(block) {
            return self
                .splice(start..end, if keeps_labels { definition() + "  unreachable\n" } else { String::new() });
        }
        // A number that is only implied would change with what is removed before it.
        if label.is_empty() && block != Block(0) {
            let gap = if text[start - 1] == b'\n' { "" } else { "\n" };
            self.splice(start..start, format!("{gap}{}", definition()));
        }
        let mut at = if label.is_empty() { label.end } else { label.end + 1 };
        if block == Block(0) && label.is_empty() {
            at = self.body.place().body.start;
        }
        if let Some(place) = self.header_place(block).filter(|&place| !self.plan.added_at(place).is_empty()) {
            let first = self.body.module.lexer(at..end).start;
            let (start, phis) = (self.line_start(first), self.lines(place, ""));
            self.splice(start..start, phis);
        }
        for value in self.function.instructions(block) {
            let item = self.body.outline.items[value.index()];
            self.debug_records(at..item.start as usize);
            let is_unnamed = text[item.start as usize] != b'%' && item.number != u32::MAX;
            let may_describe = self.has_debug_calls && item.opcode.kind() == Kind::Call;
            if self.plan.touches(value) || !self.plan.keeps(Operand::Old(value)) || is_unnamed || may_describe {
                self.instruction(block, value, is_unnamed);
            }
            at = item.end as usize;
        }
        self.debug_records(at..end.max(at));
        if !self.plan.touches(self.function.terminator(block)) {
            return;
        }
        for to in self.function.successors(block).iter().copied().collect::<BTreeSet<_>>() {
            if !self.plan.added_at(Place::Edge(block, to)).is_empty() {
                let name = self.target(block, to);
                let (lines, gap) =
                    (self.lines(Place::Edge(block, to), ""), if text[end - 1] == b'\n' { "" } else { "\n" });
                self.splice(end..end, format!("{gap}{}:\n{lines}  br label {}\n\n", &name[1..], self.label(to)));
            }
        }
    }

    /// The start of the line, if only indentation lies between it and `at`.
    pub fn line_start(&self, at: usize) -> usize {
        let text = self.body.module.text;
        let start = text[..at].iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).unwrap_or(0);
        if text[start] == b'\n' { start + 1 } else { at }
    }

    /// The instructions that are added at `place`, each on a line.
    fn lines(&mut self, place: Place, location: &str) -> String {
        let mut lines = String::new();
        for &index in self.plan.added_at(place) {
            let added = self.plan.added(index);
            let text = if let Place::Header(id) = place {
                let inputs = self.inputs(Operand::New(index), self.flow.header(id), |input| self.name(input));
                format!("phi {} {inputs}", type_name(added.ty))
            } else {
                let operands: Vec<_> =
                    added.operands.iter().map(|&it| (type_name(self.type_of(it)), self.name(it))).collect();
                let (text, callee) = spell::instruction(added, &operands);
                self.callees.extend(callee);
                text
            };
            lines += &format!("  {} = {text}{location}\n", self.names[&index]);
        }
        lines
    }

    /// `, !kind !7`, if the instruction has such an attachment.
    fn attached(&self, value: Value, kind: &str) -> String {
        match self.body.attachment(value, kind) {
            Ok(Some(_)) => {
                let mut lexer = self.body.operand_lexer(value);
                while !lexer.is(Token::End) && lexer.take() != kind.as_bytes() {}
                let is_numbered = lexer.text().get(1).is_some_and(u8::is_ascii_digit);
                if is_numbered { format!(", {kind} {}", String::from_utf8_lossy(lexer.text())) } else { String::new() }
            }
            _ => String::new(),
        }
    }

    fn instruction(&mut self, block: Block, value: Value, is_unnamed: bool) {
        let span = self.body.span(value).expect("an instruction has text");
        let (text, start) = (self.body.module.text, self.line_start(span.start));
        if !self.plan.added_at(Place::Before(value)).is_empty() {
            let lines = self.lines(Place::Before(value), &self.attached(value, "!dbg"));
            self.splice(start..start, lines);
        }
        if !self.plan.keeps(Operand::Old(value)) {
            let blanks = text[span.end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
            let fills_line = text[start - 1] == b'\n' && text[span.end + blanks] == b'\n';
            return self.splice(if fills_line { start..span.end + blanks + 1 } else { span }, "");
        }
        if let Some(to) = self.plan.jump(block).filter(|_| value == self.function.terminator(block)) {
            // The metadata of a loop must not pass to another.
            let is_backedge = self.flow.loop_of(block).is_some_and(|id| self.flow.header(id) == to);
            let of_loop = if is_backedge { self.attached(value, "!llvm.loop") } else { String::new() };
            let jump = format!("br label {}{}{of_loop}", self.target(block, to), self.attached(value, "!dbg"));
            return self.splice(span, jump);
        }
        if is_unnamed {
            self.splice(span.start..span.start, format!("{} = ", self.function.value_name(value)));
        }
        let operands = self.body.operand_text(value);
        if let Some(flags) = self.plan.flags(value) {
            let mut lexer = self.body.operand_lexer(value);
            while flag(lexer.word()).is_some() {
                lexer.advance();
            }
            self.splice(operands.start..lexer.previous_end.max(operands.start), flag_words(flags));
        }
        if self.function.kind(value) == Kind::Phi {
            return self.phi(block, value);
        }
        for mention in self.body.mentions(operands) {
            match mention.local {
                Local::Value(used) if mention.is_debug => self.debug_mention(used, mention.span),
                Local::Value(used) if self.plan.operand(value, used) != Operand::Old(used) => {
                    self.splice(mention.span, self.name(self.plan.operand(value, used)));
                }
                Local::Block(to) if self.edge_names.contains_key(&(block, to)) => {
                    self.splice(mention.span, self.target(block, to));
                }
                _ => {}
            }
        }
    }
}
