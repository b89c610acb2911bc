//! `backedge opt`: transforms the loops of one module.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use backedge::diagnostic::Diagnostic;
use backedge::engine::transform::{self, Pass};
use backedge::input::Input;
use backedge::optimize::{Settings, optimize};
use clap::{Args, ValueEnum};

use crate::arguments::RuleArguments;
use crate::output::OutputFile;
use crate::{Failure, Outcome};

#[derive(Args)]
pub struct Opt {
    /// IR (.ll, .bc, - for stdin), or a C, C++ or Rust source
    file: PathBuf,
    /// The passes to run, in order
    #[arg(long, value_delimiter = ',', required = true, value_name = "PASS")]
    passes: Vec<PassName>,
    /// Where to write the module, as text [default: stdout]
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Choose the costs of `lsr` by this triple [default: that of the module]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Say on stderr what was done to each loop, and why something was not
    #[arg(long)]
    remarks: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    rules: RuleArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum PassName {
    /// Simplify induction variables
    Indvars,
    /// Reduce their strength for the target
    Lsr,
}

impl Opt {
    pub fn run(self) -> Result<Outcome, Failure> {
        let [input] = &Input::find(&[&self.file], &[])[..] else {
            return Err(Diagnostic::error(format!("{} is not one module", self.file.display())).into());
        };
        let output = self.output.filter(|path| path != Path::new("-"));
        // The module may be transformed in place.
        let output = output.map(|path| OutputFile::create(&path, &[])).transpose()?;
        let unit = input.load()?;
        let triple = self.target.or_else(|| unit.module().triple()).unwrap_or_default();
        let rules = self.rules.load_with(transform::rule_files(&triple))?;
        let pass = |name: &PassName| match name {
            PassName::Indvars => Pass::Indvars,
            PassName::Lsr => Pass::Lsr,
        };
        let settings = Settings { jobs: self.jobs, remarks: self.remarks };
        let optimized = optimize(&unit, &self.passes.iter().map(pass).collect::<Vec<_>>(), &rules, settings)?;
        if self.remarks {
            let lines: String = optimized.remarks.iter().map(|remark| format!("{remark}\n")).collect();
            // A closed stderr must not cost the user the module.
            _ = std::io::stderr().write_all(lines.as_bytes());
        }
        match output {
            Some(file) => file.finish(&optimized.text)?,
            None => std::io::stdout().write_all(&optimized.text)?,
        }
        Ok(Outcome::Done)
    }
}
