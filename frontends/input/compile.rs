//! Makes IR from sources, with flags that keep loops as they were written.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::{Tool, cannot_read};
use crate::diagnostic::Diagnostic;

/// C++ and Rust hide their loops' counters in calls, so they are optimised; these options of LLVM keep it from
/// deleting, copying or replacing the loops themselves.
const KEEP_LOOPS: [&str; 6] = [
    "-replexitval=never",
    "-disable-loop-idiom-all",
    "-unroll-threshold=0",
    "-unroll-full-max-count=0",
    "-unroll-runtime=false",
    "-unroll-allow-peeling=false",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Cpp,
    Rust,
}

impl Language {
    pub fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()? {
            "c" | "i" => Some(Language::C),
            "cc" | "cpp" | "cxx" | "c++" | "C" | "ii" => Some(Language::Cpp),
            "rs" => Some(Language::Rust),
            _ => None,
        }
    }
}

/// One source file, and how to compile it.
#[derive(Clone, Debug)]
pub(super) struct Compilation {
    pub source: PathBuf,
    pub language: Language,
    /// The folder that the compiler runs in, if not the current one.
    pub folder: Option<PathBuf>,
    pub flags: Vec<String>,
}

impl Compilation {
    pub fn new(source: &Path, language: Language, flags: &[String]) -> Self {
        Compilation { source: source.into(), language, folder: None, flags: flags.to_vec() }
    }

    pub fn run(&self) -> Result<Vec<u8>, Diagnostic> {
        let path = self.folder.as_deref().unwrap_or(Path::new("")).join(&self.source);
        path.metadata().map_err(|error| cannot_read(&path, error))?;
        let subject = path.to_string_lossy();
        // A name that starts with a dash or an at sign must not pass for an option.
        let is_odd = self.source.to_string_lossy().starts_with(['-', '@']);
        let source = Path::new(if is_odd { "." } else { "" }).join(&self.source);
        let is_set = |prefix: &str| self.flags.iter().any(|flag| flag.starts_with(prefix));
        if self.language == Language::Rust {
            let defaults = [("--edition", "2021"), ("--crate-type", "lib"), ("--cap-lints", "allow")];
            let stem = self.source.file_stem().unwrap_or_default().to_string_lossy();
            let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            let defaults = defaults.into_iter().chain([("--crate-name", &*name)]).filter(|default| !is_set(default.0));
            return with_rustc_flags(&self.flags, |flags, scratch| {
                let mut rustc = Tool::Rustc.command()?;
                rustc.args(defaults.flat_map(|(flag, value)| [flag, value])).arg("--out-dir").arg(scratch);
                Tool::Rustc.output(rustc.args(flags).arg(source), &subject)
            });
        }
        let mut clang = Tool::Clang.command()?;
        clang.args(["-g", "-w", "-fno-discard-value-names", "-Qunused-arguments"]);
        match self.language {
            _ if is_set("-O") => &mut clang,
            // The front end still records types for alias analysis.
            Language::C => clang.args(["-O1", "-Xclang", "-disable-llvm-passes"]),
            _ => clang.args(["-O1", "-fno-unroll-loops"]).args(KEEP_LOOPS.iter().flat_map(|option| ["-mllvm", option])),
        };
        if let Some(folder) = &self.folder {
            clang.current_dir(folder);
        }
        Tool::Clang.output(clang.args(&self.flags).args(["-S", "-emit-llvm", "-o", "-"]).arg(source), &subject)
    }
}

/// Calls `compile` with the flags that make rustc write IR and with a scratch folder, and returns the IR.
pub(super) fn with_rustc_flags(
    extra: &[String],
    compile: impl FnOnce(Vec<String>, &Path) -> Result<Vec<u8>, Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    let scratch = tempfile::tempdir().map_err(no_scratch)?;
    let output = scratch.path().join("module.ll");
    // Without dead code, a small or private function would be left out, to be compiled into its callers.
    let mut flags = Vec::from(["-Cdebuginfo=2", "-Ccodegen-units=1", "-Clink-dead-code"].map(String::from));
    flags.push(format!("--emit=llvm-ir={}", output.display()));
    if !extra.iter().any(|flag| flag == "-O" || flag.contains("opt-level")) {
        flags.extend(["-Copt-level=2", "-Cno-vectorize-loops", "-Cno-vectorize-slp"].map(String::from));
        flags.extend(KEEP_LOOPS.map(|option| format!("-Cllvm-args={option}")));
    }
    flags.extend_from_slice(extra);
    compile(flags, scratch.path())?;
    std::fs::read(&output).map_err(|error| cannot_read(&output, error))
}

pub(super) fn disassemble(name: &str, bitcode: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let mut command = Tool::LlvmDis.command()?;
    Tool::LlvmDis.output(command.stdin(scratch_file(bitcode)?).args(["-", "-o", "-"]), name)
}

/// A file without a name that holds `bytes`, to be the standard input of a tool.
pub fn scratch_file(bytes: &[u8]) -> Result<std::fs::File, Diagnostic> {
    let write = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        file.rewind().map(|()| file)
    };
    write().map_err(no_scratch)
}

fn no_scratch(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write a temporary file: {error}"))
}
