//! A binary that is installed from elsewhere needs nothing from the checkout.

use std::path::Path;

use crate::{Folder, ROOT, Run, grades};

/// Runs Cargo. Its builds share one folder, so that dependencies are compiled once.
fn cargo(folder: &Folder, arguments: &str) {
    let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
    let run = Run::of(
        folder.tool(env!("CARGO"), arguments).env("CARGO_TARGET_DIR", build).env("CARGO_PROFILE_DEV_OPT_LEVEL", "0"),
    );
    assert_eq!(run.status, 0, "{}", run.err);
}

fn check_installed(folder: Folder) {
    std::fs::remove_dir_all(folder.path("source")).unwrap();
    let folder = folder.with("f.ll", grades());
    for arguments in ["analyze f.ll", "compare f.ll --html page.html"] {
        let installed = Run::of(&mut folder.tool(folder.path("bin/backedge"), arguments));
        assert_eq!(installed.ok(), folder.run(arguments).ok());
    }
}

#[test]
#[ignore = "builds the project again, and needs LLVM"]
fn from_the_package() {
    let folder = Folder::new().with("source/.keep", "");
    cargo(
        &folder,
        &format!("package --manifest-path '{ROOT}/Cargo.toml' --locked --allow-dirty --no-verify --target-dir out"),
    );
    let archive = concat!("out/package/backedge-", env!("CARGO_PKG_VERSION"), ".crate");
    Run::of(&mut folder.tool("tar", &format!("-xzf {archive} -C source --strip-components 1"))).ok();
    cargo(&folder, "install --path source --locked --debug --root .");
    check_installed(folder);
}

#[test]
#[ignore = "builds the project again, and needs LLVM and a git checkout"]
fn from_a_git_url() {
    let folder = Folder::new();
    assert_eq!(Run::of(&mut folder.tool("git", &format!("clone --quiet '{ROOT}' source"))).status, 0);
    cargo(
        &folder,
        &format!("install --git 'file://{}' --locked --debug --root . backedge", folder.path("source").display()),
    );
    check_installed(folder);
}
