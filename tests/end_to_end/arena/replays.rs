use serde_json::{Value, json};

use super::ticks_of;
use crate::reports::look;
use crate::support::{Sandbox, project_root};

const MATCH: &str = "arena match --brains kiter.v1,brawler.v1 --seed 3 --replays plain";
const REPLAY: &str = "out/duel/3+kiter.v1+brawler.v1.replay";

fn played() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&format!("{MATCH} --out out"))["replay"], REPLAY);
    let lines = sandbox.read(REPLAY).lines().map(String::from).collect();
    (sandbox, lines)
}

fn edited(lines: &[String], line: usize, edit: impl FnOnce(&mut Value)) -> String {
    let (mut lines, mut value) = (lines.to_vec(), serde_json::from_str(&lines[line]).unwrap());
    edit(&mut value);
    lines[line] = value.to_string();
    lines.join("\n")
}

#[test]
fn a_match_is_the_same_alone_in_a_batch_and_in_another_process() {
    let (sandbox, _) = played();
    sandbox.json(&format!("{MATCH} --out again"));
    sandbox.json("arena tournament --brains brawler.v1,doctrine.v1,kiter.v1 --seeds 1..4 --threads 3 --replays plain --out batch");
    for folder in ["again", "batch"] {
        assert!(sandbox.read(&REPLAY.replace("out", folder)) == sandbox.read(REPLAY), "{folder}");
    }
    assert!(
        ticks_of(&sandbox, REPLAY)
            != ticks_of(&sandbox, &REPLAY.replace("out/duel/3", "batch/duel/4"))
    );
    assert_eq!(sandbox.json("replay batch")["replays"], 24);
}

#[test]
fn a_replay_is_compressed_unless_it_is_wanted_plain_or_not_at_all() {
    let (sandbox, _) = played();
    let command = MATCH.replace(" --replays plain", "");
    let size = |folder| sandbox.path(&REPLAY.replace("out", folder)).metadata().unwrap().len();
    let result = sandbox.json(&format!("{command} --out small"));
    assert!(size("small") < size("out") / 3);
    assert_eq!(sandbox.json("replay small")["replays"], 1);

    assert_eq!(
        sandbox.json(&format!("{command} --replays none --out bare"))["digest"],
        result["digest"]
    );
    assert!(size("bare") < 2000);
    assert_eq!(sandbox.json("arena ratings bare"), sandbox.json("arena ratings small"));
    let bare = REPLAY.replace("out", "bare");
    sandbox.run(&format!("replay {bare}")).assert_failed(2, &["only the match's result"]);
    sandbox.json(&format!("{command} --out bare"));
    assert_eq!(size("bare"), size("small"));

    let mut bytes = std::fs::read(sandbox.path(&bare)).unwrap();
    sandbox.write("cut.replay", &bytes[..bytes.len() / 2]);
    sandbox.run("replay cut.replay").assert_failed(2, &["truncated"]);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    sandbox.write("flipped.replay", bytes);
    sandbox.run("replay flipped.replay").assert_failed(2, &["again"]);
}

#[test]
fn a_match_is_an_ordinary_run() {
    let sandbox = Sandbox::new();
    let result = sandbox.json(&format!("{MATCH} --out out"));
    sandbox.json("run duel --seed 3 --set factions.0.brain=kiter.v1 --set factions.1.brain=brawler.v1 --events events");
    let events = sandbox.read("events");
    let death: Value =
        serde_json::from_str(events.lines().find(|it| it.contains("destroyed")).unwrap()).unwrap();
    assert_eq!(result["ending"], "destruction");
    assert_eq!(death["tick"].as_u64().unwrap() + 1, result["ticks"].as_u64().unwrap());
    assert_eq!(death["faction"], ["Crimson", "Azure"][result["winner"].as_u64().unwrap() as usize]);
}

#[test]
fn an_altered_replay_names_the_first_tick_that_differs() {
    let (sandbox, lines) = played();
    let check = |text: String, phrase: &str| {
        sandbox.write("altered.replay", text);
        sandbox.run("replay altered.replay").assert_failed(1, &[phrase]);
    };
    for tick in [1, 437, 438, lines.len() - 3] {
        let altered =
            edited(&lines, tick + 1, |it| it["commands"][1][1][1] = json!({"turn": 0.1234}));
        check(altered, &format!("differs at tick {tick}:"));
    }
    check(edited(&lines, 101, |it| it["commands"][0] = json!([])), "differs at tick 100:");
    check(
        edited(&lines, 61, |it| it["digest"] = json!("0")),
        "tick 60: the zone's digest, which agreed at tick 30",
    );
    check(edited(&lines, 0, |it| it["seed"] = json!(4)), "differs at tick 0:");
    check(
        edited(&lines, lines.len() - 1, |it| it["outcome"]["winner"] = json!(null)),
        "the result is not as recorded",
    );

    std::fs::copy(sandbox.path("altered.replay"), sandbox.path("out/altered.replay")).unwrap();
    sandbox
        .run("replay out")
        .assert_failed(1, &["out/altered.replay: the replay differs", "1 of 2 replays"]);
    sandbox.write("windows.txt", lines.join("\r\n"));
    assert_eq!(
        sandbox.json("replay windows.txt")["digest"],
        sandbox.json(&format!("replay {REPLAY}"))["digest"]
    );
}

#[test]
fn a_truncated_or_foreign_replay_is_refused_with_the_reason() {
    let (sandbox, lines) = played();
    let whole = lines.join("\n");
    let last = lines.len() - 1;
    let cases = [
        (String::new(), "truncated"),
        (whole[..40].into(), "truncated"),
        (whole[..whole.len() / 2].into(), "truncated"),
        (whole[..whole.len() - 1].into(), "truncated"),
        (lines[..last].join("\n"), "truncated"),
        (
            [&lines[..50], &lines[last..]].concat().join("\n"),
            "bad.replay:51: the replay is damaged: it is truncated",
        ),
        (
            [&lines[..50], &lines[51..]].concat().join("\n"),
            "bad.replay:51: the replay is damaged: tick 49 is missing",
        ),
        (edited(&lines, 0, |it| it["rules"] = json!(1)), "played under rules version 1"),
        (edited(&lines, 0, |it| it["orrery_replay"] = json!(2)), "replay format 2"),
        (edited(&lines, 0, |it| it["scenario"]["catalog"] = json!("0")), "another catalog"),
        ("seed = 1".into(), "it is not a replay"),
    ];
    for (text, reason) in cases {
        sandbox.write("bad.replay", text);
        sandbox.run("replay bad.replay").assert_failed(2, &[reason]);
    }
}

#[test]
fn a_replay_knows_its_scenario_by_place_and_content() {
    let sandbox = Sandbox::new();
    let duel = std::fs::read_to_string(project_root().join("scenarios/duel.toml")).unwrap();
    let own = "map.chains = [['Sol']]\nfactions = [{ name = 'A', brain = 'mine' }, { name = 'B' }]
        fleets = [{ faction = 'A', ships = ['hauler'], from = 'Sol' }]";
    let duel = format!("{own}\n{duel}");
    sandbox.write("my.toml", &duel);
    sandbox.json(&format!(
        "{MATCH} --scenario my.toml --for 20s --set battle.spacing_m=400 --out out"
    ));
    for (text, refusal) in [
        (format!("# A note.\n{duel}\n[market]\ntax = 0.3"), None),
        (format!("{duel}\n[catalog.hulls.dart]\narmour_hp = 41"), Some("another catalog")),
        (format!("{duel}\n[systems]\nradius_m = 2600"), Some("have changed since it was played")),
    ] {
        sandbox.write("my.toml", text);
        match refusal {
            Some(reason) => sandbox.run("replay out").assert_failed(2, &[reason]),
            None => assert_eq!(sandbox.json("replay out")["replays"], 1),
        }
    }
    std::fs::remove_file(sandbox.path("my.toml")).unwrap();
    sandbox.write("moved.toml", duel);
    sandbox.run("replay out").assert_failed(2, &["my.toml, is not there", "--scenario"]);
    sandbox.json("replay out --scenario moved.toml");
}

#[test]
fn a_replay_needs_no_brain_even_if_its_brains_broke_the_rules() {
    let sandbox = Sandbox::faulty();
    let result =
        sandbox.json("arena match --brains erratic,boundless --replays plain --for 5s --out out");
    let replay = sandbox.path(result["replay"].as_str().unwrap());
    assert_eq!(
        Sandbox::new().json(&format!("replay {}", replay.display()))["digest"],
        result["digest"]
    );
}

#[test]
fn a_match_that_runs_its_time_is_scored_as_its_scenario_says() {
    let sandbox = Sandbox::new();
    let lines = "--set battle.lines=[['hauler'],['gunship']] --set battle.gap_m=300 --set battle.spacing_m=100";
    for (rule, length, winner) in [
        ("points", 20, json!(1)),
        ("points", 1, json!(null)),
        ("draw", 20, json!(null)),
        ("first", 20, json!(0)),
        ("second", 1, json!(1)),
    ] {
        let options =
            format!("{lines} --set arena.at_time={rule} --for {length}s --out {rule}{length}");
        let result =
            sandbox.json(&format!("arena match --brains doctrine.v1,doctrine.v1 {options}"));
        assert!(result["ending"] == "time" && result["winner"] == winner, "{rule}: {result}");
    }
}

#[test]
fn a_replay_can_be_watched() {
    let sandbox = Sandbox::new();
    let result = sandbox.json("arena match --scenario skirmish --brains <img>=brawler.v1,kiter.v1 --out out --report one.html");
    sandbox.json(&format!("replay {} --report two.html", result["replay"].as_str().unwrap()));
    assert!(sandbox.read("one.html") == sandbox.read("two.html"));
    let Some(seen) = look(&sandbox, "one.html") else { return };
    let text = seen["text"].as_str().unwrap();
    for phrase in
        ["<img> against kiter.v1", "0 of 3 left", "lost", result["digest"].as_str().unwrap()]
    {
        assert!(text.contains(phrase), "no `{phrase}` in {text}");
    }
    assert!(seen["maps"][0] != seen["maps"][1] && seen["maps"][1] == seen["maps"][2]);
}

/// Never write it again once it is released.
#[test]
fn the_results_in_a_replay_of_format_1_can_be_rated() {
    let standings = Sandbox::new()
        .json(&format!("arena ratings {}", project_root().join("tests/golden").display()));
    let result = &standings["results"][0];
    assert!(
        result["sides"] == json!(["kiter.v1", "brawler.v1"]) && result["ticks"] == 30,
        "{result}"
    );
}
