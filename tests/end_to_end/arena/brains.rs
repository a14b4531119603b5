//! Each built-in brain does what it is named for.

use orrery_galaxy::Actor;
use orrery_kernel::{Lockstep, Tick, codec};
use orrery_model::ZoneId;

use crate::support::{Sandbox, Stage, load};

const BRAINS: [&str; 5] = ["ambusher.v1", "brawler.v1", "doctrine.v1", "kiter.v1", "veteran.v1"];

/// A fighter with this brain against an unarmed hauler that lies still, as the doctrine leaves it.
/// Returns how far apart they are at the first shot, and ten seconds later.
fn ranges(brain: &str) -> [f64; 2] {
    let lines = "battle.lines=[['fighter'],['hauler']]";
    // So that it sees the hauler from beyond its guns' reach.
    let keen = "catalog.items.sensor_array.behaviours.1.sensor.sensitivity={lo=4,hi=4}";
    let brain_set = format!("factions.0.brain={brain}");
    let settings = [
        &*brain_set,
        "factions.1.brain=doctrine.v1",
        lines,
        keen,
        "battle.gap_m=700",
        "battle.spacing_m=100",
    ];
    let scenario = load("duel", &settings);
    let mut stage = Lockstep::new(&scenario.galaxy, scenario.start, 1);
    let mut ranges = Vec::new();
    for tick in 1..3600 {
        stage.run_until(Tick(tick)).unwrap();
        let Some(Actor::Zone(zone)) = stage.actor(ZoneId(0).actor()) else { unreachable!() };
        let places = Vec::from_iter(zone.flying_ships().map(|it| it.motion[0]));
        if zone.shots_in_flight() > 0 || !ranges.is_empty() {
            ranges.push((places[0] - places[1]).length());
        }
        if ranges.len() > 300 {
            return [ranges[0], ranges[300]];
        }
    }
    panic!("{brain} never fired");
}

#[test]
fn the_kiter_keeps_its_distance_and_the_brawler_closes_in() {
    let [brawler, doctrine, kiter] =
        ["brawler.v1", "doctrine.v1", "kiter.v1"].map(|it| ranges(it)[1]);
    assert!(
        brawler < 150.0 && brawler < doctrine && doctrine < kiter,
        "{brawler} {doctrine} {kiter}"
    );
    assert!((340.0..450.0).contains(&kiter), "{kiter}");
}

#[test]
fn the_ambusher_is_seen_later_and_fires_from_closer() {
    assert!(ranges("ambusher.v1")[0] < ranges("doctrine.v1")[0] - 100.0);
    // The range at which a kiter first targets it.
    let seen_at = |brain: &str| {
        let sandbox = Sandbox::new();
        let result = sandbox
            .json(&format!("arena match --brains {brain},kiter.v1 --replays plain --out out"));
        let text = sandbox.read(result["replay"].as_str().unwrap());
        let line = text.lines().find(|it| it.contains(r#"["1.2",{"aim""#)).unwrap();
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        let aim =
            line["commands"][1].as_array().unwrap().iter().find_map(|it| it[1]["aim"].as_array());
        aim.unwrap().iter().map(|it| it.as_f64().unwrap().powi(2)).sum::<f64>().sqrt()
    };
    let [dark, lit] = ["ambusher.v1", "kiter.v1"].map(seen_at);
    assert!(dark < 0.6 * lit, "{dark} {lit}");
}

#[test]
fn every_brains_memory_survives_a_save() {
    assert_eq!(Sandbox::new().run("arena brains").stdout, BRAINS.join("\n") + "\n");
    for pair in [&BRAINS[..2], &BRAINS[2..4], &BRAINS[3..]] {
        let lines =
            "battle.lines=[['interceptor','gunship','hauler'],['interceptor','lancer','hauler']]";
        let brains = [0, 1].map(|it| format!("factions.{it}.brain={}", pair[it]));
        let scenario = load("skirmish", &[lines, "battle.gap_m=700", &brains[0], &brains[1]]);
        let digest = |every: usize| {
            let mut stage = Lockstep::new(&scenario.galaxy, scenario.start.clone(), 1);
            for tick in (0..=1200).step_by(every) {
                stage.run_until(Tick(tick)).unwrap();
                stage = Lockstep::new(
                    &scenario.galaxy,
                    codec::from_saved(&codec::to_saved(&stage.save())).unwrap(),
                    1,
                );
            }
            stage.summarise().digest
        };
        assert_eq!(digest(40), digest(1200), "{pair:?}");
    }
}

#[test]
fn the_veteran_rates_above_the_others_and_is_last_in_no_scenario() {
    let sandbox = Sandbox::new();
    let brains = BRAINS.join(",");
    let standings = sandbox.json(&format!("arena tournament --scenario duel,pursuit,skirmish,fleets --brains {brains} --seeds 1..2 --replays none --out out"));
    assert_eq!(standings["ratings"][0]["name"], "veteran.v1");
    for scenario in ["duel", "pursuit", "skirmish", "fleets"] {
        assert_ne!(
            sandbox.json(&format!("arena ratings out/{scenario}"))["ratings"][4]["name"],
            "veteran.v1"
        );
    }
}

#[test]
fn the_veteran_uses_the_gear_that_its_ships_have() {
    let sandbox = Sandbox::new();
    let lines = "battle.lines=[['interceptor','lancer'],['gunship','gunship']]";
    // The ships cannot shed their heat, and outlast all that the enemy can fire.
    let hot = "--set catalog.items.heavy_radiator.behaviours.0.radiator.pump_w_k=0 --set catalog.items.radiator.behaviours.0.radiator.pump_w_k=0 \
        --set catalog.items.marksman_laser.behaviours.0.lock_weapon.heat_j=9e6 --set length=10m";
    let hardy = "--set catalog.hulls.anvil.armour_hp=1e5 --set catalog.hulls.dart.armour_hp=1e5";
    let result = sandbox.json(&format!("arena match --scenario skirmish --brains veteran.v1,doctrine.v1 --set {lines} {hot} {hardy} --replays plain --out out"));
    let replay = sandbox.read(result["replay"].as_str().unwrap());
    let count = |action: &str| replay.matches(&format!(r#"{{"do":{action}"#)).count();
    // The interceptor has one overcharge and one coolant.
    assert_eq!(count(r#"{"Consume""#), 2);
    for action in [r#""Ping""#, r#"{"Switch""#, r#"{"Pull""#] {
        assert!(count(action) > 0, "{action}");
    }
}

#[test]
fn an_idle_warship_escorts_the_hauler_that_it_came_with() {
    let scenario = "
        sites = [{ system = 'B', owner = 'Azure', kind = 'city' }]
        fleets = [
            { name = 'mule', faction = 'Azure', ships = ['hauler'], from = 'A', to = 'B' },
            { faction = 'Azure', ships = ['fighter'], from = 'A', to = 'B' },
        ]
        timeline = [{ at = '40s', dock = 'mule' }]";
    let mut stage = Stage::new("A-B", scenario, &[]);
    stage.submit(1000, Stage::zone('B').actor(), orrery_model::Input::Pin(true));
    let mut positions = |tick| {
        let mut actors = stage.run_until(tick).actors();
        let Some((_, Actor::Zone(zone))) = actors.find(|(id, _)| *id == Stage::zone('B').actor())
        else {
            unreachable!()
        };
        Vec::from_iter(
            zone.flying_ships().filter(|it| &**it.design != "outpost").map(|it| it.motion[0]),
        )
    };
    let [before, after] = [positions(1200), positions(1700)];
    assert!(
        (after[1] - before[1]).length() > 400.0 && (after[1] - after[0]).length() < 250.0,
        "{before:?} {after:?}"
    );
}

#[test]
fn a_stations_sensors_outreach_a_ships() {
    let reach = |design| Sandbox::new().json(&format!("fit {design}"))["reach_m"].as_f64().unwrap();
    assert!(reach("outpost") > 3.0 * reach("surveyor"));
}
