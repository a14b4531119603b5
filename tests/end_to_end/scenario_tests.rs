//! `orrery test`, and timelines.

use std::process::Command;

use crate::support::{Sandbox, project_root};

fn example(name: &str) -> String {
    std::fs::read_to_string(project_root().join(format!("scenarios/{name}.toml"))).unwrap()
}

/// The line, from 1, on which a phrase first is.
fn line_of(text: &str, phrase: &str) -> usize {
    1 + text[..text.find(phrase).unwrap()].matches('\n').count()
}

#[test]
fn the_examples_pass_on_several_seeds() {
    let folder = project_root().join("scenarios/tests");
    let result = Sandbox::new().json(&format!("test depot {} --seeds 1..4", folder.display()));
    assert_eq!(
        result["runs"].as_array().unwrap().len(),
        4 * (1 + folder.read_dir().unwrap().count())
    );
}

#[test]
fn a_failing_assertion_exits_1_with_expected_actual_and_the_tick() {
    let sandbox = Sandbox::new();
    let depot = example("depot");
    let emptied =
        sandbox.json("inspect depot vendor.slots.3")["fields"][0]["last_change"]["tick"].clone();
    for (from, to, actual, tick) in [
        ("vendor.slots >= 50", "vendor.slots >= 51", "vendor.slots is 50", emptied.to_string()),
        (
            "parts == 100 and",
            "parts == 101 and",
            "ship.mule.cargo.parts is 100, and events.signal is 1",
            "5400 (3m)".into(),
        ),
        ("system == Market", "system == Depot", "ship.mule.system is Market", "14400 (8m)".into()),
    ] {
        let text = depot.replace(from, to);
        sandbox.write("my.toml", &text);
        let ended = sandbox.run("test my.toml");
        ended.assert_failed(1, &["1 of 1 run failed"]);
        let place = format!("my.toml:{}: ", line_of(&text, to));
        for phrase in [
            "FAIL  my.toml, seed 1",
            &place,
            to,
            &format!("actual:   {actual}"),
            &format!("at tick {tick}"),
        ] {
            assert!(ended.stdout.contains(phrase), "no `{phrase}` in {}", ended.stdout);
        }
    }
}

#[test]
fn always_notices_what_lasts_one_tick_and_stock_that_changes_by_itself() {
    let sandbox = Sandbox::new();
    let failure = |scenario: String| {
        sandbox.write("my.toml", scenario);
        let result: serde_json::Value =
            serde_json::from_str(&sandbox.run("test my.toml --json").stdout).unwrap();
        result["runs"][0]["answers"].as_array().unwrap().last().unwrap()["failure"]["tick"].clone()
    };
    let blink = "{ at = '1m', set = 'lamp.On = 7' }, { at = 60.03, set = 'lamp.On = 0' },";
    let depot =
        example("depot").replace("timeline = [", &format!("device_rate = 30\ntimeline = [{blink}"));
    assert_eq!(failure(format!("{depot}\n[[expect]]\nalways = 'lamp.On < 7'")), 1800);
    let parts =
        sandbox.json("inspect depot Depot.stock.parts --at 1s")["fields"][0]["value"].clone();
    let depot = example("depot").replace("length = \"8m\"", "length = \"1h\"");
    assert_eq!(
        failure(format!("{depot}\n[[expect]]\nalways = 'system.Depot.stock.parts == {parts}'")),
        30 * 600
    );
}

#[test]
fn a_mistake_exits_2_with_its_file_and_line() {
    let sandbox = Sandbox::new();
    let depot = example("depot");
    for (from, to, phrase) in [
        (
            "\"vendor.slots >= 50",
            "\"vendr.slots >= 50",
            "unknown device `vendr`\nfix: did you mean `vendor`?",
        ),
        ("vendor.slots >= 50", "vendor.ExprtCount >= 50", "did you mean `ExportCount`?"),
        ("vendor.slots >= 50", "vendor.slots >= many", "`many` is not"),
        ("vendor.slots >= 50", "vendor.slots >= 50 or 1 == 1", "is not a condition"),
        ("system == Market", "system == Markt", "did you mean `Market`?"),
        ("ship.mule.system", "ship.mull.system", "did you mean `mule`?"),
        ("ship.mule.system", "ship.mule.3.system", "is not one ship"),
        ("events.delivered", "events.deliverd", "did you mean `delivered`?"),
        (
            "always = \"vendor.slots >= 50\"",
            "always = 'events.docked < 9'\nwhere = { zone = 'Dept' }",
            "did you mean `Depot`?",
        ),
        (
            "always = \"vendor.slots >= 50\"",
            "always = 'lamp.On < 9'\nuntil = '9m'",
            "would never be checked",
        ),
        (
            "[\"outlet\"]",
            "[\"outlett\"]",
            "the chute from `valve` leads nowhere: unknown device `outlett`",
        ),
        ("[\"valve\"]", "[\"lamp\"]", "the chute from `vendor` leads nowhere"),
        (
            "valve.Open = 1",
            "valve.Opn = 1",
            "device `valve` has no field `Opn`\nfix: did you mean `Open`?",
        ),
        ("docked > 0 and valve", "docked > 0 and valv", "did you mean `valve`?"),
        ("vendor.Activate = 1", "vendor.counters.activations = 1", "has no field"),
        (
            "always = \"vendor.slots >= 50\"",
            "always = 'events.signal < 9'\nwhere = { name = 'loadd' }",
            "did you mean `loaded`?",
        ),
        (
            "always = \"vendor.slots >= 50\"",
            "always = 'events.destroyed < 9'\nwhere = { cause = 'hul' }",
            "`cause` cannot be",
        ),
        (
            "[\"outlet\"]",
            "[\"lamp\"]",
            "the chute from `valve` leads nowhere: it reaches no chute outlet",
        ),
        ("to = \"hold\"", "to = \"lamp\"", "device `lamp` has no `slots.0`"),
        ("name = \"outlet\"", "name = 'valve'", "two devices are called `valve`"),
        ("good = \"parts\", units = 25", "good = 'prats', units = 25", "did you mean `parts`?"),
        ("\"0s\", dock = \"mule\"", "'0s', dock = 'mle'", "did you mean `mule`?"),
        ("\"0s\", dock = \"mule\"", "'0s', set = 'lamp.Of = 1'", "has no field `Of`"),
        ("\"0s\", dock = \"mule\"", "'0s'", "does just one thing"),
        ("system = \"Depot\"\n\n", "system = 'Markt'\n\n", "did you mean `Market`?"),
    ] {
        assert!(depot.contains(from), "{from}");
        let text = depot.replacen(from, to, 1);
        sandbox.write("my.toml", &text);
        for command in ["test", "check"] {
            sandbox
                .run(&format!("{command} my.toml"))
                .assert_failed(2, &[&format!("my.toml:{}: ", line_of(&text, to)), phrase]);
        }
    }
    let silent = &depot[..depot.find("[[expect]]").unwrap()];
    sandbox.write("my.toml", silent);
    sandbox.run("test my.toml").assert_failed(2, &["my.toml:1: this test asserts nothing"]);
    sandbox.write("my.toml", format!("{silent}[[expect]]\nat = '1m'"));
    sandbox.run("test my.toml").assert_failed(
        2,
        &[&format!("my.toml:{}: ", silent.lines().count() + 1), "asserts nothing"],
    );
}

#[test]
fn drivers_that_trigger_each_other_for_ever_hit_the_limit() {
    let sandbox = Sandbox::new();
    let driver = |name, on, set| {
        format!(
            "[[networks.bay.drivers]]\nname = '{name}'\non_write = '{on}'\ndo = [{{ set = '{set} = 1' }}]\n"
        )
    };
    sandbox.write(
        "my.toml",
        example("depot")
            + driver("ping", "lamp.On", "valve.Open").as_str()
            + driver("pong", "valve.Open", "lamp.On").as_str(),
    );
    let phrase = "driver `ping`, on a write to `lamp.On`, passed the limit of 100 writes";
    let ended = sandbox.run("test my.toml");
    assert!(ended.status == Some(1) && ended.stdout.contains(phrase), "{}", ended.stdout);
    sandbox.run("run my.toml").assert_failed(1, &[phrase]);

    let depot = example("depot");
    let looping = depot[..depot.find("[[expect]]").unwrap()].to_owned()
        + driver("ping", "lamp.On", "valve.Open").as_str()
        + driver("pong", "valve.Open", "lamp.On").as_str();
    for (expectation, status) in [
        ("eventually = 'events.devices_halted == 1'", 0),
        ("always = 'events.devices_halted == 0'\nuntil = '1s'", 1),
    ] {
        sandbox.write("my.toml", format!("{looping}[[expect]]\n{expectation}"));
        assert_eq!(sandbox.run("test my.toml").status, Some(status), "{expectation}");
    }
}

#[test]
fn a_folder_runs_each_test_on_its_seeds_and_junit_counts_them() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "suite/deep/good.toml",
        format!("\u{feff}include = ['part.toml']\n{}", example("tests/blockade"))
            .replace('\n', "\r\n"),
    );
    sandbox.write("suite/deep/part.toml", "market.tax = 0.1");
    sandbox.write("suite/._junk.toml", [0, 5, 22]);
    sandbox.write(
        "suite/bad.toml",
        example("depot").replace(">= 50", "< 50").replace("two stacks", r#"<b> & \"\u0007 ]]>"#),
    );
    sandbox.run("test suite").assert_failed(1, &["1 of 4 runs failed"]);
    sandbox.write("suite/broken.toml", "seed = ");
    sandbox.run("test suite --junit out.xml").assert_failed(2, &["suite/broken.toml:1"]);
    let script = "import sys, xml.etree.ElementTree as xml
import datetime
root = xml.parse(sys.argv[1]).getroot()
assert float(root.get('time')) > 0
assert all(float(it.get('time')) >= 0 for it in [*root, *root.iter('testcase')])
assert all(datetime.datetime.fromisoformat(it.get('timestamp')) for it in root)
print([root.get(it) for it in ('tests', 'failures', 'errors')], len(root), len(root.findall('.//testcase')))
print(ascii(root.find('.//failure/..').get('name')), root.find('.//failure').text.splitlines()[-1])";
    let seen = orrery_testing::output_of(
        Command::new("python3").args(["-c", script]).arg(sandbox.path("out.xml")),
    );
    assert_eq!(seen, "['13', '1', '1'] 5 13\n'<b> & \"\\ufffd ]]> are kept back' at tick 0 (0s)");
    sandbox
        .run("test suite --junit suite/bad.toml")
        .assert_failed(2, &["would overwrite the scenario"]);
}

#[test]
fn a_timeline_plays_the_same_in_a_test_and_on_shards() {
    let sandbox = Sandbox::new();
    for name in ["errands", "blockade", "outage"] {
        sandbox.write("my.toml", example(&format!("tests/{name}")));
        let tested = sandbox.json("test my.toml --seed 1");
        // A test also runs the tick at the scenario's length.
        let length = sandbox.json("run my.toml")["sim_seconds"].as_f64().unwrap() + 0.01;
        assert_eq!(
            sandbox.json(&format!("run my.toml --shards 2 --for {length}s"))["digest"],
            tested["runs"][0]["digest"]
        );
    }
}

#[test]
fn a_refused_order_is_told_of_and_misleads_no_later_one() {
    let sandbox = Sandbox::new();
    let scenario = "seed = 1\nlength = '3m'\nmap.chains = [['A', 'B', 'C']]\nsites = [{ system = 'B', owner = 'Azure', kind = 'farm' }]
        fleets = [{ name = 'f', faction = 'Azure', ships = ['fighter'], from = 'A' }]
        timeline = [
            { at = 1, travel = { fleet = 'f', to = 'C' } }, { at = 20, travel = { fleet = 'f', to = 'B' } }, { at = 40, cancel = 'f' },
            { at = 50, reroute = { fleet = 'f', to = 'A' } }, { at = 60, dock = 'f' },
        ]
        expect = [{ at = '3m', that = 'fleet.f.system == B and fleet.f.state == docked' }]";
    sandbox.write("my.toml", scenario);
    assert_eq!(sandbox.json("test my.toml")["ok"], true);
    sandbox.write("my.toml", scenario.replace("== B", "== C"));
    assert!(
        sandbox
            .run("test my.toml")
            .stdout
            .contains("note: `travel` for `f` failed at tick 612: moved")
    );
    sandbox
        .run("test my.toml --set timeline.4.at=4m")
        .assert_failed(2, &["`dock` at 4m would never happen"]);
}

#[test]
fn a_system_or_a_faction_that_a_command_creates_can_be_inspected() {
    let sandbox = Sandbox::new();
    let scenario = "seed = 1\nlength = '5m'\nmap.chains = [['Sol', 'Vega']]\ntimeline = [
        { at = '1s', command = { type = 'create_faction', faction = 'Gilt' } },
        { at = '1s', command = { type = 'create_system', zone = 'Nova' } },
        { at = '2m', command = { type = 'remove_system', zone = 'Nova' } },
        { at = '3m', command = { type = 'create_system', zone = 'Nova', owner = 'Gilt' } }]";
    sandbox.write("my.toml", scenario);
    let inspect = |what: &str| sandbox.json(&format!("inspect my.toml {what}"));
    assert!(inspect("Nova.owner --at 1m")["fields"][0]["value"].is_null());
    assert_eq!(inspect("Nova.owner")["fields"][0]["value"], "Gilt");
    assert_eq!(inspect("faction.Gilt.systems")["fields"][0]["value"], 1);
    sandbox.run("inspect my.toml system.Nora").assert_failed(2, &["unknown system `Nora`"]);
}
