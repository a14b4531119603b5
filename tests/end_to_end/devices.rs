//! Devices in their zones, and `orrery inspect`.

use orrery_kernel::{Outage, Tick};
use serde_json::{Value, json};

use crate::support::{Sandbox, Stage, load, of_kind};

fn field<'a>(inspection: &'a Value, name: &str) -> &'a Value {
    inspection["fields"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn the_depot_loads_a_hauler_live_or_off_screen_and_then_costs_nothing() {
    for live in ["galaxy.live=0", "galaxy.live=2"] {
        let mut stage = Stage::of(load("depot", &[live]));
        for tick in (0..30 * 170).step_by(157) {
            stage.run_until(tick).restore(|_| {}).audited();
        }
        assert_eq!(
            stage.story(&["docked", "loaded", "signal"], &["units", "name"]).join(", "),
            "docked, loaded 25, loaded 25, loaded 25, loaded 25, signal loaded"
        );
    }
    // A population that pays would wake its station at each batch, and so would taking stock.
    let unpaid = ["crew", "meals", "heating", "comforts"].map(|it| format!("recipes.{it}.pays=0"));
    let settings = [&unpaid.each_ref().map(String::as_str)[..], &["market.stocktake=0"]].concat();
    let mut stage = Stage::of(load("depot", &settings));
    let before = stage.run_until(30 * 600).audited().turns;
    let turns = stage.run_until(30 * 87_000).audited().turns - before;
    assert!(turns < 50, "{turns} turns in a day of 172,800 device ticks");
}

#[test]
fn device_times_mean_the_same_at_any_tick_rate() {
    for rate in [15, 30, 60] {
        let mut stage = Stage::of(load("depot", &[&format!("tick_rate={rate}")]));
        stage.run_until(rate * 170);
        let [docked, loaded] = ["docked", "signal"].map(|it| {
            of_kind(&stage.events, it).next().unwrap()["tick"].as_f64().unwrap() / rate as f64
        });
        assert!((6.9..7.6).contains(&(loaded - docked)), "{rate}: {docked} {loaded}");
    }
}

#[test]
fn a_real_outage_within_a_staged_one_only_prolongs_it() {
    let mut stage = Stage::of(load("tests/outage", &[]));
    stage.run_until(30 * 60).workers.note_outage(Outage {
        from: Tick(30 * 60),
        until: Tick(30 * 300),
        whole_world: true,
    });
    let done = |stage: &mut Stage, tick| {
        let zone = stage
            .run_until(tick)
            .actors()
            .find(|it| it.0 == orrery_model::ZoneId(0).actor())
            .unwrap()
            .1;
        json!(zone).to_string().contains(r#"["timer.Done",1.0]"#)
    };
    assert!(!done(&mut stage, 30 * 320) && done(&mut stage, 30 * 320 + 1));
}

#[test]
fn the_depot_is_the_same_on_shards_and_through_a_store() {
    let sandbox = Sandbox::new();
    let docked = sandbox.json("inspect depot lamp");
    let midway = field(&docked, "On")["last_change"]["tick"].as_u64().unwrap() / 30 - 1;
    sandbox.json(&format!("run depot --for {midway}s --store world.db"));
    sandbox.assert_undisturbed(
        &sandbox.run("run depot --shards 2 --store world.db --events events.jsonl --json"),
        "depot",
    );
    sandbox.json("replay world.db");
}

#[test]
fn inspect_shows_a_device_at_any_tick_and_why_it_changed() {
    let sandbox = Sandbox::new();
    let valve = sandbox.json("inspect depot valve");
    assert_eq!(valve["about"]["model"], "builtin.material-handling@1");
    let closing = &field(&valve, "Open")["last_change"];
    assert!(
        closing["what"] == "valve.Open: 1 -> 0" && closing["cause"] == "driver `finish`",
        "{closing}"
    );

    // A step back.
    let tick = closing["tick"].as_u64().unwrap();
    let before = sandbox.json(&format!("inspect depot valve.Open --tick {}", tick - 1));
    assert!(
        field(&before, "Open")["value"] == 1 && before["fields"].as_array().unwrap().len() == 1
    );
    assert_eq!(field(&before, "Open")["last_change"]["cause"], "driver `welcome`, after a delay");
    let first = sandbox.json("inspect depot valve --tick 0");
    assert_eq!(
        [&field(&valve, "counters.passed")["value"], &field(&first, "counters.passed")["value"]],
        [4, 0]
    );
    assert!(field(&first, "Open")["last_change"].is_null());

    let text = sandbox.run("inspect depot vendor --at 3m").stdout;
    assert!(
        text.contains(
            "vendor.ExportCount: 3 -> 4, by device `vendor` (builtin.material-handling@1)"
        ),
        "{text}"
    );
    assert_eq!(sandbox.json("inspect depot lamp")["about"]["model"], "passive");

    sandbox.json("run depot --store world.db --retain 1d");
    for asked in [format!("valve --tick {tick}"), "valve --at 10s".into(), "mule --at 3m10s".into()]
    {
        assert_eq!(
            sandbox.json(&format!("inspect world.db {asked}")),
            sandbox.json(&format!("inspect depot {asked}"))
        );
    }
    sandbox.run("inspect world.db valve --at 9m").assert_failed(2, &["is not in the store"]);
}

#[test]
fn inspect_shows_ships_fleets_systems_and_other_actors() {
    let sandbox = Sandbox::new();
    let ship = sandbox.json("inspect depot ship.mule --at 3m10s");
    assert!(
        field(&ship, "state")["value"] == "travelling"
            && field(&ship, "cargo.parts")["value"] == 100
    );
    let by_id = sandbox
        .json(&format!("inspect depot {} --at 3m10s", ship["about"]["id"].as_str().unwrap()));
    assert!(by_id["fields"] == ship["fields"] && by_id["history"].to_string().contains("undocked"));
    assert_eq!(field(&sandbox.json("inspect depot Market"), "owner")["value"], "Azure");
    assert!(
        sandbox.json("inspect depot")["about"]["devices"].to_string().contains("lamp (passive)")
    );
    let states = ["1.1", "1.2"]
        .map(|it| field(&sandbox.json(&format!("inspect duel {it}")), "state")["value"].clone());
    assert!(states.contains(&json!("lost")), "{states:?}");
    assert!(sandbox.json("inspect duel 0 --at 1s")["about"]["state"]["Coordinator"].is_object());
    for (thing, phrase) in [
        ("vendr", "did you mean `vendor`"),
        ("valve.Opn", "did you mean `Open`"),
        ("9.9", "nothing has the id 9.9"),
    ] {
        sandbox.run(&format!("inspect depot {thing}")).assert_failed(2, &[phrase]);
    }
}

#[test]
fn a_users_model_works_and_its_failure_halts_only_its_network() {
    let sandbox = Sandbox::example("pump");
    let scenario = crate::support::project_root().join("examples/pump/tank.toml");
    let scenario = scenario.display();
    assert_eq!(sandbox.json(&format!("test {scenario}"))["ok"], true);
    assert_eq!(
        sandbox.json(&format!("inspect {scenario} pump"))["about"]["model"],
        "example.pump@1"
    );
    let ended = sandbox
        .run(&format!("run {scenario} --set networks.plant.devices.0.fields.Rate=-1 --json"));
    ended.assert_failed(1, &["network `plant` has halted: device `pump` (example.pump@1) failed: it cannot run backwards"]);
    assert_eq!(serde_json::from_str::<Value>(&ended.stdout).unwrap()["sim_seconds"], 60.0);
}
