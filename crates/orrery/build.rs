//! Notes the code's revision, for replays to record.

use std::process::Command;

fn main() {
    // Not `.git`: a commit alone changes nothing that is built.
    for sources in ["crates", "config", "scenarios"] {
        println!("cargo::rerun-if-changed={sources}");
    }
    let describe = ["--git-dir=.git", "describe", "--always", "--dirty", "--abbrev=12"];
    let output = Command::new("git").args(describe).output().ok().filter(|it| it.status.success());
    let revision = output.and_then(|it| String::from_utf8(it.stdout).ok());
    println!(
        "cargo::rustc-env=ORRERY_REVISION={}",
        revision.as_deref().unwrap_or("unknown").trim()
    );
}
