//! Each built-in brain does what it is named for.

use orrery_galaxy::Actor;
use orrery_kernel::{Lockstep, Tick, codec};
use orrery_model::ZoneId;

use crate::support::{Sandbox, load};

const BRAINS: [&str; 4] = ["ambusher.v1", "brawler.v1", "doctrine.v1", "kiter.v1"];

/// A fighter with this brain against an unarmed hauler that lies still, as the default brain leaves it.
/// Returns how far apart they are at the first shot, and ten seconds later.
fn ranges(brain: &str) -> [f64; 2] {
    let lines = "battle.lines=[['fighter'],['hauler']]";
    // So that it sees the hauler from beyond its guns' reach.
    let keen = "catalog.items.sensor_array.behaviours.1.sensor.sensitivity={lo=4,hi=4}";
    let brain_set = format!("factions.0.brain={brain}");
    let settings = [&*brain_set, lines, keen, "battle.gap_m=700", "battle.spacing_m=100"];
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
        let result = sandbox.json(&format!("arena match --brains {brain},kiter.v1 --out out"));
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
    for pair in BRAINS.chunks(2) {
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
