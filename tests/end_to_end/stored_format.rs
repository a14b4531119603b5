//! Stores that releases have written. Every later release must open them, whole.
//!
//! Never write one again once it is released. A new format adds one of its own.

use orrery_kernel::codec::{from_saved, to_saved};
use serde_json::Value;

use crate::support::{Sandbox, project_root};

/// In format 1 it has a pinned and dilated zone, an outage, tasks under way, halted fleets, a fight, a siege,
/// and a player with a fleet, gates and an order. It is sealed at four minutes.
/// Format 2 is the same world, served on from there.
pub(crate) const GOLDEN_WORLD: &str = "frontier --set zones=12 --set ships=150 --set live=1 --set hop=20s \
    --set navy={rest='1m',squadron_ships=4,designs=['fighter','interceptor','gunship','lancer']} \
    --set economy.accounts=1m --set transit_events.pirates.chance=0.1";

pub(crate) fn golden(name: &str) -> Vec<u8> {
    std::fs::read(project_root().join("tests/golden").join(name)).unwrap()
}

#[test]
fn format_1_opens_whole_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("world.db", golden("format-1.db"));
    let store = sandbox.store("world.db");
    assert_eq!(store.status()["state"], "sealed");

    let stored =
        store.run(&format!("run {GOLDEN_WORLD} --for 4m --events events.jsonl --json")).json();
    let events = sandbox.read("events.jsonl");
    assert_eq!(stored["audit"]["ok"], true);
    for (count, expected) in
        [("ships", 139), ("hops", 333), ("delivered", 4600), ("shots", 1601), ("events", 1887)]
    {
        assert_eq!(stored["counts"][count], expected, "{count}");
    }
    assert!(events.as_bytes() == golden("format-1.jsonl"));

    let ada = &store.ctl("export 16777215.1").json()["state"]["Player"]["portfolio"];
    assert!(ada["name"] == "ada" && ada["credits"] == 2956, "{ada}");
    assert_eq!(ada["ships"]["4.15"]["fleet"], "first");

    let later = store
        .run(&format!("run {GOLDEN_WORLD} --for 20m --shards 2 --events events.jsonl --json"))
        .json();
    assert!(later["resumed_from_tick"] == 7200 && later["audit"]["ok"] == true);
    assert!(later["counts"]["delivered"].as_u64() > stored["counts"]["delivered"].as_u64());
    assert!(sandbox.read("events.jsonl").starts_with(&events));
}

#[test]
fn format_2_opens_whole_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("world.db", golden("format-2.db"));
    let store = sandbox.store("world.db");
    assert_eq!(store.status()["state"], "sealed");
    let later =
        store.run(&format!("run {GOLDEN_WORLD} --for 20m --shards 2 --events events.jsonl --json"));
    assert_eq!(later.json()["audit"]["ok"], true);
    let events = [golden("format-1.jsonl"), golden("format-2.jsonl")].concat();
    assert!(sandbox.read("events.jsonl").as_bytes().starts_with(&events));
}

#[test]
fn a_world_that_began_in_format_2_opens_whole_and_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("world.db", golden("format-2-new.db"));
    sandbox.write("world.toml", golden("format-2-new.toml"));
    let later = sandbox
        .store("world.db")
        .run("run world.toml --for 21m --shards 2 --events events.jsonl --json")
        .json();
    assert!(later["resumed_from_tick"] == 18_000 && later["audit"]["ok"] == true);
    let events = sandbox.read("events.jsonl");
    assert!(events.as_bytes().starts_with(&golden("format-2-new.jsonl")));
    assert!(
        events.contains(r#""kind":"fight_flown","zone":"Pit""#),
        "the fight goes on to its end"
    );

    // The chip has counted on, the offer has lapsed, and the service has returned the deposit.
    for (path, expected) in [
        ("clock.memory.13", 14),
        ("clock.registers.r0", 28),
        ("player.ada.hangar.ore", 30),
        ("player.bob.credits", 100_000),
        ("service.bank/bob.state.deposits", 1),
        ("system.Nova.stations", 1),
    ] {
        let inspected = sandbox.json(&format!("inspect world.db {path}"));
        assert_eq!(inspected["fields"][0]["value"], expected, "{path}");
    }
}

#[test]
fn only_a_world_that_is_older_than_the_limits_may_pass_them() {
    let sandbox = Sandbox::new();
    let past_limit = format!("{GOLDEN_WORLD} --set catalog.goods.{}.price=1", "x".repeat(65));
    let new = sandbox.store("new.db");
    new.run(&format!("run {past_limit} --for 1s")).assert_failed(2, &["has 65 characters"]);
    assert!(!sandbox.path("new.db").exists());
    new.run(&format!("run {GOLDEN_WORLD} --for 1s --json")).json();
    new.run(&format!("run {past_limit} --for 2s --upgrade"))
        .assert_failed(2, &["has 65 characters"]);

    sandbox.write("old.db", golden("format-1.db"));
    let old = sandbox.store("old.db");
    // An upgrade cannot change these two, whose defaults are newer than the store.
    let past_limit = format!("{past_limit} --set device_rate=0 --set battle.gap_m=0");
    // The first run stores the long name. The Helm chart passes `--upgrade` at every start.
    for options in ["--for 241s --upgrade", "--for 242s", "--for 243s --upgrade", "--dry-run"] {
        let ended = old.run(&format!("run {past_limit} {options} --json"));
        ended.json();
        assert!(ended.stderr.contains("a new world would be refused"), "{}", ended.stderr);
    }
}

#[test]
fn every_format_has_a_golden_store() {
    for format in 1..=orrery_store::FORMAT {
        assert!(!golden(&format!("format-{format}.db")).is_empty());
    }
}

/// The library's types that a user's brain, behaviour or strategy can save as part of itself.
#[derive(serde::Serialize, serde::Deserialize)]
struct Memory {
    name: orrery::Name,
    actions: Vec<orrery::Action>,
    command: orrery::PilotCommand,
    advert: orrery::Advert,
    bodies: Vec<orrery::BodyKind>,
    notices: Vec<orrery::Notice>,
    refusals: Vec<orrery::Refusal>,
    fitting: orrery::Fitting,
    hold: Vec<orrery::Stowed>,
    weights: orrery::Weights,
}

/// Later releases may have added fields.
fn assert_holds(now: &Value, then: &Value) {
    match (now, then) {
        (_, Value::Object(fields)) => {
            for (key, it) in fields.iter() {
                assert_holds(&now[key], it);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (now, then) in now.iter().zip(then) {
                assert_holds(now, then);
            }
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn library_types_in_an_extensions_memory_are_read_whole() {
    // The MessagePack's own values, written as JSON so that they can be read.
    let then: Value = serde_json::from_slice(&golden("format-1.memory.json")).unwrap();
    let memory: Memory = from_saved(&to_saved(&then)).unwrap();
    assert_holds(&from_saved(&to_saved(&memory)).unwrap(), &then);
}
