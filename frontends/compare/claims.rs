//! Reads LLVM's loop counts into the form of our own answers. A line that cannot be read claims nothing.

use rustc_hash::FxHashMap;

use crate::batch::Subject;
use crate::engine::answer::{Answers, LoopAnswer};
use crate::engine::formula::{Formula, FormulaNode, Formulas, Shape};
use crate::engine::int::Sign::{Signed, Unsigned};
use crate::engine::int::{Int, MAX_WIDTH, Width};
use crate::engine::ir::{Definition, Flags, Loop, Op, Type, Value};
use crate::engine::operator::Operator;
use crate::llvm::bytes::is_name_byte;
use crate::report::notation::spelling;

/// What LLVM says of the loops of one function.
pub(super) struct Claims {
    pub answers: Answers,
    /// For each loop, the text of a count that holds under conditions.
    pub predicated: Vec<Option<String>>,
}

impl Claims {
    pub fn read<'t>(subject: &Subject, section: &'t str) -> Self {
        let Subject { function, flow, .. } = *subject;
        let mut answers = Answers { loops: flow.loops().map(LoopAnswer::unknown).collect(), ..Answers::default() };
        let mut predicated = vec![None; answers.loops.len()];
        let headers = flow.loops().map(|l| (function.source.block_name(flow.header(l)).into_owned(), l)).collect();
        let reader = |rest| Reader { subject, headers: &headers, rest };
        let statement = |paragraph: &'t str| {
            let mut reader = reader(paragraph);
            let l = *headers.get(reader.name())?;
            Some((l, reader.rest.strip_prefix(": ")?.trim_start_matches("<multiple exits> ")))
        };
        // The constant max comes first, since its type is that of a count which shows none.
        let mut statements: Vec<_> = section.split("\nLoop ").skip(1).filter_map(statement).collect();
        // A predicated constant comes last, since it says least.
        statements
            .sort_by_key(|(_, text)| (!text.starts_with("constant max"), text.starts_with("Predicated constant")));
        for (l, paragraph) in statements {
            let (text, predicates) = paragraph.split_once('\n').unwrap_or((paragraph, ""));
            let answer = &mut answers.loops[l.index()];
            if let Some(multiple) = text.strip_prefix("Trip multiple is ") {
                answer.trip_multiple = multiple.trim().parse().unwrap_or(1).max(1);
            }
            let Some((kind, text)) = text.split_once("backedge-taken count is ") else { continue };
            let width = answer.counts.constant_max.map_or(64, Int::width);
            let mut formula = || Some(reader(text).tree()?.add_to(&mut answers.formulas, width));
            match kind {
                "" => answer.counts.exact = formula(),
                "symbolic max " => answer.counts.symbolic_max = formula(),
                "constant max " => {
                    answer.counts.constant_max = formula().and_then(|max| answers.formulas.constant(max));
                    answer.max_or_zero = text.contains("either this or zero");
                }
                _ => {
                    let limit = if kind == "Predicated " { "" } else { "at most " };
                    let predicates: String = predicates
                        .lines()
                        .filter_map(|line| Some(format!("; {}", line.strip_prefix("    ")?)))
                        .collect();
                    predicated[l.index()].get_or_insert(format!("{limit}{text}{predicates}"));
                }
            }
        }
        Claims { answers, predicated }
    }
}

/// A formula whose width may depend on what is around it.
struct Tree {
    root: Root,
    width: Option<Width>,
    operands: Vec<Tree>,
}

enum Root {
    Number(u128),
    Shape(Shape),
}

impl Tree {
    fn leaf(root: Root, width: Option<Width>) -> Tree {
        Tree { root, width, operands: Vec::new() }
    }

    fn of_one_width(shape: Shape, operands: Vec<Tree>) -> Option<Tree> {
        let width = operands.iter().find_map(|operand| operand.width);
        let is_uniform = operands.iter().all(|operand| operand.width.is_none() || operand.width == width);
        (is_uniform && operands.len() > 1).then_some(Tree { root: Root::Shape(shape), width, operands })
    }

    fn add_to(&self, formulas: &mut Formulas, outer: Width) -> Formula {
        let width = self.width.unwrap_or(outer);
        let shape = match self.root {
            Root::Number(bits) => Shape::Constant(Int::new(bits, width)),
            Root::Shape(shape) => shape,
        };
        let operands = self.operands.iter().map(|operand| operand.add_to(formulas, width)).collect();
        formulas.add(FormulaNode { shape, width, operands })
    }
}

struct Reader<'r, 'a, 't> {
    subject: &'r Subject<'r, 'a>,
    headers: &'r FxHashMap<String, Loop>,
    rest: &'t str,
}

impl<'t> Reader<'_, '_, 't> {
    fn eat(&mut self, word: &str) -> bool {
        self.rest.trim_start().strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    fn take(&mut self, length: usize) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length).unwrap_or(("", ""));
        taken
    }

    /// Reads a name with its sigil, or a number with its sign.
    fn name(&mut self) -> &'t str {
        self.take(match self.rest.as_bytes() {
            [_, b'"', quoted @ ..] => quoted.iter().take_while(|&&byte| byte != b'"').count() + 3,
            bytes => bytes.iter().skip(1).take_while(|&&byte| is_name_byte(byte)).count() + 1,
        })
    }

    /// Reads a type. A pointer has no width of its own here.
    fn ty(&mut self) -> Option<Option<Width>> {
        if self.eat("ptr") {
            if self.eat("addrspace(") {
                self.name();
                self.expect(")")?;
            }
            return Some(None);
        }
        self.expect("i")?;
        self.name().parse().ok().filter(|width| (1..=MAX_WIDTH).contains(width)).map(Some)
    }

    fn flags(&mut self) {
        while ["<nuw>", "<nsw>", "<nw>"].iter().any(|flag| self.eat(flag)) {}
    }

    fn value(&self, value: Value) -> Option<Tree> {
        Some(Tree::leaf(Root::Shape(Shape::Value(value)), Some(self.subject.function.definition(value).ty.width()?)))
    }

    fn tree(&mut self) -> Option<Tree> {
        self.rest = self.rest.trim_start();
        let number = |bits, width| Some(Tree::leaf(Root::Number(bits), width));
        match self.rest.as_bytes() {
            [b'(', ..] => self.bracketed(),
            [b'{', ..] => self.recurrence(),
            [b'%' | b'@', ..] => {
                let name = self.name();
                self.value(self.subject.body.value_named(name)?)
            }
            [b'i', b'0'..=b'9', ..] => {
                let (width, tree) = (self.ty()?, self.tree()?);
                (tree.width.is_none() || tree.width == width).then_some(Tree { width, ..tree })
            }
            _ if self.eat("inttoptr (") => self.cast(Unsigned),
            _ => match self.name() {
                "true" => number(1, Some(1)),
                "false" => number(0, Some(1)),
                "null" => number(0, None),
                "vscale" => Some(Tree::leaf(Root::Shape(Shape::VScale), None)),
                "undef" | "poison" => {
                    let undef = Definition {
                        ty: Type::Other,
                        op: Op::Undef,
                        flags: Flags::empty(),
                        operands: &[],
                        promises: None,
                    };
                    Some(Tree::leaf(Root::Shape(Shape::Value(self.subject.function.add_constant(undef))), None))
                }
                digits => number(digits.parse::<i128>().ok()? as u128, None),
            },
        }
    }

    fn recurrence(&mut self) -> Option<Tree> {
        let mut operands = Vec::new();
        while self.eat(if operands.is_empty() { "{" } else { ",+," }) {
            operands.push(self.tree()?);
        }
        self.expect("}")?;
        self.flags();
        self.expect("<")?;
        let l = *self.headers.get(self.name())?;
        self.expect(">")?;
        Tree::of_one_width(Shape::Recurrence(l), operands)
    }

    fn bracketed(&mut self) -> Option<Tree> {
        use Operator::*;
        self.expect("(")?;
        if self.eat("sext ") {
            return self.cast(Signed);
        }
        if ["zext ", "trunc ", "ptrtoint ", "ptrtoaddr "].iter().any(|word| self.eat(word)) {
            return self.cast(Unsigned);
        }
        let mut operands = vec![self.tree()?];
        let infix = [Add, Mul, Div(Unsigned), MinSeq, Min(Unsigned), Min(Signed), Max(Unsigned), Max(Signed)];
        let operator = infix.into_iter().find(|&operator| self.rest.trim_start().starts_with(spelling(operator)))?;
        while self.eat(spelling(operator)) {
            operands.push(self.tree()?);
        }
        self.expect(")")?;
        self.flags();
        Tree::of_one_width(Shape::Apply(operator), operands)
    }

    /// Reads `i32 X to i64)`.
    fn cast(&mut self, sign: crate::engine::int::Sign) -> Option<Tree> {
        let (from, operand) = (self.ty()?, self.tree()?);
        self.expect("to")?;
        let to = self.ty()?;
        self.expect(")")?;
        let from = operand.width.or(from).or(to)?;
        let operand = Tree { width: Some(from), ..operand };
        let operator = match to {
            Some(to) if to > from => Operator::Extend(sign),
            Some(to) if to < from => Operator::Trunc,
            _ => return Some(operand),
        };
        Some(Tree { root: Root::Shape(Shape::Apply(operator)), width: to, operands: vec![operand] })
    }
}
