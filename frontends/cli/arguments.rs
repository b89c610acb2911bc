//! The arguments that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use backedge::batch::Batch;
use backedge::diagnostic::Diagnostic;
use backedge::engine::rules::{RuleFile, RuleSet};
use backedge::input::{Input, rule_files};
use clap::Args;

// Which rules to run. A doc comment here would replace the description of each command.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Rules")]
pub struct RuleArguments {
    /// Add a RON file or a folder of them; a rule replaces a shipped one of its name
    #[arg(long, value_name = "PATH")]
    pub rules: Vec<PathBuf>,
    /// Leave out the shipped rules
    #[arg(long)]
    pub no_default_rules: bool,
    /// Turn one rule off
    #[arg(long, value_name = "NAME")]
    pub without: Vec<String>,
}

impl RuleArguments {
    pub fn load(&self) -> Result<RuleSet, Vec<Diagnostic>> {
        self.load_with(Vec::new())
    }

    /// The same, where `more` counts among the shipped rules.
    pub fn load_with(&self, more: Vec<RuleFile>) -> Result<RuleSet, Vec<Diagnostic>> {
        let shipped = if self.no_default_rules { Vec::new() } else { [RuleFile::shipped(), more].concat() };
        let added = rule_files(&self.rules).map_err(|fault| vec![fault])?;
        RuleSet::load(&shipped, &added, &self.without).map_err(|errors| errors.into_iter().map(Into::into).collect())
    }
}

// Which functions to work on.
#[derive(Args, Clone, Debug)]
pub struct InputArguments {
    /// IR (.ll, .bc, - for stdin), C, C++ or Rust sources, compile_commands.json, Cargo.toml, or folders
    #[arg(index = 1, required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Flags for clang or rustc
    #[arg(index = 2, last = true, value_name = "FLAG")]
    pub flags: Vec<String>,
    /// Only this function, by its name in the IR or in the source
    #[arg(long = "function", value_name = "NAME")]
    pub functions: Vec<String>,
    /// The number of threads [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl InputArguments {
    pub fn inputs(&self) -> Result<Vec<Input>, Diagnostic> {
        let inputs = Input::find(&self.paths, &self.flags);
        if !self.flags.is_empty() && inputs.iter().all(Input::is_ir) {
            return Err(Diagnostic::error("the flags after `--` are for a compiler, and no input is a source file"));
        }
        Ok(inputs)
    }

    pub fn batch(&self) -> Batch {
        Batch { jobs: self.jobs, functions: self.functions.clone(), ..Batch::default() }
    }
}
