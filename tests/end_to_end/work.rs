//! Civilian work, live and off screen.

use std::collections::BTreeMap;

use orrery_galaxy::Galaxy;
use orrery_kernel::{Rng, Snapshot, codec};
use orrery_model::{Input, Trade};
use serde_json::Value;

use crate::support::{Stage, of_kind};

const HOUR: u64 = 108_000;

/// One faction with a source in A and a sink in B that never run dry, and ships of one trade.
/// A hop is so short that nearly all of a job is flying and working. Every load breaks even.
fn one_trade(trade: Trade, ships: usize, settings: &[&str]) -> Stage {
    let shares = Trade::ALL.map(|it| format!("{it}.share = {}", u8::from(it == trade))).join(", ");
    let scenario = format!(
        "factions = [{{ name = 'Azure' }}]
        sites = [{{ system = 'A', owner = 'Azure', kind = 'source' }}, {{ system = 'B', owner = 'Azure', kind = 'sink' }}]
        galaxy = {{ hop = '1s', strategic_tick = '1s' }}
        navy.share = 0
        trades = {{ {shares} }}
        economy = {{ ships = {ships}, systems = 0, corporations_per_faction = 1, ship_upkeep = 0, fleet_review = 0 }}
        strategies.balanced.stations_per_week = 0
        market = {{ reorder_level = 0.99, price_curve = [1, 1], spread = 0, tax = 0 }}
        stations.store_units = 1_000_000
        jobs = {{ loads_per_haul = 20, mining_units = 1_000_000, least_margin = 0 }}
        recipes.spring = {{ time = '1m', outputs = {{ ore = 9000 }} }}
        recipes.drain = {{ time = '1m', inputs = {{ ore = 9000 }} }}
        station_kinds.source.recipes = ['spring']
        station_kinds.sink.recipes = ['drain']"
    );
    Stage::new("A-B B-C", &scenario, settings)
}

/// Units delivered off screen, against live, over some galaxies.
fn throughput(trade: Trade, seeds: u64, hours: u64, settings: &[&str]) -> f64 {
    let [off_screen, live] = ["galaxy.live=0", "galaxy.live=2"].map(|level| {
        let delivered = |seed| {
            let mut stage =
                one_trade(trade, 1, &[settings, &[level, &format!("seed={seed}")]].concat());
            stage.run_until(hours * HOUR).audited().totals.activity.delivered
        };
        (1..=seeds).map(delivered).sum::<u64>() as f64
    });
    println!(
        "{trade} {settings:?}: {off_screen} off screen, {live} live, {:.3}",
        off_screen / live
    );
    off_screen / live
}

#[test]
fn hauling_off_screen_is_within_five_percent_of_live() {
    for settings in [&[][..], &["systems.radius_m=6000"], &["trades.haul.design=carrier"]] {
        assert!((throughput(Trade::Haul, 4, 1, settings) - 1.0).abs() < 0.05, "{settings:?}");
    }
}

#[test]
fn mining_off_screen_is_within_five_percent_of_live() {
    for settings in
        [&["sites.0.kind=mine"][..], &["sites.0.kind=mine", "systems.richest_density=30"]]
    {
        assert!((throughput(Trade::Mine, 6, 2, settings) - 1.0).abs() < 0.05, "{settings:?}");
    }
}

/// Survey, founding and towing follow one another, so ships of all trades are needed.
fn all_trades(settings: &[&str]) -> Stage {
    let shares = Trade::ALL.map(|it| format!("trades.{it}.share=1"));
    let brisk = [
        "jobs={loads_per_haul=2,mining_units=200,patrol_shift='3m'}",
        "sites.0.kind=mine",
        "economy={station_cost=1,systems=0}",
        "strategies.balanced.stations_per_week=100000",
    ];
    one_trade(
        Trade::Haul,
        6,
        &[&shares.each_ref().map(String::as_str)[..], &brisk, settings].concat(),
    )
}

fn outcomes(events: &[Value]) -> BTreeMap<String, usize> {
    let mut outcomes = BTreeMap::new();
    for event in of_kind(events, "task_completed").chain(of_kind(events, "task_failed")) {
        let reason = event["reason"].as_str().map_or(String::new(), |it| format!(" {it}"));
        *outcomes.entry(format!("{}{reason}", event["trade"].as_str().unwrap())).or_default() += 1;
    }
    outcomes
}

#[test]
fn every_trade_gets_its_work_done_at_either_level_and_when_the_level_keeps_changing() {
    let [off_screen, live, changing] =
        [("galaxy.live=0", false), ("galaxy.live=3", false), ("galaxy.live=0", true)].map(
            |(level, changes)| {
                let mut stage = all_trades(&[level]);
                let mut rng = Rng::new(1, orrery::Id::root(0), "pins", Default::default());
                while stage.now < HOUR {
                    if changes {
                        let now = stage.now;
                        let zone = Stage::zone(*rng.pick(&['A', 'B', 'C']));
                        stage.restore(|_| {}).submit(
                            now,
                            zone.actor(),
                            Input::Pin(rng.below(2) == 0),
                        );
                    }
                    stage.run_until(stage.now + 1 + rng.below(1200) as u64).audited();
                }
                let outcomes = outcomes(&stage.events);
                assert_eq!(
                    Vec::from_iter(outcomes.keys()),
                    ["haul", "mine", "patrol", "survey", "tow", "wander"],
                    "{level} {outcomes:?}"
                );
                let orbit = stage
                    .actors()
                    .find(|it| it.0 == Stage::zone('C').actor())
                    .map(|it| serde_json::to_value(it.1).unwrap());
                let orbit_m =
                    orbit.unwrap()["Zone"]["stations"][0]["orbit"]["radius_m"].as_f64().unwrap();
                assert!((orbit_m - 1250.0).abs() <= 10.0, "{orbit_m}");
                (of_kind(&stage.events, "surveyed").count(), outcomes)
            },
        );
    assert!(off_screen.0 == live.0 && live.0 == changing.0, "each body is surveyed once");
    assert!(
        changing.1["mine"] * 10 >= live.1["mine"] * 7
            && changing.1["haul"] * 10 >= live.1["haul"] * 7
    );
}

#[test]
fn a_haul_whose_way_is_shut_ends_with_a_reason_and_its_ship_takes_new_work() {
    let foe = "factions=[{name='Azure'},{name='Crimson',home='C'}]";
    let cases: [(&[&str], &str); 5] = [
        (&["blockades=[{system='B',by='Crimson',from='40s',until='20m'}]"], "no_route"),
        (&["catalog.items.dock.behaviours.0.docking_bay.berths=0"], "no_berth"),
        (
            &[
                "sites.0.owner=Crimson",
                "factions.1.toll=0",
                "wars=[{between=['Azure','Crimson'],from='2m'}]",
                "strategies.balanced={war_length='5m',surrender=0}",
            ],
            "no_clearance",
        ),
        (&["economy.credits_per_ship=0"], "no_credits"),
        (&["jobs.deadline=3m"], "too_slow"),
    ];
    for (settings, reason) in cases {
        let mut stage = one_trade(Trade::Haul, 3, &[&[foe], settings].concat());
        let failure = stage.run_until_event("task_failed", 300);
        assert_eq!(failure["reason"], reason, "{settings:?}");
        assert_takes_new_work(&mut stage, &failure);
    }
}

#[track_caller]
fn assert_takes_new_work(stage: &mut Stage, failure: &Value) {
    let ship = of_kind(&stage.events, "task_assigned")
        .find(|it| it["task"] == failure["task"])
        .unwrap()["ship"]
        .clone();
    let seen = stage.events.iter().position(|it| it == failure).unwrap();
    stage.run_until(stage.now + HOUR).audited();
    let mut later = of_kind(&stage.events[seen..], "task_assigned");
    assert!(later.any(|it| it["ship"] == ship), "{failure}");
}

#[test]
fn a_haul_whose_destination_fills_or_is_wrecked_ends_with_a_reason_and_its_ship_takes_new_work() {
    let mut filled = one_trade(Trade::Haul, 3, &[]);
    filled.run_until_event("loaded", 300);
    let tiny = ["station_kinds.sink.store_units=20", "recipes.drain={time='9d',inputs={ore=1}}"];
    let roomy = std::mem::replace(&mut filled.galaxy, one_trade(Trade::Haul, 3, &tiny).galaxy);
    let failure = filled.restore(|_| {}).run_until_event("task_failed", 300);
    assert_eq!(failure["reason"], "no_room");
    filled.galaxy = roomy;
    assert_takes_new_work(filled.restore(|_| {}), &failure);

    let rebuild = |from: &str, to: &str, saved: &mut Snapshot<Galaxy>| {
        let mut cells = saved.partitions.iter_mut().flat_map(|it| &mut it.slots);
        let sink = cells.find(|it| it.id() == Stage::zone('B').actor()).unwrap();
        let [from, to] =
            [from, to].map(|it| [codec::to_saved("structure"), codec::to_saved(it)].concat());
        let mut bytes = codec::to_saved(&sink.actor);
        let at = bytes.windows(from.len()).position(|it| it == from).unwrap();
        bytes.splice(at..at + from.len(), to);
        sink.actor = codec::from_saved(&bytes).unwrap();
    };
    let mut wrecked = one_trade(Trade::Haul, 3, &[]);
    wrecked.run_until_event("loaded", 300);
    let failure =
        wrecked.restore(|it| rebuild("New", "Wrecked", it)).run_until_event("task_failed", 300);
    assert_eq!(failure["reason"], "no_such_station");
    assert_takes_new_work(wrecked.restore(|it| rebuild("Wrecked", "New", it)), &failure);
}

#[test]
fn cargo_on_its_way_counts_against_a_shortage() {
    let still = [
        "stations.store_units=1000",
        "recipes.spring.outputs.ore=900",
        "recipes.drain={time='9d',inputs={ore=1}}",
        "jobs.loads_per_haul=1",
    ];
    let mut stage = one_trade(Trade::Haul, 20, &still);
    let summary = stage.run_until(HOUR).audited();
    let outcomes = outcomes(&stage.events);
    let delivered = summary.totals.activity.delivered;
    // Twenty haulers could bring twice the store at once, and all but a few would find no room.
    assert!(
        (100..=700).contains(&delivered)
            && outcomes == [("haul".into(), delivered as usize / 100)].into(),
        "{outcomes:?}"
    );
    assert_eq!(summary.totals.ledger.moved.rewards, 0, "a load that breaks even needs no subsidy");
}
