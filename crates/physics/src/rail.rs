use std::f64::consts::TAU;

use orrery_model::{Vec2, Waypoint};

/// A circular orbit around the origin, which no force can change.
#[derive(Clone, Copy, Debug)]
pub struct Rail {
    pub radius_m: f64,
    pub period_s: f64,
    /// In turns.
    pub phase: f64,
}

impl Rail {
    pub fn at(&self, seconds: f64) -> Waypoint {
        // Whole turns are dropped, which keeps the sine on its fast path.
        let turns = seconds / self.period_s + self.phase;
        let position = Vec2::from_angle(TAU * (turns - turns as u64 as f64)) * self.radius_m;
        Waypoint { position, velocity: position.left() * (TAU / self.period_s) }
    }
}
