//! `backedge rules export`.

use std::io::{self, Write};
use std::path::PathBuf;

use backedge::diagnostic::Diagnostic;
use backedge::engine::rules::RuleFile;
use backedge::input::cannot_read;
use clap::Args;

use crate::output::OutputFile;
use crate::{Failure, Outcome};

#[derive(Args)]
pub struct RulesExport {
    /// The folder, which is made if it is not there
    #[arg(value_name = "FOLDER")]
    folder: PathBuf,
    /// Replace files that differ from the shipped ones
    #[arg(long)]
    force: bool,
}

impl RulesExport {
    pub fn run(self) -> Result<Outcome, Failure> {
        let folder = self.folder.display();
        std::fs::create_dir_all(&self.folder)
            .map_err(|error| Diagnostic::error(format!("cannot make {folder}: {error}")))?;
        let (files, mut pending, mut edited) = (RuleFile::shipped(), Vec::new(), Vec::new());
        for file in &files {
            let path = self.folder.join(&file.name);
            match std::fs::read(&path) {
                Ok(found) if found == file.text.as_bytes() => continue,
                Ok(_) => edited.push(path.display().to_string()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(cannot_read(&path, error).into()),
            }
            pending.push((OutputFile::create(&path, &[])?, file));
        }
        if !edited.is_empty() && !self.force {
            let message = format!("nothing was written, since edits would be lost in {}", edited.join(", "));
            return Err(Diagnostic::error(message).help("choose another folder, or add `--force`").into());
        }
        pending.into_iter().try_for_each(|(output, file)| output.finish(file.text.as_bytes()))?;
        writeln!(
            io::stdout(),
            "{folder} has the {} rule files. Use them with `--no-default-rules --rules {folder}`.",
            files.len()
        )?;
        Ok(Outcome::Done)
    }
}
