//! One step of thrusting discs and twice as many shots, on our physics and on rapier2d.

mod ours;
mod rapier;

use std::f64::consts::TAU;
use std::time::Instant;

use orrery_benches::{Random, medians};
use orrery_model::Vec2;

const DT: f64 = 1.0 / 30.0;
const SPACING_M: f64 = 50.0;
const MASS_KG: f64 = 5000.0;
const DRAG_PER_S: f64 = 0.05;
const SHOT_SPEED_M_S: f64 = 600.0;
const SHOT_RANGE_M: f64 = 450.0;
const WARM_UP_STEPS: usize = 60;
const STEPS: usize = 300;

struct Disc {
    position: Vec2,
    velocity: Vec2,
    radius: f64,
}

trait Engine {
    fn new(discs: &[Disc]) -> Self;
    fn position(&self, disc: usize) -> Vec2;
    fn accelerate(&mut self, disc: usize, acceleration: Vec2);
    fn shots_in_flight(&self) -> usize;
    fn shoot(&mut self, shooter: usize, direction: Vec2);
    /// Returns how many shots hit.
    fn step(&mut self) -> usize;
}

/// Microseconds and hits for each step.
fn measure<E: Engine>(ships: usize) -> (f64, f64) {
    let (mut random, side) = (Random(1), (ships as f64).sqrt().ceil() as usize);
    let disc = |n: usize| Disc {
        position: Vec2::new((n % side) as f64, (n / side) as f64) * SPACING_M,
        velocity: Vec2::from_angle(random.unit() * TAU) * (60.0 * random.unit()),
        radius: 5.0 + 4.0 * random.unit(),
    };
    let discs: Vec<Disc> = (0..ships).map(disc).collect();
    let directions: Vec<_> = (0..4096).map(|_| Vec2::from_angle(random.unit() * TAU)).collect();
    let (mut engine, mut hits, mut started) = (E::new(&discs), 0, Instant::now());
    for step in 0..WARM_UP_STEPS + STEPS {
        if step == WARM_UP_STEPS {
            (hits, started) = (0, Instant::now());
        }
        // Each ship thrusts towards where it began, which keeps the density constant.
        for (index, disc) in discs.iter().enumerate() {
            engine.accelerate(index, (disc.position - engine.position(index)) * 0.3);
        }
        for _ in engine.shots_in_flight()..2 * ships {
            let roll = random.bits() as usize;
            engine.shoot((roll >> 12) % ships, directions[roll % directions.len()]);
        }
        hits += engine.step();
    }
    (started.elapsed().as_secs_f64() * 1e6 / STEPS as f64, hits as f64 / STEPS as f64)
}

fn main() {
    for ships in [1000, 10_000] {
        let (mut our_hits, mut their_hits) = (0.0, 0.0);
        let keep = |(time, hits), kept: &mut f64| {
            *kept = hits;
            time
        };
        let [ours, theirs] = medians(
            7,
            [&mut || keep(measure::<ours::Ours>(ships), &mut our_hits), &mut || {
                keep(measure::<rapier::Rapier>(ships), &mut their_hits)
            }],
        );
        assert!((our_hits / their_hits - 1.0).abs() < 0.1, "both did the same work");
        println!(
            "{ships:>6} ships: orrery {ours:.0} µs ({our_hits:.0} hits), \
             rapier2d {theirs:.0} µs ({their_hits:.0} hits), {:.1}x",
            theirs / ours
        );
    }
}
