//! What a second shard or a second thread gains.

use std::cell::RefCell;
use std::collections::BTreeSet;

use orrery_benches::{load, medians, orrery_json, seconds_until, stage, wall_seconds};
use orrery_kernel::Helpers;

const TICKS_PER_SECOND: f64 = 30.0;
/// A battle is timed over its first 12 s, when all of its ships are alive and firing.
const BATTLE_STEPS: u64 = 360;

pub fn living_world() {
    place("run frontier");
    place("run frontier --set live=0 --for 12h");
    place("run frontier --set live=0 --set zones=2000 --set ships=20000 --for 4h");
}

pub fn battles() {
    place("run battle --set zones=16 --set ships=500");
    place("run battle --set zones=160 --set ships=500 --for 6s");
}

pub fn one_battle() {
    let [one, two] = medians(3, [&mut || step_ms(20_000, 1), &mut || step_ms(20_000, 2)]);
    println!("a step of 20,000 ships\n  1 thread   {one:.1} ms");
    println!("  2 threads  {two:.1} ms  {:.2}x", one / two);
}

/// Adds ships until two threads no longer keep up with the clock.
pub fn largest_battle() {
    for ships in (30_000..).step_by(10_000) {
        let ms = step_ms(ships, 2);
        println!("{ships} ships on 2 threads: {ms:.1} ms a step");
        if ms > 1e3 / TICKS_PER_SECOND {
            break;
        }
    }
}

fn step_ms(ships: usize, threads: usize) -> f64 {
    let scenario = load("battle", &[("ships", &ships.to_string())]);
    let mut stage = stage(&scenario);
    stage.sole_worker().set_helpers(Helpers::new(threads - 1));
    seconds_until(1 + BATTLE_STEPS, &mut stage) * 1e3 / BATTLE_STEPS as f64
}

fn place(command: &str) {
    let digests = RefCell::new(BTreeSet::new());
    let seconds = |placement: &str| {
        let result = orrery_json(&format!("{command} {placement}"));
        digests.borrow_mut().insert(result["digest"].to_string());
        wall_seconds(&result)
    };
    let [one, shards, threads] = medians(
        5,
        [
            &mut || seconds("--shards 1 --threads 1"),
            &mut || seconds("--shards 2 --threads 1"),
            &mut || seconds("--shards 1 --threads 2"),
        ],
    );
    assert_eq!(digests.borrow().len(), 1, "all placements did the same work");
    println!("orrery {command}\n  1 shard of 1 thread   {one:.2} s");
    println!("  2 shards of 1 thread  {shards:.2} s  {:.2}x", one / shards);
    println!("  1 shard of 2 threads  {threads:.2} s  {:.2}x", one / threads);
}
