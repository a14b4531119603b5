//! Exit status 2, with the place, the cause and the fix.

use crate::support::Sandbox;

const HEAD: &str = "seed = 1\nlength = \"1m\"\n";

#[track_caller]
fn check(sandbox: &Sandbox, command: &str, phrases: &[&str]) {
    let ended = sandbox.run(command);
    ended.assert_failed(2, phrases);
    assert!(ended.stderr.contains("\nfix: ") && ended.stdout.is_empty(), "{ended:?}");
}

#[track_caller]
fn check_scenario(text: &str, phrases: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("my.toml", text);
    check(&sandbox, "check my.toml", phrases);
    check(&sandbox, "run my.toml", phrases);
}

#[test]
fn a_missing_file() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.toml", HEAD);
    check(&sandbox, "run nowhere.toml", &["nowhere.toml: there is no such file", "frontier"]);
    check(&sandbox, "run fronteir", &["did you mean the built-in `frontier`?"]);
    check(&sandbox, "run mine", &["did you mean `mine.toml`?"]);
    check(&sandbox, "run .", &["cannot read the file"]);
    check(&sandbox, "run duel --map nowhere", &["nowhere: cannot read the map's folder"]);
    check(&sandbox, "run duel --map .", &["found none"]);
    check(&sandbox, "run duel --events nowhere/e.jsonl", &["cannot create the events file"]);
    check(&sandbox, "run mine.toml --events ./mine.toml", &["would overwrite the scenario"]);
    assert_eq!(sandbox.read("mine.toml"), HEAD);
}

#[test]
fn a_bad_key_or_value() {
    for (rest, phrases) in [
        (
            "\n[galaxy]\nzonse = 5",
            ["my.toml:5: unknown key `galaxy.zonse`", "did you mean `zones`?"],
        ),
        ("[galxy]\nzones = 5", ["my.toml:3: unknown key `galxy`", "did you mean `galaxy`?"]),
        ("[map]\nform = 'a'", ["my.toml:4: unknown key `map.form`", "did you mean `from`?"]),
        ("[galaxy]\nzones = 'many'", ["my.toml:4: `galaxy.zones` cannot be", "a whole number"]),
        ("[galaxy]\nzones = -5", ["my.toml:4: `galaxy.zones` cannot be", "from 0 up"]),
        ("[galaxy]\nzones = 2_000_000", ["my.toml:4:", "use 1 to 1000000"]),
        ("[galaxy]\nzones = 2,000", ["my.toml:4:", "write numbers as 2000"]),
        ("[systems]\nradius_m = nan", ["my.toml:4:", "out of range"]),
        ("[galaxy]\nwars = []", ["my.toml:4: `wars` is a key of the scenario", "above the first"]),
        (
            "[measures]\nwars = [{}]",
            ["my.toml:4: `wars` is a key of the scenario", "above the first"],
        ),
        ("seed = 2", ["my.toml:3:", "keep one"]),
        ("[traffic]\ndesign = 'haulr'", ["my.toml:4: unknown design", "did you mean `hauler`?"]),
        ("[[factions]]\nname = 'A'\n[[factions]]\nbrain = 'x'", ["my.toml:5:", "has no `name`"]),
        ("[[wars]]\nbetween = ['Azure', 'Crimsen']", ["my.toml:4:", "did you mean `Crimson`?"]),
        ("[catalog.items.jet]\nbehaviours = [\n{ truster = {} }]", ["my.toml:5:", "`thruster`?"]),
    ] {
        check_scenario(&format!("{HEAD}{rest}"), &phrases);
    }
    check_scenario("length = '1m'", &["my.toml:1: there is no seed", "--seed"]);
    check_scenario("\0\0\0", &["not a text file"]);
    check_scenario(&format!("a = {}", "[".repeat(100_000)), &["my.toml:1:"]);
    check_scenario(&"#".repeat(9 << 20), &["limit of 8 MiB"]);
}

#[test]
fn a_bad_option() {
    let sandbox = Sandbox::new();
    check(&sandbox, "run frontier --set shps=5", &["--set shps=5:", "did you mean `ships`?"]);
    check(&sandbox, "run frontier --set ships=lots", &["--set ships=lots:", "whole number"]);
    check(&sandbox, "run frontier --set ships=roadmap", &["cannot be string \"roadmap\""]);
    check(&sandbox, "run frontier --set live=999", &["--set live=999:", "the galaxy has 200"]);
    check(&sandbox, "run frontier --set zones=3", &["--set zones=3:", "at least 4"]);
    assert_eq!(sandbox.json("run duel --set length=10")["tick"], 300);
    check(&sandbox, "run duel --set factions.7.name=X", &["has 2 entries"]);
    check(&sandbox, "run duel --set seed.x=1", &["not a table"]);
    check(&sandbox, "run duel --shards 64 --threads 64", &["at most 1024"]);
    check(
        &sandbox,
        "replay world.db --scenario duel",
        &["--scenario:", "the content that it holds"],
    );
    sandbox.run("run duel --shards 0").assert_failed(2, &["--shards"]);
    sandbox.run("run duel --set ships").assert_failed(2, &["KEY=VALUE"]);
}

#[test]
fn a_bad_duration() {
    check_scenario("seed = 1\nlength = '10 parsecs'", &["my.toml:2:", "not a duration", "90s"]);
    check_scenario("seed = 1\nlength = 10m", &["my.toml:2:", "in quotes: \"10m\""]);
    check_scenario(&format!("{HEAD}[galaxy]\nhop = '0s'"), &["my.toml:4:", "`mail_delay`"]);
    check_scenario(&format!("{HEAD}mail_beat = '10s'"), &["my.toml:3:", "a quarter of"]);
    for length in ["soon", "90", "-5s", "999999999d"] {
        check(&Sandbox::new(), &format!("run duel --for {length}"), &[&format!("--for {length}:")]);
    }
}

#[test]
fn a_gate_to_nowhere() {
    let sandbox = Sandbox::new();
    sandbox.write("map/systems.csv", "id,name\n1,Sol\n2,Vega\n3,Lone\n");
    sandbox.write("map/gates.csv", "from,to\n1,2\n2,7\n");
    for command in ["check duel", "run duel", "route Sol Vega"] {
        check(
            &sandbox,
            &format!("{command} --map map"),
            &["map/gates.csv:3:", "unknown system `7`"],
        );
    }
    sandbox.write("map/gates.csv", "from,to\n1,2\n");
    check(&sandbox, "route Sol Vaga --map map", &["did you mean `Vega`?"]);
    sandbox.run("route Sol Lone --map map").assert_failed(1, &["no route leads from Sol to Lone"]);
    assert_eq!(sandbox.run("route sol 2 --map map").stdout, "1 jump: Sol > Vega\n");
}

#[test]
fn a_scenario_saved_on_windows_finds_its_map_beside_it() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/map/systems.csv", "name\nSol\nVega\n");
    sandbox.write("mine/map/gates.csv", "from,to\nSol,Vega\n");
    let text = format!("\u{feff}{HEAD}[map]\nfolder = 'map'\n").replace('\n', "\r\n");
    sandbox
        .write("mine/my.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(sandbox.json("check mine/my.toml")["counts"]["gates"], 1);
    check(&sandbox, "run mine/my.toml --events mine/map/gates.csv", &["would overwrite"]);
}
