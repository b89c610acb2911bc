//! The libraries and binaries of a Cargo package or workspace.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::compile::with_rustc_flags;
use super::{Input, Origin, Tool, cannot_read};
use crate::diagnostic::Diagnostic;

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    targets: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

/// One crate of a package.
#[derive(Clone, Debug)]
pub(super) struct Target {
    manifest: PathBuf,
    /// The arguments that make Cargo build it.
    selection: Vec<String>,
    /// Apart from the user's own builds, which other flags would make stale.
    build_folder: PathBuf,
    flags: Vec<String>,
}

/// The crates of the package of `manifest`, or of all members if it is only a workspace.
pub(super) fn targets(manifest: &Path, flags: &[String]) -> Result<Vec<Input>, Diagnostic> {
    let subject = manifest.to_string_lossy();
    let absolute = manifest.canonicalize().map_err(|error| cannot_read(manifest, error))?;
    let mut cargo = Tool::Cargo.command()?;
    cargo.args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"]).arg(&absolute);
    let Workspace { mut packages, target_directory } =
        serde_json::from_slice(&Tool::Cargo.output(&mut cargo, &subject)?)
            .map_err(|error| Tool::Cargo.failure(&subject, error, b""))?;
    if packages.iter().any(|package| package.manifest_path == absolute) {
        packages.retain(|package| package.manifest_path == absolute);
    }
    let mut inputs = Vec::new();
    for Package { manifest_path, targets } in packages {
        for Listed { name, kind, src_path, required_features } in targets {
            let selection = match kind.first().map(String::as_str) {
                Some("bin") => vec![format!("--bin={name}"), format!("--features={}", required_features.join(","))],
                Some(kind) if kind.ends_with("lib") => vec!["--lib".into()],
                _ => continue,
            };
            let build_folder = target_directory.join("backedge");
            let target = Target { manifest: manifest_path.clone(), selection, build_folder, flags: flags.to_vec() };
            let inside = absolute.parent().and_then(|root| src_path.strip_prefix(root).ok());
            let shown = inside.map_or(src_path.clone(), |inside| manifest.with_file_name(inside));
            inputs.push(Input::at(&shown, Origin::Target(Box::new(target))));
        }
    }
    if inputs.is_empty() { Err(Diagnostic::error(format!("{subject} has no library or binary"))) } else { Ok(inputs) }
}

impl Target {
    pub fn compile(&self) -> Result<Vec<u8>, Diagnostic> {
        with_rustc_flags(&self.flags, |flags, _| {
            let mut cargo = Tool::Cargo.command()?;
            // Cargo takes its configuration from the folder that it runs in.
            cargo.current_dir(self.manifest.parent().unwrap_or(Path::new(".")));
            cargo.args(["rustc", "--quiet", "--release", "--config=profile.release.lto=false"]).args(&self.selection);
            cargo.arg("--target-dir").arg(&self.build_folder).args(["--", "--cap-lints=allow"]).args(flags);
            Tool::Cargo.output(&mut cargo, &self.manifest.to_string_lossy())
        })
    }
}
