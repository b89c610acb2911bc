//! `--format llvm`: the text of `opt -passes='print<scalar-evolution>'`.

use std::fmt::Write;

use super::notation::Notation;
use super::numbering::with_llvm_numbers;
use super::{Findings, formulas_of};
use crate::batch::Subject;
use crate::engine::answer::{Answers, Condition, Counts, Disposition, LoopAnswer, NoWrap, Predicated, ValueAnswer};
use crate::engine::formula::Formula;
use crate::engine::int::{Int, Sign};
use crate::engine::ir::{Block, Loop, Predicate};
use crate::engine::range::Range;
use crate::engine::{Assumption, Side};
use crate::llvm::Opcode;

/// The section of one function.
pub(super) fn write(findings: &Findings) -> String {
    let Findings { subject, plain, .. } = findings;
    let name = subject.function.name;
    let mut section = Section::new(subject, plain);
    plain.values.iter().for_each(|answer| section.value(answer));
    _ = writeln!(section.text, "Determining loop execution counts for: {name}");
    for l in inner_loops_first(subject).into_iter().filter(|&l| findings.is_shown(l)) {
        section.counts(&plain.loops[l.index()]);
        if let Some(assumed) = findings.resting_on_assumptions(l) {
            section.assumed(findings, assumed, l);
        }
    }
    for &entry in subject.flow.irreducible() {
        _ = writeln!(
            section.text,
            "; An irreducible cycle, which is not a loop, is entered at {}",
            section.block(entry)
        );
    }
    let mut text =
        format!("Printing analysis 'Scalar Evolution Analysis' for function '{}':\n", name[1..].trim_matches('"'));
    _ = writeln!(text, "Classifying expressions for: {name}");
    for (definition, number) in section.notation.definitions.iter().zip(1..) {
        _ = writeln!(text, "  ${number} = {definition}");
    }
    with_llvm_numbers(subject.body, text + &section.text)
}

/// LLVM's order: the last nest first, and in a nest each loop after those inside it.
fn inner_loops_first(subject: &Subject) -> Vec<Loop> {
    let flow = subject.flow;
    let mut order = Vec::new();
    for outermost in flow.loops().filter(|&l| flow.parent(l).is_none()) {
        let mut pending = vec![outermost];
        while let Some(l) = pending.pop() {
            order.push(l);
            pending.extend(flow.children(l));
        }
    }
    order.reverse();
    order
}

/// A range as a half-open interval that may wrap, with its ends read as signed.
fn interval(range: &Range, sign: Sign) -> String {
    let (low, high) = (range.lowest(sign), range.highest(sign));
    match Int::new(high.unsigned().wrapping_add(1), high.width()) {
        _ if range.is_empty() => "empty-set".into(),
        end if end == low => "full-set".into(),
        end => format!("[{},{})", low.signed(), end.signed()),
    }
}

fn constant(value: Int) -> String {
    if value.width() == 1 {
        format!("i1 {}", !value.is_zero())
    } else {
        format!("i{} {}", value.width(), value.signed())
    }
}

struct Section<'s, 'a> {
    subject: &'s Subject<'s, 'a>,
    notation: Notation<'s, 'a>,
    text: String,
}

impl<'s, 'a> Section<'s, 'a> {
    fn new(subject: &'s Subject<'s, 'a>, answers: &'s Answers) -> Self {
        let values = answers.values.iter().flat_map(|answer| [Some(answer.formula), answer.exit]).flatten();
        let roots = values.chain(answers.loops.iter().flat_map(formulas_of));
        Section {
            subject,
            notation: Notation::new(subject.function, subject.flow, &answers.formulas, roots),
            text: String::new(),
        }
    }

    fn block(&self, block: Block) -> String {
        self.subject.function.source.block_name(block).into_owned()
    }

    /// Looks at formulas from the entry to a loop.
    fn enter(&mut self, l: Loop) {
        let first = self.subject.function.instructions(self.subject.flow.header(l)).next();
        first.inspect(|&first| self.notation.look_from(first));
    }

    fn value(&mut self, answer: &ValueAnswer) {
        let (Subject { function, body, .. }, value) = (self.subject, answer.value);
        let Some(span) = body.span(value).filter(|_| !matches!(body.opcode(value), Opcode::ICmp | Opcode::FCmp)) else {
            return;
        };
        let (name, ty, written) =
            (function.value_name(value), function.definition(value).ty, body.module().on_one_line(span));
        let instruction =
            if written.starts_with('%') { written.split_once(" = ").or(written.split_once('=')) } else { None };
        self.notation.look_from(value);
        let formula = match self.notation.can_write(answer.formula) {
            true => self.notation.value(answer.formula, ty, answer.no_wrap),
            false => name.to_string(),
        };
        let [unsigned, signed] = Sign::BOTH.map(|sign| interval(&answer.range, sign));
        let instruction = instruction.map_or(&*written, |parts| parts.1.trim_start());
        _ = write!(self.text, "  {name} = {instruction}\n  -->  {formula} U: {unsigned} S: {signed}");
        if !answer.dispositions.is_empty() {
            let exit = answer.exit.filter(|&exit| self.notation.can_write(exit));
            let exit = exit.map_or("<<Unknown>>".into(), |exit| self.notation.value(exit, ty, NoWrap::default()));
            _ = write!(self.text, "\t\tExits: {exit}\t\tLoopDispositions: {{");
            for (position, &(l, disposition)) in answer.dispositions.iter().enumerate() {
                let word = match disposition {
                    Disposition::Invariant => "Invariant",
                    Disposition::Computable => "Computable",
                    Disposition::Variant => "Variant",
                };
                _ = write!(
                    self.text,
                    "{} {}: {word}",
                    if position == 0 { "" } else { "," },
                    self.notation.loop_name(l)
                );
            }
            self.text.push_str(" }");
        }
        self.text.push('\n');
    }

    fn count(&mut self, formula: Option<Formula>) -> Option<String> {
        formula.filter(|&formula| self.notation.can_write(formula)).map(|formula| self.notation.count(formula))
    }

    fn counts(&mut self, answer: &LoopAnswer) {
        let LoopAnswer { id, counts, .. } = answer;
        let prefix = format!("Loop {}: ", self.notation.loop_name(*id));
        let several = if self.subject.flow.exiting(*id).len() == 1 { "" } else { "<multiple exits> " };
        let or_zero = if answer.max_or_zero { ", actual taken count either this or zero." } else { "" };
        self.enter(*id);

        _ = match self.count(counts.exact) {
            Some(exact) => writeln!(self.text, "{prefix}{several}backedge-taken count is {exact}"),
            None => writeln!(self.text, "{prefix}{several}Unpredictable backedge-taken count."),
        };
        self.exits(answer, "", |counts| counts.exact);
        let max = counts.constant_max.map(constant);
        let symbolic = self.count(counts.symbolic_max).or(max.clone());
        for (kind, count) in [("constant", &max), ("symbolic", &symbolic)] {
            let or_zero = if *count == max { or_zero } else { "" };
            _ = match count {
                Some(count) => writeln!(self.text, "{prefix}{kind} max backedge-taken count is {count}{or_zero}"),
                None => writeln!(self.text, "{prefix}Unpredictable {kind} max backedge-taken count. "),
            };
        }
        self.exits(answer, "symbolic max ", |counts| counts.symbolic_max);
        for (kind, predicated) in [("", &answer.predicated_exact), ("symbolic max ", &answer.predicated_max)] {
            if let Some((count, conditions)) = predicated.as_ref().and_then(|predicated| self.predicated(predicated)) {
                self.write_predicated(&prefix, kind, &count, &conditions);
            }
        }
        if counts.exact.is_some() || answer.trip_multiple > 1 {
            _ = writeln!(self.text, "{prefix}Trip multiple is {}", answer.trip_multiple);
        }
    }

    fn exits(&mut self, answer: &LoopAnswer, kind: &str, pick: fn(&Counts) -> Option<Formula>) {
        for exit in answer.exits.iter().filter(|_| answer.exits.len() > 1) {
            let count = self.count(pick(&exit.counts)).unwrap_or("***COULDNOTCOMPUTE***".into());
            // LLVM writes the bare name, which a numbered block lacks. A colon would end the name early.
            let name = self.block(exit.block);
            let has_bare_name = !name[1..].starts_with(|first: char| first == '"' || first.is_ascii_digit());
            if !name.contains(": ") {
                _ = writeln!(self.text, "  {kind}exit count for {}: {count}", &name[usize::from(has_bare_name)..]);
            }
        }
    }

    fn predicated(&mut self, predicated: &Predicated) -> Option<(String, Vec<String>)> {
        let can_write = |condition: &Condition| match *condition {
            Condition::Holds(formula) => self.notation.can_write(formula),
            Condition::Unchanged(value, _) => self.subject.function.variable_of(value).is_none(),
        };
        let count = self.count(predicated.conditions.iter().all(can_write).then_some(predicated.count))?;
        Some((count, predicated.conditions.iter().map(|&condition| self.notation.condition(condition)).collect()))
    }

    fn write_predicated(&mut self, prefix: &str, kind: &str, count: &str, conditions: &[String]) {
        _ = writeln!(self.text, "{prefix}Predicated {kind}backedge-taken count is {count}\n Predicates:");
        conditions.iter().for_each(|condition| _ = writeln!(self.text, "    {condition}"));
    }

    /// Counts that rest on the user's assumptions are predicated on them.
    fn assumed(&mut self, findings: &'s Findings, answers: &'s Answers, l: Loop) {
        let Counts { exact, constant_max, symbolic_max } = answers.loops[l.index()].counts;
        let roots = exact.into_iter().chain(symbolic_max);
        let notation = Notation::new(self.subject.function, self.subject.flow, &answers.formulas, roots);
        let own = std::mem::replace(&mut self.notation, notation);
        self.notation.definitions = own.definitions.iter().map(|_| String::new()).collect();
        self.enter(l);
        let counts = [
            ("", self.count(exact)),
            ("constant max ", constant_max.map(constant)),
            ("symbolic max ", self.count(symbolic_max)),
        ];
        let added = std::mem::replace(&mut self.notation, own).definitions;
        self.notation.definitions.extend(added.into_iter().skip(self.notation.definitions.len()));
        let conditions: Vec<_> =
            findings.assumptions.iter().map(|assumed| self.assumption(&assumed.assumption)).collect();
        let prefix = format!("Loop {}: ", self.notation.loop_name(l));
        for (kind, count) in counts {
            count.inspect(|count| self.write_predicated(&prefix, kind, count, &conditions));
        }
    }

    fn assumption(&self, assumption: &Assumption) -> String {
        use crate::engine::operator::Operator;
        let [left, right] = [&assumption.left, &assumption.right].map(|side| match side {
            Side::Argument(argument) => self.subject.function.value_name(*argument),
            Side::Number(number) => number.to_string().into(),
        });
        let (left, operator, right) = match assumption.predicate {
            Predicate::Eq => (left, Operator::Eq, right),
            Predicate::Ne => (left, Operator::Ne, right),
            Predicate::Less(sign) => (left, Operator::Less(sign), right),
            Predicate::AtMost(sign) => (left, Operator::AtMost(sign), right),
            Predicate::Greater(sign) => (right, Operator::Less(sign), left),
            Predicate::AtLeast(sign) => (right, Operator::AtMost(sign), left),
        };
        format!("Holds: ({left} {} {right})", super::notation::spelling(operator))
    }
}
