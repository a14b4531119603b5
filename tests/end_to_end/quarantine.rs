//! Actors that panic or hang.

use serde_json::Value;

use crate::support::Sandbox;

/// Fleets travel on around one battle.
const WORLD: &str =
    "battle --set ships=4 --set galaxy.zones=5 --set traffic.fleets=20 --set galaxy.hop=2s";

#[test]
fn a_panicking_zone_is_quarantined_at_the_same_tick_on_any_number_of_shards() {
    let sandbox = Sandbox::faulty();
    let run = |shards| {
        let command =
            format!("run {WORLD} --set factions.1.brain=panicky --shards {shards} --json");
        let ended = sandbox.store(&format!("{shards}.db")).run(&command);
        assert!(ended.stderr.contains(
            "actor 1 panicked at tick 59: brain `panicky`: lost its nerve; it is in quarantine"
        ));
        ended.json()
    };
    let one = run(1);
    let three = run(3);
    assert_eq!(one["digest"], three["digest"]);
    assert!(one["quarantined"][0] == "1" && one["audit"]["ok"] == true);
    assert!(one["counts"]["zone_steps"] == 59 && one["counts"]["hops"].as_u64() > Some(500));
    assert_eq!(sandbox.json("replay 3.db")["digest"], one["digest"]);
}

#[test]
fn quarantine_outlasts_a_restart_and_an_operator_can_export_and_release() {
    let sandbox = Sandbox::faulty();
    let store = sandbox.store("world.db");
    let serve = format!("serve {WORLD} --set factions.1.brain=moody --for 1h --json");
    let first = store.start(&serve);
    store.wait_for_team(1);
    store.ctl("release 1").assert_failed(1, &["actor 1 is not in quarantine"]);
    store.order("pause");
    let paused_at = store.order("checkpoint").split(' ').find_map(|word| word.parse::<u64>().ok());
    sandbox.write("panic", (paused_at.unwrap() / 30 + 2).to_string());
    store.order("resume");
    let is_held = |status: &Value| status["quarantined"][0]["held"].as_u64() > Some(1);
    let before = store.wait_for("mail is held", is_held);
    first.stop("KILL");
    std::fs::remove_file(sandbox.path("panic")).unwrap();

    let second = store.start(&serve);
    store.wait_for_epoch_after(&before);
    let status = store.wait_for("it is still held", is_held);
    assert_eq!(status["quarantined"][0]["tick"], before["quarantined"][0]["tick"]);
    store.order("checkpoint");
    let case = serde_json::from_str::<Value>(&store.order("export 1")).unwrap();
    assert_eq!(case["quarantine"]["case"]["message"], "brain `moody`: in a mood");
    assert_eq!(case["quarantine"]["held"][0]["Timer"], "Step");
    assert!(case["state"]["Zone"]["live"].is_object());

    store.order("release 1");
    store.order("speed 1000000");
    let result = second.wait().json();
    assert!(result["quarantined"][0].is_null() && result["audit"]["ok"] == true);
    assert!(result["counts"]["zone_steps"].as_u64() > Some(100_000));
    assert_eq!(sandbox.json("replay world.db")["digest"], result["digest"]);
}

#[test]
fn a_zone_whose_step_was_dropped_can_be_put_off_screen() {
    let sandbox = Sandbox::faulty();
    let store = sandbox.store("world.db");
    let command = format!("serve {WORLD} --set factions.1.brain=panicky --for 1h --json");
    let serve = store.start(&command);
    store.wait_for("it is held", |status| status["quarantined"][0].is_object());
    // A paused world runs no tick that would tell it who is held.
    store.order("pause");
    assert_eq!(serve.stop("TERM").status, Some(0));
    let serve = store.start(&command);
    store.wait_for("it is back", |status| status["state"] == "paused");
    for verb in ["release 1 --drop", "pin 1 --off", "resume", "speed 1000000"] {
        store.order(verb);
    }
    let result = serve.wait().json();
    assert!(result["quarantined"][0].is_null() && result["audit"]["ok"] == true);
    let zone = serde_json::from_str::<Value>(&store.order("export 1")).unwrap();
    assert!(zone["state"]["Zone"]["live"].is_null() && result["counts"]["zone_steps"] == 59);
}

#[test]
fn a_panic_in_published_history_halts_the_galaxy_until_it_is_resumed() {
    let sandbox = Sandbox::faulty();
    let store = sandbox.store("world.db");
    let serve = format!("serve {WORLD} --set factions.1.brain=moody --replay-budget 1h");
    let first = store.start(&serve);
    store
        .wait_for("events are stored", |status| status["events"]["until_tick"].as_u64() > Some(10));
    first.stop("KILL");
    sandbox.write("panic", "0");
    let second = store.start(&serve);
    second.wait_to_hear(
        "halted: actor 1 panicked at tick 0: brain `moody`: in a mood, and that tick is published history",
    );
    std::fs::remove_file(sandbox.path("panic")).unwrap();
    store.order("resume");
    assert!(store.wait_for_team(1)["quarantined"][0].is_null());
}

#[test]
fn the_watchdog_names_an_actor_that_hangs() {
    let sandbox = Sandbox::faulty();
    let store = sandbox.store("world.db");
    let serve = store.start(&format!("serve {WORLD} --set factions.1.brain=moody --watchdog 1s"));
    store.wait_for_team(1);
    sandbox.write("hang", "");
    serve.wait_to_hear("warning: actor 1 hangs in its turn at tick");
    store.wait_for("status names it", |status| status["shards"][0]["hung"][0].is_string());
    std::fs::remove_file(sandbox.path("hang")).unwrap();
    store.wait_for("it is over", |status| status["shards"][0]["hung"][0].is_null());
    assert_eq!(store.wait_for_team(1)["epoch"], 1);
}
