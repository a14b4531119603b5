//! A live zone's whole step, in a great battle beside rapier2d's physics alone, and in a duel.

use crate::discs;
use crate::rapier::Rapier;
use orrery_benches::{
    median, medians, orrery_json, orrery_json_and_peak, seconds_of, seconds_until, stage,
    wall_seconds,
};
use orrery_kernel::Tick;
use orrery_scenario::Scenario;

const BATTLE_STEPS: u64 = 360;
const SPACING_M: f64 = 150.0;

fn load(name: &str, key: &str, value: impl ToString) -> Scenario {
    orrery_benches::load(name, &[(key, &value.to_string())])
}

/// Past the first tick, in which the ships are unpacked.
/// Checks that the battle is one. Returns the mean number of shots in flight.
fn survey(scenario: &Scenario, ships: u64) -> usize {
    let mut stage = stage(scenario);
    let mut in_flight = Vec::new();
    // At a stride that the guns' rhythm does not divide.
    for tick in (7..=BATTLE_STEPS).step_by(23).chain([BATTLE_STEPS]) {
        seconds_until(tick, &mut stage);
        in_flight.push(stage.summarise().census.shots_in_flight);
    }
    let summary = stage.summarise();
    let shots = summary.totals.activity.shots;
    let alive = summary.census.ships.count;
    assert!(shots > ships && alive > ships / 2);
    let mean = in_flight.iter().sum::<u64>() as usize / in_flight.len();
    println!("{ships:>6} ships: {shots} shots in 12 s, {mean} in flight, {alive} alive");
    mean
}

pub fn battles() {
    let [small, large] = [1000, 10_000].map(|ships| load("battle", "ships", ships));
    survey(&small, 1000);
    let rays = survey(&large, 10_000);
    let step_ms = |scenario| {
        seconds_until(1 + BATTLE_STEPS, &mut stage(scenario)) * 1e3 / BATTLE_STEPS as f64
    };
    let rapier_ms = |rays, spacing_m| discs::measure::<Rapier>(10_000, rays, spacing_m).0 / 1e3;
    let [small_ms, large_ms, matched_ms, dense_ms] = medians(
        5,
        [
            &mut || step_ms(&small),
            &mut || step_ms(&large),
            &mut || rapier_ms(rays, SPACING_M),
            &mut || rapier_ms(20_000, 50.0),
        ],
    );
    println!("  1,000 ships: {small_ms:.2} ms a step");
    println!(
        " 10,000 ships: {large_ms:.2} ms a step, {:.2}x the cost for each ship",
        large_ms / small_ms / 10.0
    );
    for (scene, ms) in
        [("the battle's rays and spacing", matched_ms), ("the physics benchmark's", dense_ms)]
    {
        println!(
            "rapier2d, with {scene}: {ms:.2} ms. The whole step is {:.2}x that",
            large_ms / ms
        );
    }

    let mut stage = stage(&large);
    let steps = (2..=1800).map(|tick| seconds_until(tick, &mut stage) * 1e3);
    let steps = Vec::from_iter(steps);
    let alive = stage.summarise().census.ships.count;
    let slowest = steps.iter().copied().fold(0.0, f64::max);
    let late = steps.iter().filter(|&&ms| ms > 1e3 / 30.0).count();
    println!(
        "the whole minute: median {:.1} ms, slowest {slowest:.1} ms, {late} over a tick; {alive} alive",
        median(steps)
    );
}

/// The real command, with its start, its audit and its digest.
pub fn whole_command() {
    let (seconds, (_, peak_mb)) =
        seconds_of(|| orrery_json_and_peak("run battle --set ships=10000 --for 12s --threads 1"));
    let rate = BATTLE_STEPS as f64 / seconds;
    println!("orrery run, 10,000 ships: {rate:.0} ticks a second, at most {peak_mb:.0} MB");
}

pub fn duels() {
    let mut steps = 0;
    let mut seconds = 0.0;
    for seed in 1..=100 {
        let scenario = load("duel", "seed", seed);
        let events = stage(&scenario).run_until(Tick(5400)).expect("nothing panics");
        let first_event = events.first().map_or(5400, |event| event.tick.0);
        steps += first_event - 1;
        seconds += seconds_until(first_event, &mut stage(&scenario));
    }
    println!(
        "duel, 100 seeds, each until its first death: {:.0} steps a second",
        steps as f64 / seconds
    );
    let rate = |_| {
        let result =
            orrery_json("run duel --set catalog.hulls.dart.armour_hp=1e9 --for 30m --threads 1");
        assert!(
            result["counts"]["ships"] == 2 && result["counts"]["shots"].as_u64() > Some(15_000)
        );
        54_000.0 / wall_seconds(&result)
    };
    println!(
        "orrery run duel, with armour that lasts 30 minutes: {:.0} steps a second",
        median((0..5).map(rate).collect())
    );
}
