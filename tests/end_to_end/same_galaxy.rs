//! The promise: one digest and one events file, wherever the actors run.

use orrery_kernel::{Helpers, Lockstep, Tick, codec};

use crate::support::{Sandbox, load};

const FRONTIER: (&str, &[&str]) = (
    "frontier",
    &["zones=40", "ships=400", "hop=30s", "navy.rest=3m", "war.siege_time=4m", "length=25m"],
);
/// Its mail arrives on a beat, and its live zones see a war.
const FRONTIER_ON_A_BEAT: (&str, &[&str]) = (
    "frontier",
    &["zones=30", "ships=200", "hop=30s", "mail_beat=5s", "navy.rest=3m", "length=12m"],
);
const TRAFFIC: (&str, &[&str]) = ("traffic", &["zones=100", "fleets=1000", "length=1h"]);
const BATTLE: (&str, &[&str]) = ("battle", &["zones=4", "ships=60", "length=40s"]);

fn run_command((name, settings): (&str, &[&str])) -> String {
    format!("run {name} --set {}", settings.join(" --set "))
}

fn digest_and_events(sandbox: &Sandbox, command: &str) -> (String, String) {
    let result = sandbox.json(&format!("{command} --events events.jsonl"));
    assert_eq!(result["audit"]["ok"], true);
    (result["digest"].as_str().unwrap().to_owned(), sandbox.read("events.jsonl"))
}

fn compare_placements(sandbox: &Sandbox, command: &str) -> Result<(String, String), String> {
    let reference = digest_and_events(sandbox, &format!("{command} --shards 1 --threads 1"));
    for (shards, threads) in [(1, 2), (2, 1), (2, 2), (3, 1), (3, 2)] {
        let placement = format!("--shards {shards} --threads {threads}");
        match digest_and_events(sandbox, &format!("{command} {placement}")) {
            (digest, _) if digest != reference.0 => return Err(format!("digest on {placement}")),
            (_, events) if events != reference.1 => return Err(format!("events on {placement}")),
            _ => {}
        }
    }
    Ok(reference)
}

/// Runs each stretch on its own number of workers, from the saved bytes of the one before.
fn in_stretches(
    (name, settings): (&str, &[&str]),
    stretches: impl Fn(u64) -> Vec<(u64, usize)>,
) -> (String, String) {
    let scenario = load(name, settings);
    let end = scenario.start.shared.tick_rate.ticks(scenario.galaxy.settings().length.0);
    let mut stage = Lockstep::new(&scenario.galaxy, scenario.start, 1);
    let mut lines = String::new();
    for (until, workers) in stretches(end) {
        let saved = codec::to_saved(&stage.save());
        stage = Lockstep::new(&scenario.galaxy, codec::from_saved(&saved).unwrap(), workers);
        for event in stage.run_until(Tick(until)).unwrap() {
            lines += &(serde_json::to_string(&event).unwrap() + "\n");
        }
    }
    (stage.summarise().digest.to_string(), lines)
}

/// The pinned digest may change only with the rules.
#[track_caller]
fn check(scenario: (&str, &[&str]), pinned_digest: &str) {
    let sandbox = Sandbox::new();
    let command = run_command(scenario);
    let reference = compare_placements(&sandbox, &command).unwrap();
    assert!(reference.1.lines().count() > 10, "something happened");
    assert!(in_stretches(scenario, |end| vec![(end / 2 + 1, 2), (end, 5)]) == reference);
    let reseeded = digest_and_events(&sandbox, &format!("{command} --seed 2"));
    assert!(reseeded.0 != reference.0 && reseeded.1 != reference.1);
    assert_eq!(reference.0, pinned_digest);
}

#[test]
fn frontier_is_the_same_anywhere() {
    check(FRONTIER, "bd52ce206f27f4b1502dcc904ed09405");
}

#[test]
fn frontier_on_a_beat_is_the_same_anywhere() {
    check(FRONTIER_ON_A_BEAT, "4206c72005757713c72815bd6f18d858");
}

#[test]
fn traffic_is_the_same_anywhere() {
    check(TRAFFIC, "6e4f9750166752c0e39d002ec9a131e2");
}

#[test]
fn battle_is_the_same_anywhere() {
    check(BATTLE, "32262127c263edb994bc922c4d8888b4");
}

#[test]
fn one_great_battle_is_the_same_on_any_number_of_threads() {
    let designs = "battle.designs=['fighter','interceptor','gunship','lancer']";
    let frail = ["ships=1700", "catalog.hulls.dart.durability_hp=20", designs];
    let scenario = load("battle", &frail);
    let [alone, helped @ ..] = [0, 1, 4].map(|helpers| {
        let mut stage = Lockstep::new(&scenario.galaxy, scenario.start.clone(), 1);
        stage.sole_worker().set_helpers(Helpers::new(helpers));
        stage.run_until(Tick(120)).unwrap();
        stage.summarise()
    });
    assert!(alone.totals.activity.hits > 1000 && alone.census.ships.count < 1700);
    assert!(helped.iter().all(|it| it.digest == alone.digest));
}

#[test]
fn an_erratic_actor_fails_the_comparison() {
    let command = "run duel --for 1s --set factions.0.brain=erratic";
    let difference = compare_placements(&Sandbox::faulty(), command).unwrap_err();
    assert_eq!(difference, "digest on --shards 1 --threads 2");
}

#[test]
fn a_fight_restored_at_every_tick_ends_the_same() {
    // Every kind of weapon, more enemies than a sensor can track, and frail enough for some to die.
    let designs = "battle.designs=['fighter','interceptor','gunship','lancer']";
    let fight =
        ("battle", &["ships=70", "length=9s", "catalog.hulls.dart.durability_hp=50", designs][..]);
    let unbroken = in_stretches(fight, |end| vec![(end, 1)]);
    assert!(unbroken.1.contains("destroyed"));
    assert!(in_stretches(fight, |end| (1..=end).map(|tick| (tick, 1)).collect()) == unbroken);
}

#[test]
fn the_processors_own_maths_does_not_show() {
    let sandbox = Sandbox::new();
    let command = run_command(BATTLE);
    let mut plain = sandbox.command(&format!("{command} --json"));
    // This changes the bits of the C library's sin, exp and pow.
    plain.env("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX");
    let plain: serde_json::Value = serde_json::from_slice(&plain.output().unwrap().stdout).unwrap();
    assert_eq!(plain["digest"], sandbox.json(&command)["digest"]);
}
