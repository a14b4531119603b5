//! One machine, one SQLite file: whatever is killed, the galaxy is that of an undisturbed run.

use std::time::Duration;

use orrery_kernel::{Id, Rng, Tick};
use serde_json::Value;

use crate::support::{SMALL, Sandbox, of_kind, signal, wait_until};

const RESULTS: &str = "--events events.jsonl --json";

fn pids(status: &Value) -> Vec<u32> {
    status["shards"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["pid"].as_u64().unwrap() as u32)
        .collect()
}

#[test]
fn run_replaces_each_shard_that_is_killed_in_turn() {
    let sandbox = Sandbox::new();
    let scenario = format!("{SMALL} --for 1h");
    let store = sandbox.store("world.db");
    let mut rng = Rng::new(1, Id::root(0), "moments", Tick(0));
    let run = store.start(&format!("run {scenario} --shards 3 --replay-budget 100ms {RESULTS}"));
    // The oldest goes first, and so the leader is among them.
    for pid in pids(&store.wait_for_team(3)) {
        let before = store.wait_for_team(3);
        std::thread::sleep(Duration::from_millis(rng.below(200) as u64));
        signal(pid, "KILL");
        store.wait_for_epoch_after(&before);
    }
    let ended = run.wait();
    sandbox.assert_undisturbed(&ended, &scenario);
    assert!(
        ended.json()["recoveries"].as_u64() >= Some(3) && ended.json()["resumed_from_tick"] == 0
    );
}

#[test]
fn a_kill_during_a_checkpoint_and_then_during_the_recovery() {
    let scenario = "battle --set zones=3 --set ships=20 --set factions.0.brain=doomed --for 10m";
    let sandbox = Sandbox::faulty();
    let store = sandbox.store("world.db");
    let serve = store
        .start(&format!("serve {scenario} --shards 3 --replay-budget 1h --outage off {RESULTS}"));
    store.wait_for_team(3);
    store.order("checkpoint");
    let before = store.wait_for_team(3);
    sandbox.write("die-while-replaying", "");
    sandbox.write("die-while-saving", "");
    // The request outlives both deaths, and is met in the end.
    store.order("checkpoint");
    wait_until("both have died", || serve.log().matches("SIGKILL").count() == 2);
    assert!(
        !sandbox.path("die-while-saving").exists() && !sandbox.path("die-while-replaying").exists()
    );
    store.wait_for_epoch_after(&before);
    store.order("speed 1000000");
    sandbox.assert_undisturbed(&serve.wait(), scenario);
}

#[test]
fn a_shard_frozen_past_its_lease_does_no_harm_and_joins_again() {
    let sandbox = Sandbox::new();
    let scenario = format!("{SMALL} --for 20m");
    let store = sandbox.store("world.db");
    let serve =
        store.start(&format!("serve {scenario} --shards 3 --speed 5 --outage off {RESULTS}"));
    for holds_lease in [true, false] {
        let before = store.wait_for_team(3);
        let victim = before["shards"]
            .as_array()
            .unwrap()
            .iter()
            .position(|it| it["holds_lease"] == holds_lease);
        let pid = pids(&before)[victim.unwrap()];
        signal(pid, "STOP");
        store.wait_for_epoch_after(&before);
        store.wait_for_team(2);
        signal(pid, "CONT");
    }
    store.wait_for_team(3);
    store.order("speed 1000000");
    sandbox.assert_undisturbed(&serve.wait(), &scenario);
}

#[test]
fn a_stop_does_not_wait_for_ever_on_a_frozen_shard() {
    let sandbox = Sandbox::new();
    let store = sandbox.store("world.db");
    let serve = store.start(&format!("serve {SMALL} --shards 2"));
    signal(pids(&store.wait_for_team(2))[1], "STOP");
    let ended = serve.stop("TERM");
    // If the other shard gives the frozen one up before it hands anything over, it seals the store alone.
    if ended.status == Some(0) {
        assert!(ended.stderr.contains("the store is sealed"), "{}", ended.stderr);
    } else {
        ended.assert_failed(3, &["a shard did not drain, and was killed"]);
    }
    assert_eq!(store.run(&format!("run {SMALL} --for 2m --json")).json()["audit"]["ok"], true);
}

#[test]
fn an_interrupted_run_resumes_on_one_three_and_two_shards() {
    let sandbox = Sandbox::new();
    let scenario = format!("{SMALL} --for 1h");
    let store = sandbox.store("world.db");
    let command = format!("run {scenario} --replay-budget 50ms {RESULTS}");

    let run = store.start(&format!("{command} --shards 1"));
    store.wait_for("it has a checkpoint", |status| status["checkpoints"][1].is_u64());
    assert_eq!(run.stop("KILL").status, None);

    let killed = store.status();
    let run = store.start(&format!("{command} --shards 3"));
    store.wait_for_epoch_after(&killed);
    store.wait_for_team(3);
    run.stop("TERM")
        .assert_failed(3, &["the store is sealed at tick", "the same command resumes it"]);
    let sealed = store.status();
    assert_eq!(sealed["state"], "sealed");

    let ended = store.run(&format!("{command} --shards 2"));
    sandbox.assert_undisturbed(&ended, &scenario);
    assert_eq!(ended.json()["resumed_from_tick"], sealed["tick"]);
    assert_eq!(ended.json()["recoveries"], 0);

    let again = store.run(&command);
    sandbox.assert_undisturbed(&again, &scenario);
    assert_eq!(again.json()["resumed_from_tick"], 108_000);
}

#[test]
fn a_finished_run_can_be_taken_further_but_not_back() {
    let sandbox = Sandbox::new();
    let store = sandbox.store("world.db");
    store.run(&format!("run {SMALL} --for 2m --json")).json();
    let scenario = format!("{SMALL} --for 5m");
    sandbox.assert_undisturbed(&store.run(&format!("run {scenario} {RESULTS}")), &scenario);
    let events = sandbox.read("events.jsonl");
    store
        .run(&format!("run {SMALL} --for 1m {RESULTS}"))
        .assert_failed(2, &["is at 5m already", "ctl restore"]);
    assert_eq!(sandbox.read("events.jsonl"), events);
}

#[test]
fn five_thousand_ships_enter_a_dilated_zone_whose_shard_is_killed_and_each_exists_once() {
    let sandbox = Sandbox::new();
    let fleet =
        format!("{{ faction = 'Azure', ships = {:?}, from = 'A', to = 'B' }},", ["fighter"; 50]);
    let rest = "map.chains = [['A', 'B']]\ngalaxy.hop = '6s'\njourneys.stagger_start = true";
    sandbox.write(
        "rush.toml",
        format!("seed = 1\nlength = 0\n{rest}\nfleets = [{}]", fleet.repeat(100)),
    );
    let store = sandbox.store("world.db");
    let options =
        format!("--shards 2 --threads 1 --lease 20s --outage off --no-dilation {RESULTS}");
    let served = store.start(&format!("serve rush.toml --for 14s --speed 0.01 {options}"));
    let before = store
        .wait_for("it runs", |it| it["state"] == "running" && it["shards"][1]["partitions"] != 0);
    for verb in ["pause", "pin B", "dilate B 30", "move B 2", "speed 1", "step 90"] {
        store.order(verb);
    }
    store.wait_for("some are there", |it| it["tick"].as_u64() >= Some(90));
    signal(pids(&before)[1], "KILL");
    store.wait_for("it recovers", |it| it["epoch"] == 2 && it["state"] == "paused");
    store.order("resume");

    let result = served.wait().json();
    let events = sandbox.json_lines::<Value>("events.jsonl");
    assert_eq!((&result["counts"]["ships"], &result["audit"]["ok"]), (&5000.into(), &true.into()));
    let arrivals =
        Vec::from_iter(of_kind(&events, "arrived").map(|it| it["tick"].as_u64().unwrap()));
    assert!(arrivals.len() == 100 && arrivals[10] < 90 && arrivals[90] > 90, "{arrivals:?}");
    assert_eq!(of_kind(&events, "dilated").next().unwrap()["factor"], 30);
    assert_eq!(sandbox.json("replay world.db")["digest"], result["digest"]);
}
