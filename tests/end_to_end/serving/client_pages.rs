//! Each client's page is followed in an empty folder, and each sample fights.

use std::process::{Command, Stdio};

use orrery_testing::output_of;

use super::*;
use crate::manual::blocks;
use crate::support::project_root;

/// A shell in the server's folder, with `orrery` on its path.
fn shell(sandbox: &Sandbox, served: &Served, script: &str) -> Command {
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_orrery")).parent().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-ec", &script.replace("path/to/orrery", project_root().to_str().unwrap())])
        .current_dir(sandbox.path(""))
        .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
        .env("ORRERY_SECRET", SECRET)
        .env("ORRERY_ADDRESS", format!("http://{}", served.address))
        .env("NUGET_PACKAGES", sandbox.path("nuget"));
    bash
}

fn follow(page: &str, language: &str, file: &str) {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "haven");
    let program = blocks(page, language).remove(0);
    assert!(program.lines().count() < 40);
    sandbox.write("program", program.replace("localhost:7700", &served.address.to_string()));
    let steps = blocks(page, "sh");
    let script = format!("{}\nmv program {file}\n{}", steps[0], steps[1]);
    let printed = output_of(&mut shell(&sandbox, &served, &script));
    let place = |line: &str| {
        let (x, y) = line.strip_prefix("at ")?.split_once(", ")?;
        Some([x, y].map(|metres| metres.parse::<f64>().unwrap()))
    };
    let places = Vec::from_iter(printed.lines().filter_map(place));
    let [first, .., last] = places[..] else { panic!("{printed}") };
    assert!((last[0] - first[0]).hypot(last[1] - first[1]) > 10.0, "{printed}");
}

/// The sample must destroy one of the raiders of `haven`.
fn fight(command: &str) {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "haven");
    let mut sample = shell(&sandbox, &served, &format!("exec {command} >&2"));
    sample.env("ORRERY_TOKEN", token(Role::Pilot, "ada"));
    sample.stdout(Stdio::piped()).stderr(Stdio::piped());
    let sample = Running::of(sample);
    sample.wait_to_hear("kills: 1");
    assert!(!sample.log().contains("ERROR"), "{}", sample.log());
}

#[test]
fn the_typescript_page_gives_a_flying_ship() {
    if orrery_testing::node().is_some() {
        follow("docs/typescript.md", "js", "fly.mjs");
    }
}

#[test]
#[ignore = "needs .NET: .ci/full clients"]
fn the_csharp_page_gives_a_flying_ship_and_its_sample_fights() {
    follow("docs/csharp.md", "csharp", "fly/Program.cs");
    fight("dotnet path/to/orrery/clients/csharp/Samples~/Duel/bin/Release/net8.0/Duel.dll");
}

#[test]
#[ignore = "needs Godot: .ci/full clients"]
fn the_godot_page_gives_a_flying_ship_and_its_sample_fights() {
    follow("docs/godot.md", "gdscript", "fly/fly.gd");
    fight("godot --headless --path path/to/orrery/clients/godot -- --autopilot");
}
