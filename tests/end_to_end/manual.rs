//! The manual's commands work as written, and editors and shells get their help.

use std::process::Command;

use orrery_testing::{Postgres, has_python_module, output_of, say_skipped};

use crate::support::{Sandbox, project_root};

/// Names a release build, which is quick enough to run the commands at their full length.
const RELEASE: &str = "ORRERY_RELEASE";

pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(project_root().join(page)).unwrap();
    let fence = format!("```{language}\n");
    text.split(&fence).skip(1).map(|it| it.split("```").next().unwrap().to_owned()).collect()
}

/// Returns what they printed.
fn follow(sandbox: &Sandbox, folder: &mut String, block: &str) -> String {
    let release = std::env::var(RELEASE).ok();
    let mut printed = String::new();
    for line in block.lines().map(|it| it.split(" #").next().unwrap().trim()) {
        if let Some(inner) = line.strip_prefix("cd ") {
            *folder = inner.to_owned();
        }
        // `.ci/full` runs the lines for cargo.
        let Some(mut line) = line.strip_prefix("orrery ").map(str::to_owned) else { continue };
        let postgres = line.contains("postgres://").then(Postgres::start);
        match (&postgres, std::env::var("NEW_EDEN")) {
            (Some(None), _) => continue,
            (Some(Some(it)), _) => {
                line = line.replace("postgres://db.example.com/galaxy", &it.database("galaxy"))
            }
            (_, Ok(map)) => line = line.replace("path/to/new-eden", &map),
            (_, Err(_)) if line.contains("new-eden") => {
                say_skipped("NEW_EDEN is not set");
                continue;
            }
            _ => {}
        }
        if release.is_none() && ["run ", "sweep ", "arena "].iter().any(|it| line.starts_with(it)) {
            line = line.replace("--for ", "--set length=") + " --for 20s";
        }
        let running = sandbox.start_in(folder, &line);
        let ended = if line.starts_with("serve") {
            running.wait_to_hear("listening on");
            running.stop("TERM")
        } else {
            running.wait_long()
        };
        assert_eq!(ended.status, Some(0), "{line}: {}", ended.stderr);
        printed += &ended.stdout;
    }
    printed
}

fn sandbox() -> Sandbox {
    std::env::var(RELEASE).map_or_else(|_| Sandbox::new(), Sandbox::of_program)
}

#[test]
fn the_readmes_commands_work() {
    let sandbox = sandbox();
    let mut folder = String::new();
    let printed = String::from_iter(
        blocks("README.md", "sh").iter().map(|it| follow(&sandbox, &mut folder, it)),
    );
    assert!(printed.contains("Digest") && sandbox.path("report.html").exists(), "{printed}");
}

#[test]
fn the_tutorial_can_be_followed_to_the_figures_that_it_shows() {
    let sandbox = sandbox();
    let mut folder = String::new();
    let steps = blocks("docs/tutorial.md", "sh");
    follow(&sandbox, &mut folder, &steps[0]);
    let scenario = sandbox.read("galaxy/scenario.toml");
    assert!(scenario.contains("\ntoll = 20"));
    sandbox.write("galaxy/scenario.toml", scenario.replace("\ntoll = 20", "\ntoll = 60"));
    let printed = String::from_iter(steps[1..].iter().map(|it| follow(&sandbox, &mut folder, it)));
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let shown = blocks("docs/tutorial.md", "text").remove(0);
    for row in shown.lines().take(if std::env::var(RELEASE).is_ok() { usize::MAX } else { 2 }) {
        assert!(printed.lines().any(|it| words(it) == words(row)), "no `{row}` in:\n{printed}");
    }
}

#[test]
fn every_command_has_an_example_and_completes_in_a_shell() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").stdout;
    let listed = help.split_once("Commands:\n").unwrap().1.split("\n\n").next().unwrap();
    for name in
        listed.lines().filter_map(|it| it.split_whitespace().next()).filter(|&it| it != "help")
    {
        assert!(sandbox.run(&format!("{name} --help")).stdout.contains("\nTry: "), "{name}");
    }
    sandbox.write("completions", sandbox.run("completions bash").stdout);
    let script = "source completions; COMP_WORDS=(orrery run --sha); COMP_CWORD=2; _orrery orrery --sha run; echo $COMPREPLY";
    assert_eq!(
        output_of(Command::new("bash").args(["-c", script]).current_dir(sandbox.path(""))),
        "--shards"
    );
}

#[test]
fn the_schema_takes_every_file_of_ours_and_finds_slips() {
    if !has_python_module("jsonschema") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.run("new galaxy");
    assert_eq!(sandbox.read("galaxy/schema.json").trim(), sandbox.run("schema").stdout.trim());
    let check = |files: &str| {
        let script = format!("python3 tests/check_schema.py $0/galaxy/schema.json {files}");
        output_of(
            Command::new("bash")
                .args(["-c", &script])
                .arg(sandbox.path(""))
                .current_dir(project_root()),
        )
    };
    assert_eq!(
        check("$0/galaxy/*.toml config/*.toml scenarios/{,tests/}*.toml examples/*/[a-z]*.toml"),
        ""
    );
    let slips =
        ["sed = 1", "length = 'long'", "galaxy.zones = -1", "catalog.hulls.dart.armor_hp = 1"];
    sandbox.write("slips.toml", slips.join("\n"));
    assert_eq!(check("$0/slips.toml").lines().count(), slips.len());
}
