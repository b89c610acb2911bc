//! The e-graph in the language of Graphviz.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Explainer;
use crate::engine::formula::Shape;
use crate::engine::operator::Operator;
use crate::report::notation::spelling;

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl Explainer<'_, '_> {
    /// The e-graph of the function. A box holds the nodes that rewrites have merged, and edges lead to operands.
    pub fn dot(&mut self) -> String {
        self.phrases.about = None;
        let rules = self.phrases.analysis.rules();
        let rewritten_by: FxHashMap<_, _> =
            self.provenance.trace.rewrites.iter().map(|rewrite| (rewrite.from, &*rules[rewrite.rule].name)).collect();
        let mut out =
            format!("digraph {} {{\n  node [shape=box, style=rounded];\n", quoted(self.phrases.subject.function.name));
        let (terms, mut classes) = (self.phrases.analysis.all_nodes(), indexmap::IndexMap::<_, Vec<_>>::new());
        for (term, normal, operands) in terms {
            let formula = self.phrases.analysis.formula(term);
            let node = &self.phrases.analysis.formulas()[formula];
            // A sum holds its coefficients itself, so its operands alone would not show what it is.
            let mut label = match node.shape {
                Shape::Apply(operator) if !matches!(operator, Operator::Add | Operator::Mul) => {
                    spelling(operator).into()
                }
                _ => self.phrases.formula(formula),
            };
            _ = write!(label, " : i{}", node.width);
            label.extend(rewritten_by.get(&term).map(|rule| format!("\n[{rule}]")));
            let style = if term == normal { "" } else { ", style=\"rounded,dashed\"" };
            _ = writeln!(out, "  t{} [label={}{style}];", term.index(), quoted(&label));
            for (position, operand) in operands.iter().enumerate() {
                _ = writeln!(out, "  t{} -> t{} [label={position}];", term.index(), operand.index());
            }
            classes.entry(normal).or_default().push(format!("t{};", term.index()));
        }
        for (normal, members) in classes.iter().filter(|class| class.1.len() > 1) {
            _ = writeln!(out, "  subgraph cluster_{} {{ style=dotted; {} }}", normal.index(), members.join(" "));
        }
        out + "}\n"
    }
}
