//! What the events file shows of journeys, hauls and fights.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Sandbox, of_kind};

fn run(arguments: &str) -> (Value, Vec<Value>) {
    let sandbox = Sandbox::new();
    let result = sandbox.json(&format!("run {arguments} --events events.jsonl"));
    (result, sandbox.json_lines("events.jsonl"))
}

#[test]
fn a_fleet_leaves_where_it_last_entered_once_in_each_hop_time() {
    let (_, events) = run("traffic --set zones=30 --set fleets=50 --set hop=10s --for 5m");
    let mut last_entered = BTreeMap::<String, &Value>::new();
    for pair in events.chunks(2) {
        let [left, entered] = pair else { panic!("events come in pairs") };
        assert!(left["kind"] == "left" && entered["kind"] == "entered");
        assert!(left["tick"] == entered["tick"] && left["fleet"] == entered["fleet"]);
        assert_ne!(left["zone"], entered["zone"]);
        if let Some(before) = last_entered.insert(left["fleet"].to_string(), entered) {
            assert_eq!(before["zone"], left["zone"]);
            assert_eq!(before["tick"].as_u64().unwrap() + 300, left["tick"]);
        }
    }
    assert_eq!(last_entered.len(), 50);
}

#[test]
fn haulers_dock_to_trade_and_deliver_only_what_they_loaded() {
    for (live, has_steps) in [(0, false), (8, true)] {
        let (result, events) = run(&format!(
            "frontier --set zones=8 --set ships=60 --set live={live} --set hop=30s --set trades.mine.share=0 --for 20m"
        ));
        let mut ships = BTreeMap::<String, (bool, u64)>::new();
        for event in &events {
            let (docked, aboard) = ships.entry(event["ship"].to_string()).or_default();
            let units = event["units"].as_u64().unwrap_or(0);
            match event["kind"].as_str().unwrap() {
                kind @ ("docked" | "undocked") => *docked = kind == "docked",
                "loaded" | "delivered" if !*docked => panic!("not docked: {event}"),
                "loaded" => *aboard += units,
                "delivered" | "jettisoned" => *aboard = aboard.checked_sub(units).unwrap(),
                _ => {}
            }
        }
        let delivered: u64 =
            of_kind(&events, "delivered").map(|e| e["units"].as_u64().unwrap()).sum();
        assert!(delivered > 0 && result["counts"]["delivered"] == delivered);
        assert_eq!(result["counts"]["docks"], of_kind(&events, "docked").count());
        assert_eq!(result["counts"]["zone_steps"] != 0, has_steps);
    }
}

#[test]
fn a_duel_is_fought_to_the_death_at_any_tick_rate() {
    for rate in [15, 30, 60] {
        let (result, events) = run(&format!("duel --set tick_rate={rate}"));
        assert_eq!(result["tick"], 180 * rate);
        let death = of_kind(&events, "destroyed").next().unwrap();
        assert_ne!(death["by"], death["ship"]);
        assert_eq!(result["counts"]["ships"], 2 - of_kind(&events, "destroyed").count());
    }
}

#[test]
fn the_summary_tells_what_the_json_counts() {
    let sandbox = Sandbox::new();
    let command = "run frontier --set zones=20 --set ships=90 --for 10m";
    let summary = sandbox.run(command).stdout;
    let result = sandbox.json(command);
    let digest = format!("Digest  {}", result["digest"].as_str().unwrap());
    for phrase in
        ["frontier, seed 1: 10m in", "20 zones (2 live)", "all add up", "Verdant", &digest]
    {
        assert!(summary.contains(phrase), "no `{phrase}` in: {summary}");
    }
}
