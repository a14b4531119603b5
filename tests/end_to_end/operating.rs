//! `serve`, `ctl` and `replay`.

use orrery_galaxy::{Actor, Galaxy};
use orrery_kernel::{Id, Partition};
use orrery_store::{Block, Packed, Table};
use serde_json::Value;

use crate::support::{SMALL, Sandbox, StoreUnderTest};

#[test]
fn pausing_moving_and_a_backup_leave_the_galaxy_as_it_would_be() {
    let sandbox = Sandbox::new();
    let scenario = format!("{SMALL} --for 10m");
    let store = sandbox.store("orrery.db");
    let serve = store.start(&format!(
        "serve {scenario} --shards 2 --lease 20s --speed 5 --events events.jsonl --json"
    ));
    store.wait_for_team(2);
    store
        .run(&format!("serve {scenario}"))
        .assert_failed(2, &["another process is running this store"]);

    assert_eq!(store.order("pause"), "paused, with speed 5\n");
    let tick = store.order("checkpoint");
    for shard in [1, 2, 1] {
        assert!(
            store.order(&format!("move 3 {shard}")).starts_with(&format!("moved to shard {shard}"))
        );
    }
    assert_eq!(store.order("checkpoint"), tick, "no tick has run");
    assert!(sandbox.run("ctl status").stdout.contains("seed 1: paused at tick"));
    store.ctl("move 3 9").assert_failed(2, &["shard 9 is not running", "1, 2"]);
    store.ctl("move Nowhere 1").assert_failed(2, &["unknown system `Nowhere`"]);
    store.ctl("speed 0").assert_failed(2, &["0.01"]);
    store.order("resume");

    store.wait_for_team(2);
    store.order("backup copy.db");
    store.ctl("backup copy.db").assert_failed(2, &["exists already"]);
    store.order("speed 1000000");
    sandbox.assert_undisturbed(&serve.wait(), &scenario);
    assert_eq!(store.status()["epoch"], 1);
    store.ctl("pause").assert_failed(1, &["no shard is running it"]);

    let from_backup =
        sandbox.store("copy.db").run(&format!("run {scenario} --events events.jsonl --json"));
    sandbox.assert_undisturbed(&from_backup, &scenario);
}

#[test]
fn a_paused_world_is_at_the_same_tick_after_a_crash() {
    let sandbox = Sandbox::new();
    let store = sandbox.store("world.db");
    let serve = format!("serve {SMALL} --speed 50");
    let first = store.start(&serve);
    store.wait_for_team(1);
    store.order("pause");
    let before = store.order("checkpoint");
    first.stop("KILL");
    let _second = store.start(&serve);
    store.wait_for("it is back", |it| it["epoch"] == 2 && it["reason"] == "paused by an operator");
    assert_eq!(store.order("checkpoint"), before);
}

#[test]
fn a_restore_is_the_world_as_it_was_at_that_tick() {
    let sandbox = Sandbox::new();
    let store = sandbox.store("world.db");
    // The retention is stored, so it need not be given again.
    for length in ["3m --retain 5m", "6m", "9m"] {
        store.run(&format!("run {SMALL} --for {length} --json")).json();
    }
    store
        .ctl("restore early.db --at 1m")
        .assert_failed(2, &["tick 1800 (1m) is not in the store", "from tick 5400 (3m)"]);
    store.ctl("restore late.db --at 10m").assert_failed(2, &["to tick 16200 (9m)"]);
    assert!(!sandbox.path("early.db").exists());
    store.order("restore back.db --tick 7230");
    assert_eq!(sandbox.store("back.db").status()["state"], "sealed");
    for length in ["241s", "12m"] {
        let scenario = format!("{SMALL} --for {length}");
        let ended =
            sandbox.store("back.db").run(&format!("run {scenario} --events events.jsonl --json"));
        sandbox.assert_undisturbed(&ended, &scenario);
    }
}

#[test]
fn a_pin_is_journalled_and_so_survives_a_crash_and_replays() {
    let sandbox = Sandbox::new();
    let scenario = "frontier --set zones=4 --set ships=120 --set live=0 --for 20m";
    let store = sandbox.store("world.db");
    let serve =
        format!("serve {scenario} --speed 10 --replay-budget 1h --outage off --no-dilation --json");
    let first = store.start(&serve);
    let before =
        store.wait_for("hauls are under way", |status| status["tick"].as_u64() > Some(900));
    let tick_of =
        |verb| store.order(verb).split_whitespace().last().unwrap().parse::<u64>().unwrap();
    let on = tick_of("pin 2");
    first.stop("KILL");
    let second = store.start(&serve);
    store.wait_for_epoch_after(&before);
    let off = tick_of("pin 2 --off");
    store.order("speed 1000000");
    let result = second.wait().json();
    assert!(result["counts"]["zone_steps"] == off - on && result["audit"]["ok"] == true);
    let replayed = sandbox.json("replay world.db");
    assert!(replayed["from_tick"] == 0 && replayed["digest"] == result["digest"]);
}

/// Serves a while, is down for 200 s, and serves to the end.
fn outage(sandbox: &Sandbox, scope: &str) -> (std::ops::Range<u64>, Value) {
    let store = sandbox.store(scope);
    let serve = format!(
        "serve {SMALL} --for 1h --no-dilation --outage {scope} --events events.jsonl --json"
    );
    let first = store.start(&format!("{serve} --speed 100"));
    store.wait_for("hauls are under way", |status| status["tick"].as_u64() > Some(3000));
    first.stop("KILL");
    store.make_down_for(std::time::Duration::from_secs(200));
    let ended = store.run(&format!("{serve} --speed 1000000"));
    let told = ended.stderr.split_once(" s: ticks ").map_or("0 to 0", |(_, rest)| rest);
    let ticks = Vec::from_iter(told.split(' ').take(3).filter_map(|word| word.parse().ok()));
    (ticks[0]..ticks[1], ended.json())
}

#[test]
fn in_an_outage_fleets_travel_and_live_zones_wait() {
    let sandbox = Sandbox::new();
    for (scope, hauls_go_on) in [("journeys", false), ("world", true)] {
        let (ticks, result) = outage(&sandbox, scope);
        assert!(ticks.end - ticks.start >= 6000 && result["audit"]["ok"] == true);
        assert_eq!(result["counts"]["zone_steps"], 3 * (108_000 - (ticks.end - ticks.start)));
        // What was in the mail when it began still arrives.
        let all = sandbox.json_lines::<Value>("events.jsonl");
        let within = ticks.start + 30..ticks.end;
        let happened = |kind: &str| {
            all.iter()
                .any(|it| it["kind"] == kind && within.contains(&it["tick"].as_u64().unwrap()))
        };
        assert!(happened("entered") && happened("departed") == hauls_go_on, "{scope}");
    }
    assert_eq!(outage(&sandbox, "off").0, 0..0);
}

fn finished_traffic(sandbox: &Sandbox) -> StoreUnderTest<'_> {
    let store = sandbox.store("world.db");
    let result = store
        .run("run traffic --set zones=9 --set fleets=9 --set hop=10s --for 1m --threads 1 --json")
        .json();
    assert_eq!(sandbox.json("replay world.db")["digest"], result["digest"]);
    store
}

#[test]
fn replay_names_a_planted_difference_by_tick_actor_and_field() {
    let sandbox = Sandbox::new();
    let store = finished_traffic(&sandbox);
    let fleet = Id::root(12);
    store.tamper(Table::Parts, (store.newest_checkpoint(), fleet.partition() as u64), |part| {
        let mut partition: Partition<Galaxy> = Packed(part).open().unwrap();
        let Actor::Journey(journey) = &mut partition.slots[0].actor else { panic!("not a fleet") };
        journey.ships[0].owner = Some(Id::root(7));
        Some(Packed::of(&partition).0)
    });
    let phrases = [
        "tick 1800, actor 12, field `actor.Journey.ships.0.corporation`",
        r#"has "7", but the replay has nothing"#,
    ];
    sandbox.run("replay world.db").assert_failed(1, &phrases);

    let mut planted = String::new();
    store.tamper(Table::EventLog, (0, 0), |block| {
        let block: Block = Packed(block).open().unwrap();
        let mut events = orrery_store::events_of::<orrery_model::GalaxyProtocol>(&block).unwrap();
        events[1].event =
            orrery_model::Event::Entered { fleet: events[1].actor, zone: "Atlantis".into() };
        planted =
            format!("tick {}, actor {}, field `event.1.zone`", events[1].tick, events[1].actor);
        Some(Packed::of(&orrery_store::pack_events(block.from, block.until, &events)).0)
    });
    sandbox.run("replay world.db").assert_failed(1, &[&planted, "Atlantis"]);
}

#[test]
fn with_retention_the_store_stops_growing() {
    let sandbox = Sandbox::new();
    let size_after = |name: &str, hours: u64, options: &str| {
        let command = format!(
            "run traffic --set zones=50 --set fleets=2000 --for {hours}h --replay-budget 50ms {options} --json"
        );
        sandbox.store(name).run(&command).json();
        sandbox.path(name).metadata().unwrap().len()
    };
    let [early, late] = [12, 48].map(|hours| size_after("kept.db", hours, "--retain-events 1h"));
    let unpruned = size_after("all.db", 48, "");
    assert!(late < early * 3 / 2 && unpruned > 2 * late, "{early}, {late}, {unpruned}");
    let whole = sandbox
        .store("kept.db")
        .run("run traffic --set zones=50 --set fleets=2000 --for 48h --events e.jsonl");
    whole.assert_failed(2, &["the store keeps events only from tick"]);
    assert!(!sandbox.path("e.jsonl").exists());
}
