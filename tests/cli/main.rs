//! The `backedge` command, run as a user runs it. The tests that need LLVM, a browser or Python are ignored by default.

mod analyze;
mod bad_input;
mod checking;
mod compare;
mod docs;
mod explain;
mod formats;
mod inputs;
mod install;
mod large;
mod opt;
mod wording;
mod workbench;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PROGRAM: &str = env!("CARGO_BIN_EXE_backedge");

/// A folder to run in, which goes when this is dropped.
struct Folder(tempfile::TempDir);

/// What a run printed, and its exit status.
#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Folder {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Adds `count` files of generated loops under `loops/`.
    fn with_generated(self, count: u64) -> Folder {
        (0..count)
            .fold(self, |folder, seed| folder.with(&format!("loops/{seed:03}.ll"), backedge::generate::module(seed)))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `program`, with arguments that are split as a shell splits them.
    fn tool(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    fn command(&self, arguments: &str) -> Command {
        self.tool(PROGRAM, arguments)
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The records of `backedge analyze --format json`, which must succeed.
    fn records(&self, arguments: &str) -> Vec<Value> {
        json_lines(&self.run(&format!("analyze --format json {arguments}")).ok())
    }
}

impl Run {
    fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap_or_else(|| panic!("{command:?} was killed: {err}")), out, err }
    }

    /// The output of a run that succeeded without a message.
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!((self.status, self.err.as_str()), (0, ""), "{:.2000}", self.out);
        self.out
    }

    /// Checks that the run ended with `status` and a message that has `words`.
    #[track_caller]
    fn fails(self, status: i32, words: &str) -> Run {
        assert!(self.status == status && self.err.contains(words), "{self:#?}");
        self
    }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A function `@name(i32 %n)` whose loop goes on while `%next = %i + 1` passes `test`.
fn counting(name: &str, test: &str) -> String {
    format!(
        "define void @{name}(i32 %n) {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = {test}
  br i1 %more, label %loop, label %done
done:
  ret void
}}
"
    )
}

/// One loop of each grade, in `@ten`, `@up_to_n`, `@search` and `@wait`.
fn grades() -> String {
    let search = counting("search", "and i1 %below, %wanted")
        .replace("  %more =", "  %below = icmp ult i32 %next, 100\n  %wanted = call i1 @ask()\n  %more =");
    let exact = counting("ten", "icmp ult i32 %next, 10") + &counting("up_to_n", "icmp slt i32 %next, %n");
    format!("{exact}{search}{}declare i1 @ask()\n", counting("wait", "call i1 @ask()"))
}

const IRREDUCIBLE: &str = "define void @tangle(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  br label %a
}
";
