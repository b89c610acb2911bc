//! Explanations as trees, and their text.

use std::fmt;

/// What can be said of one loop.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Explanation {
    /// The function, the loop and its place.
    pub title: String,
    /// One tree for each answer.
    pub steps: Vec<Step>,
}

/// One line of an explanation, with those that back it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Step {
    /// What sort of line it is.
    pub kind: StepKind,
    /// The rules that made it. All but the last only handed the result on.
    pub rules: Vec<String>,
    /// What it says.
    pub text: String,
    /// What it rests on.
    pub children: Vec<Step>,
}

/// The sorts of [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    /// A count, or the lack of one.
    Answer,
    /// A fact that a rule derived.
    Fact,
    /// A rewrite of a term.
    Rewrite,
    /// Something that the prover or an analysis of the function showed.
    Premise,
    /// A line of the IR.
    Instruction,
    /// A rule that did not apply.
    Failure,
}

impl Step {
    pub(super) fn new(kind: StepKind, text: String) -> Step {
        Step { kind, rules: Vec::new(), text, children: Vec::new() }
    }

    pub(super) fn by(mut self, rule: &str) -> Step {
        self.rules.insert(0, rule.into());
        self
    }

    pub(super) fn with(mut self, children: impl IntoIterator<Item = Step>) -> Step {
        self.children.extend(children);
        self
    }

    fn write(&self, out: &mut fmt::Formatter, margin: &str) -> fmt::Result {
        if !self.rules.is_empty() {
            write!(out, "[{}] ", self.rules.join(" < "))?;
        }
        writeln!(out, "{}", self.text)?;
        self.children.iter().enumerate().try_for_each(|(index, child)| {
            let (branch, below) =
                if index + 1 == self.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            write!(out, "{margin}{branch}")?;
            child.write(out, &format!("{margin}{below}"))
        })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.title)?;
        self.steps.iter().try_for_each(|step| step.write(out, ""))
    }
}
