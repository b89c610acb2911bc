//! Where IR comes from: files, folders, standard input, and compilers.

mod cargo;
mod compile;
mod database;
mod tool;
mod unit;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

pub use self::compile::scratch_file;
use self::compile::{Compilation, Language};
pub use self::tool::Tool;
use self::unit::Text;
pub use self::unit::Unit;
use crate::diagnostic::Diagnostic;
use crate::engine::rules::RuleFile;
use crate::llvm::MAX_MODULE_BYTES;
use crate::symbol::printable;

/// A file of this size or more is mapped, not copied.
const SMALLEST_MAPPED: u64 = 1 << 18;

/// One module of IR, not yet read or compiled.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    File(PathBuf),
    Stdin,
    Memory(std::sync::Arc<[u8]>),
    Source(Box<Compilation>),
    Target(Box<cargo::Target>),
    /// A path that leads to no IR. It is reported in its turn, like any other bad input.
    Fault(Box<Diagnostic>),
}

impl Input {
    /// IR that is in memory, as text or bitcode. `name` stands for it in results and messages.
    pub fn memory(name: impl Into<String>, ir: impl AsRef<[u8]>) -> Input {
        Input { name: name.into(), origin: Origin::Memory(ir.as_ref().into()) }
    }

    /// The modules that `paths` stand for, in order. `flags` are for the compiler of any source among them.
    ///
    /// A path is a file of IR, `-` for standard input, a C, C++ or Rust source, a `compile_commands.json`, a
    /// `Cargo.toml`, or a folder.
    pub fn find(paths: &[impl AsRef<Path>], flags: &[String]) -> Vec<Input> {
        paths.iter().flat_map(|path| Input::under(path.as_ref(), flags)).collect()
    }

    /// The name in results and messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is IR already, so that no compiler runs.
    pub fn is_ir(&self) -> bool {
        matches!(self.origin, Origin::File(_) | Origin::Stdin | Origin::Memory(_))
    }

    /// The bytes of its text, if that is known without reading or compiling anything.
    pub(crate) fn size(&self) -> Option<u64> {
        match &self.origin {
            Origin::File(path) if path.extension().is_some_and(|ending| ending == "ll") => {
                path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
            }
            Origin::Memory(bytes) => Some(bytes.len() as u64),
            _ => None,
        }
    }

    fn at(path: &Path, origin: Origin) -> Input {
        Input { name: printable(path.to_string_lossy().into_owned()), origin }
    }

    fn under(path: &Path, flags: &[String]) -> Vec<Input> {
        let extension = path.extension().unwrap_or_default();
        let found = if path == Path::new("-") {
            Ok(vec![Input { name: "<stdin>".into(), origin: Origin::Stdin }])
        } else if path.is_dir() {
            Input::in_folder(path, flags)
        } else if path.ends_with("Cargo.toml") {
            cargo::targets(path, flags)
        } else if extension == "json" {
            database::read(path, flags)
        } else if let Some(language) = Language::of(path) {
            Ok(vec![Input::at(path, Origin::Source(Box::new(Compilation::new(path, language, flags))))])
        } else {
            Ok(vec![Input::at(path, Origin::File(path.into()))])
        };
        found.unwrap_or_else(|fault| vec![Input::at(path, Origin::Fault(Box::new(fault)))])
    }

    /// The IR files in a folder; if it has none, the project that it holds, or else its sources.
    fn in_folder(folder: &Path, flags: &[String]) -> Result<Vec<Input>, Diagnostic> {
        let (mut modules, mut sources) = (Vec::new(), Vec::new());
        for entry in walk(folder) {
            match entry {
                Ok(file) if file.extension().is_some_and(|ending| ending == "ll" || ending == "bc") => {
                    modules.push(Input::at(&file, Origin::File(file.clone())));
                }
                Ok(file) => sources.extend(Language::of(&file).map(|_| file)),
                Err(fault) => modules.push(Input::at(folder, Origin::Fault(Box::new(fault)))),
            }
        }
        if modules.iter().any(|input| matches!(input.origin, Origin::File(_))) {
            return Ok(modules);
        }
        let projects =
            ["compile_commands.json", "build/compile_commands.json", "Cargo.toml"].map(|name| folder.join(name));
        match projects.iter().find(|project| project.is_file()) {
            Some(project) => Ok(Input::under(project, flags)),
            None if modules.is_empty() && sources.is_empty() => {
                Err(Diagnostic::error(format!("{} holds no IR, and no C, C++ or Rust source", folder.display())))
            }
            None => Ok([modules, Input::find(&sources, flags)].concat()),
        }
    }

    /// Reads or compiles the module, and finds its functions.
    pub fn load(&self) -> Result<Unit, Diagnostic> {
        let unreadable = |error| cannot_read(Path::new(&self.name), error);
        let mut text = match &self.origin {
            Origin::File(path) => read_file(path).map_err(unreadable)?,
            Origin::Stdin => read_stream(io::stdin().lock()).map_err(unreadable)?,
            Origin::Memory(bytes) => Box::new(bytes.clone()),
            Origin::Source(compilation) => Box::new(compilation.run()?),
            Origin::Target(target) => Box::new(target.compile()?),
            Origin::Fault(fault) => return Err((**fault).clone()),
        };
        if let bitcode @ ([b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..]) = (*text).as_ref() {
            text = Box::new(compile::disassemble(&self.name, bitcode)?);
        }
        Unit::parse(self.name.clone(), text)
    }
}

/// The files under `folder`, sorted by name. Hidden folders and build caches are left out, and links are followed.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Diagnostic>> + use<> {
    let is_wanted = |entry: &DirEntry| {
        let is_cache = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_cache())
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted);
    entries.filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) if error.loop_ancestor().is_some() => None,
        // A link to nothing is a file like any other, which fails when it is read.
        Err(ref error) if let Some(link) = error.path().filter(|path| path.is_symlink() && !path.exists()) => {
            Some(Ok(link.into()))
        }
        Err(error) => Some(Err(Diagnostic::error(error.to_string()))),
    })
}

/// The rule files at `paths`, of which each is a file or a folder of `.ron` files.
pub fn rule_files(paths: &[PathBuf]) -> Result<Vec<RuleFile>, Diagnostic> {
    let mut files = Vec::new();
    for path in paths {
        let mut found = if path.is_dir() { walk(path).collect::<Result<_, _>>()? } else { vec![path.clone()] };
        found.retain(|file| file == path || file.extension().is_some_and(|ending| ending == "ron"));
        if found.is_empty() {
            return Err(Diagnostic::error(format!("{} holds no .ron file", path.display())));
        }
        for file in found {
            let bytes = std::fs::read(&file).map_err(|error| cannot_read(&file, error))?;
            let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned().into();
            files.push(RuleFile { name: file.to_string_lossy().into_owned(), text });
        }
    }
    Ok(files)
}

/// The message for a file that could not be read.
pub fn cannot_read(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display()))
}

fn read_file(path: &Path) -> io::Result<Text> {
    let mut file = File::open(path)?;
    let size = Some(file.metadata()?).filter(|metadata| metadata.is_file()).map_or(0, |metadata| metadata.len());
    if size == 0 {
        return read_stream(file);
    }
    if size < SMALLEST_MAPPED {
        let mut bytes = Vec::with_capacity(size as usize);
        file.read_to_end(&mut bytes)?;
        return Ok(Box::new(bytes));
    }
    let mut options = memmap2::MmapOptions::new();
    if size <= MAX_MODULE_BYTES as u64 {
        options.populate();
    }
    // SAFETY: as with any compiler, the input must not be rewritten while it is being read.
    Ok(Box::new(unsafe { options.map(&file) }?))
}

/// Stops just past the limit on modules, so that an endless stream is refused.
fn read_stream(reader: impl Read) -> io::Result<Text> {
    let mut bytes = Vec::new();
    reader.take(MAX_MODULE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Box::new(bytes))
}
