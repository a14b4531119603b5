//! A scene of thrusting discs and shots, for any physics engine.

use std::f64::consts::TAU;
use std::time::Instant;

use orrery_model::Vec2;

use orrery_benches::Random;

pub const DT: f64 = 1.0 / 30.0;
pub const MASS_KG: f64 = 5000.0;
pub const DRAG_PER_S: f64 = 0.05;
pub const SHOT_SPEED_M_S: f64 = 600.0;
pub const SHOT_RANGE_M: f64 = 450.0;
const WARM_UP_STEPS: usize = 60;
const STEPS: usize = 300;

pub struct Disc {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f64,
}

pub trait Engine {
    fn new(discs: &[Disc]) -> Self;
    fn position(&self, disc: usize) -> Vec2;
    fn accelerate(&mut self, disc: usize, acceleration: Vec2);
    fn shots_in_flight(&self) -> usize;
    fn shoot(&mut self, shooter: usize, direction: Vec2);
    /// Returns how many shots hit.
    fn step(&mut self) -> usize;
}

/// Microseconds and hits for each step.
pub fn measure<E: Engine>(ships: usize, shots: usize, spacing_m: f64) -> (f64, f64) {
    let mut random = Random(1);
    let side = (ships as f64).sqrt().ceil() as usize;
    let disc = |n: usize| Disc {
        position: Vec2::new((n % side) as f64, (n / side) as f64) * spacing_m,
        velocity: Vec2::from_angle(random.unit() * TAU) * (60.0 * random.unit()),
        radius: 5.0 + 4.0 * random.unit(),
    };
    let discs: Vec<Disc> = (0..ships).map(disc).collect();
    let directions: Vec<_> = (0..4096).map(|_| Vec2::from_angle(random.unit() * TAU)).collect();
    let mut engine = E::new(&discs);
    let mut hits = 0;
    let mut started = Instant::now();
    for step in 0..WARM_UP_STEPS + STEPS {
        if step == WARM_UP_STEPS {
            hits = 0;
            started = Instant::now();
        }
        // Each ship thrusts towards where it began, which keeps the density constant.
        for (index, disc) in discs.iter().enumerate() {
            engine.accelerate(index, (disc.position - engine.position(index)) * 0.3);
        }
        for _ in engine.shots_in_flight()..shots {
            let roll = random.bits() as usize;
            engine.shoot((roll >> 12) % ships, directions[roll % directions.len()]);
        }
        hits += engine.step();
    }
    (started.elapsed().as_secs_f64() * 1e6 / STEPS as f64, hits as f64 / STEPS as f64)
}
