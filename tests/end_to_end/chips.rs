//! Chips in a galaxy, and stepping through their networks.

use std::fs::File;

use crate::support::{Running, Sandbox, Stage, load};

const BAY: &str = "seed = 1\nlength = '1m'\nmap.chains = [['A', 'B', 'C']]
    sites = [{ system = 'C', owner = 'Azure', kind = 'factory' }]
    networks.bay = { system = 'C', devices = [{ name = 'chip', prefab = 'StructureCircuitHousing', program = 'my.ic10' }] }";

#[test]
fn a_chip_runs_the_depot_and_a_restore_at_every_tick_changes_nothing() {
    Sandbox::new().json("test foreman");
    let [mut plain, mut restored] = [(); 2].map(|()| Stage::of(load("foreman", &[])));
    for tick in (0..30 * 90).step_by(15) {
        restored.run_until(tick).restore(|_| {});
    }
    assert!(
        plain.run_until(30 * 90).audited().digest == restored.run_until(30 * 90).audited().digest
    );
    assert_eq!(restored.story(&["loaded"], &["units"]), ["loaded 25"; 4]);
}

#[test]
fn dice_and_a_new_program_are_the_same_on_shards_and_through_a_store() {
    let sandbox = Sandbox::new();
    let replace = "timeline = [{ at = '10s', command = { type = 'set_program', device = 'chip', source = \"get r0 db 0\\ns db Setting r0\" } }]";
    sandbox.write("my.toml", format!("{BAY}\n{replace}"));
    sandbox.write("my.ic10", "\u{feff}rand r0\r\npoke 0 r0\r\nsleep r0\r\nj 0\r\n");
    sandbox.json("run my.toml --for 15s --store world.db");
    let resumed =
        sandbox.run("run my.toml --shards 3 --store world.db --events events.jsonl --json");
    assert_eq!(resumed.json()["digest"], sandbox.json("run my.toml")["digest"]);
    let setting = |world: &str| {
        sandbox.json(&format!("inspect {world} chip.Setting"))["fields"][0]["value"]
            .as_f64()
            .unwrap()
    };
    assert!(setting("world.db") > 0.0 && setting("world.db") != setting("my.toml --seed 2"));
}

#[test]
fn mistakes_and_faults_are_named_by_file_and_line() {
    let sandbox = Sandbox::new();
    sandbox.write("my.toml", BAY);
    sandbox.run("check my.toml").assert_failed(2, &["my.ic10", "cannot read the file"]);
    sandbox.write("my.ic10", "yield\nmov r0 1");
    sandbox.run("check my.toml").assert_failed(2, &["my.ic10:2", "`mov` is not an instruction"]);
    sandbox.write("my.ic10", "yield\n\nl r0 d0 On");
    sandbox
        .run("run my.toml --events events.jsonl")
        .assert_failed(1, &["`chip` has failed in line 3: no device is on pin d0"]);
    assert!(sandbox.read("events.jsonl").contains("chip_failed"));
}

#[test]
fn inspect_steps_forward_and_back_to_a_line_or_a_change() {
    let sandbox = Sandbox::new();
    let session = |arguments: &str, commands: &str| {
        sandbox.write("commands", commands.replace(", ", "\n"));
        let mut command = sandbox.command(&format!("inspect {arguments} --interactive"));
        command.stdin(File::open(sandbox.path("commands")).unwrap());
        Running::of(command).wait().stdout
    };
    let assert_in_order = |text: String, phrases: &[&str]| {
        phrases.iter().fold(&text[..], |rest, phrase| {
            rest.split_once(phrase)
                .unwrap_or_else(|| panic!("no `{phrase}` in its place in:\n{text}"))
                .1
        });
    };
    assert_in_order(
        session(
            "foreman foreman",
            "break 999, list, break 18, continue, continue, print foreman.registers, unstep, print foreman.registers.r1, clear, \
            watch valve.Open, reverse, print valve, nxt, print valve.Opn, step 0, clear, reverse, quit, help",
        ),
        &[
            "At the start",
            "ends at line 26",
            "  18  s db Setting sent",
            "line 18: s db Setting sent",
            "foreman.registers.r1 = 2",
            "line 17: l sent vendor ExportCount",
            "foreman.registers.r1 = 1",
            "valve.Open has changed from 1 to 0",
            "line 12: s valve Open 1",
            "valve.counters.passed = 0",
            "did you mean `next`",
            "did you mean `valve.Open`",
            "`0` is not a count",
            "goes back no further",
        ],
    );
    sandbox.json("run depot --store world.db --retain 1d");
    assert_in_order(
        session(
            "world.db valve --at 3m",
            "print valve.counters, back 3, print valve.counters, continue",
        ),
        &["passed = 4", "passed = 3", "by driver `finish`", "Nothing more happens"],
    );
    sandbox.run("inspect depot mule --interactive").assert_failed(2, &["device"]);
}
