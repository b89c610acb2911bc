//! The default report, for people.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use rustc_hash::FxHashSet;

use super::ordinary::Expression;
use super::reading::Reading;
use super::record::{IRREDUCIBLE, decimal};
use super::{Findings, Grade, Summary, grade};
use crate::batch::Subject;
use crate::engine::answer::{Condition, Detail, LoopAnswer, Predicated, ValueAnswer};
use crate::engine::formula::{Formula, Formulas, Shape};
use crate::engine::int::Sign::{self, Signed, Unsigned};
use crate::engine::ir::{Effects, Kind, Loop, Op};
use crate::engine::range::Range;
use crate::llvm::Variables;

/// Loops are not indented further than this.
const DEEPEST_INDENT: u32 = 12;

/// A longer count is not written twice.
const LONGEST_REPEATED: usize = 40;

/// A label and its text.
pub(super) type Row = (&'static str, String);

fn paint(text: impl std::fmt::Display, style: Style, colour: bool) -> String {
    if colour { format!("{style}{text}{style:#}") } else { text.to_string() }
}

fn grade_style(grade: Grade) -> Style {
    [AnsiColor::Red, AnsiColor::Yellow, AnsiColor::Green][grade as usize].on_default()
}

pub(super) fn write(findings: &Findings) -> String {
    let (Subject { unit, function, flow, body, .. }, colour) = (findings.subject, findings.options.colour);
    let variables = body.variables(function);
    let mut text = String::new();
    let mut section = |depth: u32, heading: String, grade: Grade, rows: Vec<Row>| {
        let indent = "  ".repeat(depth.min(DEEPEST_INDENT) as usize);
        _ = writeln!(text, "{indent}{heading}: {}", paint(grade.name(), grade_style(grade), colour));
        for (label, row) in rows {
            _ = writeln!(text, "{indent}  {} {row}", paint(format_args!("{label:11}"), Style::new().dimmed(), colour));
        }
    };
    for l in findings.loops().filter(|&l| findings.is_shown(l)) {
        let header = function.source.block_name(flow.header(l));
        let mut heading = format!("loop {} ({header}) at {}", findings.number(l), findings.location(l));
        if let Some(call) = findings.place(l).and_then(|place| place.inlined_at) {
            _ = write!(heading, ", inlined at {call}");
        }
        if let Some(parent) =
            flow.parent(l).filter(|&parent| !findings.is_shown(parent) || flow.depth(l) > DEEPEST_INDENT)
        {
            _ = write!(heading, ", in loop {}", findings.number(parent));
        }
        let depth = if findings.options.only.is_empty() { flow.depth(l) } else { 1 };
        section(depth, heading, findings.grade(l), rows(findings, &variables, l));
    }
    for &entry in flow.irreducible().iter().filter(|_| findings.shows(Grade::Open)) {
        let location = findings.block_location(entry).unwrap_or_else(|| findings.ir_location(entry));
        let heading = format!("irreducible cycle ({}) at {location}", function.source.block_name(entry));
        section(1, heading, Grade::Open, vec![("why", IRREDUCIBLE.1.into())]);
    }
    match text.is_empty() {
        true => text,
        false => {
            format!("{} in {}\n{text}\n", paint(findings.symbol.shown(), Style::new().bold(), colour), unit.name())
        }
    }
}

/// Where a loop leaves, which decides how its iterations follow from its backedges.
#[derive(Clone, Copy, PartialEq)]
enum Leaves {
    /// Only by a test before the body, so each iteration takes a backedge.
    AtTop,
    /// Only at the end of the body, so the last iteration takes none.
    AtBottom,
    /// Never at the end of the body.
    Midway,
    /// At the end of the body, or before.
    Anywhere,
}

fn leaves(subject: &Subject, l: Loop) -> Leaves {
    let Subject { function, flow, .. } = *subject;
    let header = flow.header(l);
    let is_empty = |block| function.instructions(block).all(|value| function.kind(value) == Kind::Control);
    let ends_round = |&&block: &&_| {
        let closes = |&next: &_| {
            next == header
                || (flow.contains(l, next)
                    && is_empty(next)
                    && function.successors(next) == [header]
                    && block != header)
        };
        function.successors(block).iter().any(closes)
    };
    let at_bottom = flow.exiting(l).iter().filter(ends_round).count();
    let only_tests = || {
        let mut needed = FxHashSet::from_iter([function.terminator(header)]);
        function.instructions(header).rev().all(|value| {
            let (definition, is_needed) = (function.definition(value), needed.contains(&value));
            needed.extend(definition.operands.iter().filter(|_| is_needed));
            match definition.op {
                Op::Load(_) => is_needed,
                Op::Call(call) => is_needed || call.effects == Effects::empty(),
                Op::Store(_) | Op::Opaque => false,
                _ => true,
            }
        })
    };
    match flow.exiting(l) {
        exiting if at_bottom == exiting.len() => Leaves::AtBottom,
        [only] if *only == header && flow.blocks(l)[1..].iter().all(|&block| is_empty(block)) && !only_tests() => {
            Leaves::AtBottom
        }
        [only] if *only == header && only_tests() => Leaves::AtTop,
        _ if at_bottom == 0 => Leaves::Midway,
        _ => Leaves::Anywhere,
    }
}

/// What there is to say of one loop.
pub(super) fn rows<'a>(findings: &Findings<'_, 'a>, variables: &Variables<'_, 'a>, l: Loop) -> Vec<Row> {
    let (answers, is_assumed) = findings.best(l);
    let (answer, formulas) = (&answers.loops[l.index()], &answers.formulas);
    let LoopAnswer { counts, minimum, total_rounds, .. } = answer;
    let count = counts.exact.or(counts.symbolic_max.filter(|_| findings.grade(l) > Grade::Open));
    let minimum = minimum
        .filter(|&least| counts.exact.is_none() && formulas.constant(least).is_none_or(|least| !least.is_zero()));
    let predicated = answer
        .predicated_exact
        .as_ref()
        .or(answer.predicated_max.as_ref().filter(|_| findings.grade(l) == Grade::Open));
    let values: Vec<_> = findings
        .values(l)
        .filter(|value| findings.options.detail == Detail::Values && is_telling(findings, formulas, value))
        .collect();

    let mut roots: Vec<Formula> =
        [count, minimum, *total_rounds, predicated.map(|it| it.count)].into_iter().flatten().collect();
    let conditions = predicated.iter().flat_map(|predicated| &predicated.conditions);
    roots.extend(
        conditions.filter_map(|condition| if let Condition::Holds(formula) = condition { Some(formula) } else { None }),
    );
    let informative = values.iter().filter(|value| formulas[value.formula].shape != Shape::Value(value.value));
    roots.extend(informative.flat_map(|value| [Some(value.formula), value.exit]).flatten());
    let reading = Reading::new(findings, variables, l, &roots);

    let leaves = leaves(findings.subject, l);
    let extra = i128::from(matches!(leaves, Leaves::AtBottom | Leaves::Anywhere));
    let plus = |count: Expression, extra| Expression::sum(&[count, Expression::number(extra)]).text();
    let amount = |extra| {
        let max =
            counts.constant_max.map(|max| (plus(Expression::constant(max, Unsigned), extra), grade::is_useful(max)));
        let formula =
            count.map(|count| (plus(reading.number(count, Unsigned), extra), formulas.constant(count).is_some()));
        let limit = if counts.exact.is_some() { "" } else { "at most " };
        match (formula, max) {
            _ if answer.never_ends => "without end".into(),
            (Some((formula, false)), Some((max, true))) => format!("{limit}{formula}, and never over {max}"),
            (Some((formula, _)), _) => format!("{limit}{formula}"),
            (None, Some((max, true))) => format!("at most {max}"),
            (None, Some((max, false))) => format!("no useful bound; at most {max}"),
            (None, None) => "unknown".into(),
        }
    };
    let is_counted = findings.grade(l) > Grade::Open;
    let remark = match leaves {
        Leaves::Midway if is_counted => ", then a part of one that leaves",
        Leaves::Anywhere if is_counted => ", of which the last may leave early",
        _ => "",
    };
    let mut rows = vec![("iterations", amount(extra) + remark)];
    let is_repeat = extra == 0 && rows[0].1.len() > LONGEST_REPEATED + remark.len();
    rows.extend(is_counted.then(|| ("backedges", if is_repeat { "the same".into() } else { amount(0) })));
    if let Some(max) = counts.constant_max.filter(|_| answer.max_or_zero && counts.exact.is_none()) {
        rows.push(("", format!("either {} or 0", max.unsigned())));
    }
    rows.extend(
        minimum.map(|least| ("at least", format!("{} iterations", plus(reading.number(least, Unsigned), extra)))),
    );
    if answer.trip_multiple > 1 && extra == 1 && counts.exact.is_none_or(|exact| formulas.constant(exact).is_none()) {
        rows.push(("multiple of", answer.trip_multiple.to_string()));
    }
    if let Some(total) = total_rounds {
        let what = if leaves == Leaves::AtTop { "tests" } else { "iterations begun" };
        rows.push(("in all", format!("{} {what} in one run of the nest", reading.number(*total, Unsigned).text())));
    }
    rows.extend(answer.reason.as_ref().map(|reason| ("why", reason.text.to_string())));
    if let Some(Predicated { count, conditions }) = predicated {
        let conditions = conditions.iter().map(|condition| match *condition {
            Condition::Holds(formula) => reading.number(formula, Unsigned).text(),
            Condition::Unchanged(value, within) if within == l => {
                format!("{} does not change in the loop", reading.name(value))
            }
            Condition::Unchanged(value, within) => {
                format!("{} does not change in loop {}", reading.name(value), findings.number(within))
            }
        });
        let limit = if answer.predicated_exact.is_some() { "" } else { "at most " };
        rows.push(("if", conditions.collect::<Vec<_>>().join(", and ")));
        rows.push(("then", format!("{limit}{} iterations{remark}", plus(reading.number(*count, Unsigned), extra))));
    }
    if is_assumed {
        let facts: Vec<_> = findings.assumptions.iter().map(|assumed| assumed.text.as_str()).collect();
        rows.push(("assuming", facts.join(", and ")));
    }
    let labelled = |label, position| if position == 0 { label } else { "" };
    let values = values.iter().map(|value| value_row(findings, variables, formulas, &reading, value));
    rows.extend(values.enumerate().map(|(position, row)| (labelled("values", position), row)));
    rows.extend(reading.legend().enumerate().map(|(position, row)| (labelled("where", position), row)));
    rows
}

fn is_full(range: &Range) -> bool {
    *range == Range::full(range.lowest(Unsigned).width())
}

/// Whether more is known of a value than that it is itself, and it is not just a condition or a copy.
fn is_telling(findings: &Findings, formulas: &Formulas, answer: &ValueAnswer) -> bool {
    let function = findings.subject.function;
    let definition = function.definition(answer.value);
    let is_repeat =
        matches!(definition.op, Op::Copy) && function.loads_of(definition.operands[0]).first() != Some(&answer.value);
    let node = &formulas[answer.formula];
    !is_repeat && node.width > 1 && (node.shape != Shape::Value(answer.value) || !is_full(&answer.range))
}

fn value_row(
    findings: &Findings,
    variables: &Variables,
    formulas: &Formulas,
    reading: &Reading,
    answer: &ValueAnswer,
) -> String {
    let ValueAnswer { value, formula, range, no_wrap, .. } = *answer;
    let (source, in_ir) = (variables.name(value), findings.subject.function.value_name(value));
    let size = |sign| {
        range.highest(sign).unsigned().wrapping_sub(range.lowest(sign).unsigned())
            & crate::engine::int::mask(formulas[formula].width)
    };
    let sign: Sign = source.as_ref().and_then(|source| source.sign).unwrap_or(if size(Signed) < size(Unsigned) {
        Signed
    } else {
        Unsigned
    });
    let mut row = source.map_or(in_ir.to_string(), |source| format!("{} ({in_ir})", source.text));
    let is_itself = formulas[formula].shape == Shape::Value(value);
    if !is_itself {
        // A recurrence that does not wrap is the plain sum of its parts, if those read the same way.
        let is_plain = |&operand: &Formula| reading.unwrapped(operand).is_within(sign, formulas[formula].width, None);
        let never_wraps = (if sign == Signed { no_wrap.signed } else { no_wrap.unsigned })
            && formulas[formula].operands.iter().all(is_plain);
        _ = write!(
            row,
            " = {}",
            if never_wraps { reading.unwrapped(formula).text() } else { reading.number(formula, sign).text() }
        );
    }
    _ = match [range.lowest(sign), range.highest(sign)].map(|end| decimal(end, sign)) {
        _ if range.is_empty() => write!(row, ", never computed"),
        _ if is_full(&range) => Ok(()),
        [low, high] => write!(row, ", from {low} to {high}"),
    };
    if let Some(exit) = answer.exit.filter(|&exit| exit != formula && !is_itself) {
        _ = write!(row, ", last {}", reading.number(exit, sign).text());
    }
    row
}

/// `count` things, with the noun in the right number.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn summary(summary: &Summary, colour: bool) -> String {
    if summary.loops() + summary.irreducible == 0 {
        return if summary.errors == 0 { "No loops.\n".into() } else { String::new() };
    }
    let grades = [(summary.exact, Grade::Exact), (summary.bounded, Grade::Bounded), (summary.open, Grade::Open)];
    let grades = grades.map(|(count, grade)| format!("{count} {}", paint(grade.name(), grade_style(grade), colour)));
    let mut text = format!(
        "{} in {}: {}",
        counted(summary.loops(), "loop"),
        counted(summary.functions, "function"),
        grades.join(", ")
    );
    if summary.irreducible > 0 {
        _ = write!(text, "; {}", counted(summary.irreducible, "irreducible cycle"));
    }
    text.push_str(".\n");
    let mut reasons: Vec<_> = summary.reasons.iter().collect();
    reasons.sort_by_key(|&(_, &loops)| std::cmp::Reverse(loops));
    if let Some(digits) = reasons.first().map(|most| most.1.to_string().len()) {
        text.push_str("Why counts are unknown:\n");
        reasons.iter().for_each(|(reason, loops)| _ = writeln!(text, "  {loops:digits$}  {}", reason.text));
    }
    text
}
