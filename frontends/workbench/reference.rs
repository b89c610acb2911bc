//! The reference of operators, builtins, relations and reasons, in Markdown, made from their declarations.

use indexmap::IndexMap;

use crate::engine::builtins::{self, Basis, Builtin, KEYWORDS, Usage};
use crate::engine::int::Sign::Unsigned;
use crate::engine::operator::Operator;
use crate::engine::rules::operators::{SPELLINGS, Spelling};
use crate::engine::rules::{Merge, RuleSet, Type};

const INTRODUCTION: &str = "# Rule reference

`backedge rules reference` prints this page from the declarations in the program and in the rule files.
[The rule language](rule-language.md) explains how its entries are used. A column is written `?name:type`, or `?type`
where the two are the same. In a premise, the rule gives the columns before the arrow, and finds those after it.
";

/// The reference for `rules`.
pub fn reference(rules: &RuleSet) -> String {
    let mut page = String::from(INTRODUCTION);
    page += &table("## Operators", ["Form", "Value"], operators());
    let words = |ty| KEYWORDS.iter().filter(move |word| word.1 == ty).map(|word| format!("`{}`", word.0));
    let keywords = [Type::Sign, Type::Flag].map(|ty| [ty.to_string(), words(ty).collect::<Vec<_>>().join(", ")]);
    page += &table("## Keywords", ["Type", "Words"], keywords);
    page += "\n## Builtins\n\nA function stands inside an expression, and has its result after the brackets. A builtin marked \
             *exact* fails only where\nit is false, so it may be negated. One marked *rewrites* may be used in a rewrite.\n";
    for (subject, members) in builtins::BY_SUBJECT {
        page += &table(&format!("### {subject}"), ["Form", "Meaning", "Marks"], members.iter().map(builtin));
    }

    page += "\n## Relations\n";
    let mut by_file = IndexMap::<&str, Vec<_>>::new();
    for (_, relation) in rules.relations() {
        let columns: Vec<_> = relation.columns.iter().map(|(name, ty)| (name.as_str(), *ty)).collect();
        let (given, found) = columns.split_at(relation.given);
        let marks = [
            (relation.merge != Merge::All && !found.is_empty()).then(|| format!("{:?}", relation.merge).to_lowercase()),
            relation.exact.then(|| "exact".into()),
            relation.may_assume.then(|| "may assume".into()),
        ];
        let marks = marks.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let row = [premise(&relation.name, given, found), relation.doc.clone(), marks];
        by_file.entry(&relation.place.file.name).or_default().push(row);
    }
    for (file, rows) in by_file {
        page += &table(&format!("### {file}"), ["Form", "Meaning", "Marks"], rows);
    }
    let reasons = rules.reasons().iter().map(|reason| [format!("`{}`", reason.name), reason.text.to_string()]);
    page + &table("## Reasons", ["Name", "Text"], reasons)
}

fn table<const N: usize>(title: &str, header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|");
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.each_ref().map(cell).join(" | "))).collect();
    format!("\n{title}\n\n| {} |\n|{}\n{rows}", header.join(" | "), "---|".repeat(N))
}

fn columns(columns: &[(&str, Type)]) -> String {
    let column = |&(name, ty): &(&str, Type)| match ty.to_string() {
        ty if ty == name => format!(" ?{ty}"),
        ty => format!(" ?{name}:{ty}"),
    };
    columns.iter().map(column).collect()
}

fn premise(name: &str, given: &[(&str, Type)], found: &[(&str, Type)]) -> String {
    format!("`({name}{}{}{})`", columns(given), if found.is_empty() { "" } else { " →" }, columns(found))
}

fn builtin(builtin: &Builtin) -> [String; 3] {
    let form = match builtin.usage {
        Usage::Relation => premise(builtin.name, builtin.given, builtin.finds),
        Usage::Function => format!("{}: {}", premise(builtin.name, builtin.given, &[]), builtin.finds[0].1),
    };
    let marks = match builtin.basis {
        Basis::Exact => "exact, rewrites",
        Basis::Terms => "rewrites",
        Basis::Analysis => "",
    };
    [form, builtin.doc.into(), marks.into()]
}

/// One row for each meaning, with all its spellings.
fn operators() -> impl Iterator<Item = [String; 2]> {
    let mut rows = IndexMap::<String, Vec<String>>::new();
    for &(name, spelling) in SPELLINGS {
        let (least, most) = spelling.arity();
        let sign = if let Spelling::Signed(_) = spelling { " ?sign" } else { "" };
        let rest = if spelling.is_cast() {
            " ?width"
        } else if most > least {
            " ..."
        } else {
            ""
        };
        let text = meaning(spelling.operator(Unsigned));
        let text = if let Spelling::Reversed(_) = spelling { text.replace("less", "greater") } else { text.into() };
        rows.entry(text)
            .or_default()
            .push(format!("`({name}{sign}{}{rest})`", [" ?a", " ?b", " ?c"][..least].concat()));
    }
    rows.into_iter().map(|(meaning, forms)| [forms.join(", "), meaning])
}

fn meaning(operator: Operator) -> &'static str {
    use Operator::*;
    match operator {
        Add => "The sum. `(- ?a ?b ...)` is the difference, and `(- ?a)` the negative.",
        Mul => "The product.",
        Div(_) => "The quotient, rounded towards 0. By 0 it is all ones, or 1 for a negative dividend.",
        Rem(_) => "The remainder, with the sign of `?a`. By 0 it is `?a`.",
        Min(_) => "The least operand.",
        Max(_) => "The greatest operand.",
        MinSeq => "The unsigned minimum, which ignores poison after an operand that is 0.",
        And | Or | Xor => "Bit by bit.",
        Shl | Shr(_) => "`?a` shifted by `?b`. An oversized shift moves every bit out.",
        Extend(_) => "`?a` in at least as many bits.",
        Trunc => "The low bits of `?a`.",
        Eq | Ne => "Whether the two are equal, or differ.",
        Less(_) => "Whether `?a` is less than `?b`.",
        AtMost(_) => "Whether `?a` is less than `?b` or equal to it.",
        Select => "`?b` if the condition `?a` holds, and `?c` if not.",
        Ctlz | Cttz | Ctpop => "The number of leading zeros, trailing zeros or set bits.",
        Log => "The floor of the logarithm of `?b` to the base `?a`; 0 if either is below 2.",
        Pow => "`?a` to the power `?b`.",
    }
}
