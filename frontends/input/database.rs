//! `compile_commands.json`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::compile::{Compilation, Language};
use super::{Input, Origin, cannot_read};
use crate::diagnostic::Diagnostic;

/// The options that decide what the source means, and whether each may have its value in the next argument. The rest
/// are left out: they are about warnings, optimisation and output, or are for another compiler, or load plugins.
const KEPT: [(&str, bool); 16] = [
    ("-I", true),
    ("-D", true),
    ("-U", true),
    ("-F", true),
    ("-x", true),
    ("-isystem", true),
    ("-iquote", true),
    ("-idirafter", true),
    ("-isysroot", true),
    ("-imacros", true),
    ("-include", true),
    ("--sysroot", true),
    ("-target", true),
    ("--target", true),
    ("-std", false),
    ("-nostdinc", false),
];
const KEPT_FEATURES: &str = "wrapv strict-overflow strict-aliasing signed-char unsigned-char short-enums short-wchar \
    pack-struct freestanding builtin exceptions rtti openmp ms-extensions gnu89-inline common finite-loops \
    delete-null-pointer-checks fast-math char8_t PIC pic";
const KEPT_MACHINE: [&str; 14] =
    ["32", "64", "arch=", "cpu=", "fpu=", "abi=", "float-abi=", "thumb", "sse", "ssse", "avx", "fma", "bmi", "pclmul"];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub(super) fn read(path: &Path, extra: &[String]) -> Result<Vec<Input>, Diagnostic> {
    let malformed =
        |cause: String| Diagnostic::error(format!("{} is not a compilation database: {cause}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|error| cannot_read(path, error))?;
    let entries: Vec<Entry> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| malformed(error.to_string()))?;
    let (mut inputs, mut seen) = (Vec::new(), FxHashSet::default());
    for Entry { directory, file, arguments, command } in entries {
        let Some(language @ (Language::C | Language::Cpp)) = Language::of(&file) else { continue };
        let arguments = arguments.or_else(|| shlex::split(&command?));
        let arguments = arguments.ok_or_else(|| malformed(format!("{} has no usable command", file.display())))?;
        let folder = path.parent().unwrap_or(path).join(directory);
        let flags = [meaningful(arguments), extra.to_vec()].concat();
        let source = folder.join(&file);
        if seen.insert((source.clone(), flags.clone())) {
            let compilation = Compilation { source: file, language, folder: Some(folder), flags };
            inputs.push(Input::at(&source, Origin::Source(Box::new(compilation))));
        }
    }
    if inputs.is_empty() {
        Err(Diagnostic::error(format!("{} lists no C or C++ source", path.display())))
    } else {
        Ok(inputs)
    }
}

fn meaningful(arguments: Vec<String>) -> Vec<String> {
    let (mut kept, mut arguments) = (Vec::new(), arguments.into_iter().skip(1));
    while let Some(argument) = arguments.next() {
        let feature =
            argument.strip_prefix("-fno-").or(argument.strip_prefix("-f")).and_then(|rest| rest.split('=').next());
        let is_feature = feature.is_some_and(|feature| KEPT_FEATURES.split(' ').any(|known| known == feature));
        let is_machine =
            argument.strip_prefix("-m").is_some_and(|rest| KEPT_MACHINE.iter().any(|known| rest.starts_with(known)));
        match KEPT.iter().find(|(option, _)| argument.starts_with(option)) {
            _ if matches!(&*argument, "-Xclang" | "-mllvm" | "-o" | "-MF" | "-MT" | "-MQ" | "-include-pch") => {
                _ = arguments.next()
            }
            Some(&(option, true)) if argument == option => kept.extend([argument].into_iter().chain(arguments.next())),
            Some(_) => kept.push(argument),
            None if is_feature || is_machine || matches!(&*argument, "-pthread" | "-ansi") => kept.push(argument),
            None => {}
        }
    }
    kept
}
