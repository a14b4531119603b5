//! What a real OTLP receiver gets from a cluster.

use std::collections::BTreeSet;

use orrery_testing::{Collector, Postgres, Span};

use super::*;
use crate::support::{signal, wait_until};

/// All of the first trace that has a span as wanted, and spans with these names.
#[track_caller]
pub(super) fn trace(
    collector: &Collector,
    is_wanted: impl Fn(&Span) -> bool,
    names: &[&str],
) -> Vec<Span> {
    let mut found = None;
    wait_until(&format!("a trace has {names:?}"), || {
        std::thread::sleep(Duration::from_millis(200));
        let all = collector.spans();
        let around = |one: &Span| {
            Vec::from_iter(
                all.iter().filter(|it| it.get("Trace ID") == one.get("Trace ID")).cloned(),
            )
        };
        let is_whole = |spans: &Vec<Span>| {
            let has = |key, value| spans.iter().any(|it| it.get(key) == value);
            let mut parents = spans.iter().map(|it| it.get("Parent ID"));
            names.iter().all(|&name| has("Name", name))
                && parents.all(|id| id.is_empty() || has("ID", id))
        };
        found = all.iter().filter(|it| is_wanted(it)).map(around).find(is_whole);
        found.is_some()
    });
    found.unwrap()
}

pub(super) fn shards_of<'s>(spans: &'s [Span], name: &str) -> BTreeSet<&'s str> {
    spans.iter().filter(|it| it.get("Name") == name).map(|it| it.get("orrery.shard")).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn one_trace_follows_a_command_a_warp_a_checkpoint_or_a_recovery_across_shards() {
    let (Some(postgres), Some(collector)) = (Postgres::start(), Collector::start()) else { return };
    let sandbox = town().traced(&collector.endpoint, &["OTEL_TRACES_SAMPLER=always_on"]);
    let store = sandbox.store(&postgres.database("traces"));
    let options = format!("town.toml --set galaxy.hop=1s --threads 1 --store {}", store.name);
    let [first, second] = [(); 2].map(|()| Served::start(&sandbox, &options));
    store.wait_for_team(2);
    let is_second = |it: &Span| it.get("Name") == "work" && it.get("orrery.shard") == "2";
    trace(&collector, is_second, &["tick", "wait", "turns", "mail"]);
    store.order("move C 1");
    let ship = second.backend().await.enrol("ada", "Azure", "fighter", "C").await;
    let ada = second.connect(Role::Pilot, "ada").await;
    ada.take_the_helm(&ship).await;
    let is_act =
        |it: &Span| it.get("orrery.command") == "act" && it.get("orrery.result") == "accepted";
    let command = trace(&collector, is_act, &["command", "journal", "apply"]);
    assert_eq!(
        ["command", "apply"].map(|it| shards_of(&command, it)),
        [["2"].into(), ["1"].into()]
    );

    let journey = ada.must(json!({"type": "travel", "ship": ship, "to": "D"})).await["id"].take();
    let names = ["order", "depart", "enter", "arrive"];
    let warp = trace(&collector, |it| journey == it.get("orrery.fleet"), &names);
    assert_eq!(["order", "depart"].map(|it| shards_of(&warp, it)), [["2"].into(), ["1"].into()]);

    store.order("checkpoint");
    trace(
        &collector,
        |it| it.get("Name") == "save" && it.get("orrery.shard") == "2",
        &["checkpoint", "write"],
    );
    first.process.stop("KILL");
    let names = ["epoch", "load", "restore", "replay"];
    let recovery = trace(&collector, |it| it.get("orrery.epoch") == "2", &names);
    second.process.wait_to_hear(&format!("trace_id=\"{}\"", recovery[0].get("Trace ID")));
}

#[test]
fn a_slow_tick_is_always_kept_and_names_the_shard_that_was_waited_for() {
    let (Some(postgres), Some(collector)) = (Postgres::start(), Collector::start()) else { return };
    let sandbox = town().traced(&collector.endpoint, &["OTEL_TRACES_SAMPLER=always_off"]);
    let store = sandbox.store(&postgres.database("slow"));
    let options =
        format!("town.toml --threads 1 --lease 30s --log-format json --store {}", store.name);
    let [first, second] = [(); 2].map(|()| Served::start(&sandbox, &options));
    store.wait_for_team(2);
    signal(second.process.pid(), "STOP");
    std::thread::sleep(Duration::from_secs(1));
    signal(second.process.pid(), "CONT");
    let is_waiting = |it: &Span| it.get("orrery.waited_for_shard") == "2";
    let tick = trace(&collector, is_waiting, &["tick", "wait"]);
    assert!(shards_of(&tick, "wait").contains("1"));
    let ticks = collector.spans().into_iter().filter(|it| it.get("Name") == "tick");
    assert_eq!(
        BTreeSet::from_iter(ticks.map(|it| it.get("orrery.slow").to_owned())),
        ["true".into()].into()
    );

    let lines = Vec::from_iter(
        first.process.log().lines().map(|it| serde_json::from_str::<Value>(it).unwrap()),
    );
    let slow =
        lines.iter().find(|it| it["message"].as_str().unwrap().contains(", mostly")).unwrap();
    assert_eq!(slow["level"], "WARN");
    trace(&collector, |it| slow["trace_id"] == it.get("Trace ID"), &["tick"]);
}
