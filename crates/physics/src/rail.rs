//! Fixed orbits, on which a body's position depends only on the time.

use std::f64::consts::TAU;

use orrery_model::{Vec2, Waypoint};
use serde::{Deserialize, Serialize};

/// A circular orbit around the origin, which no force can change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rail {
    pub radius_m: f64,
    pub period_s: f64,
    /// The angle at time 0, in whole turns.
    pub phase: f64,
}

impl Rail {
    /// The orbit that passes through `point` at `seconds`.
    pub fn through(point: Vec2, speed_m_s: f64, seconds: f64) -> Rail {
        let radius_m = point.length().max(1.0);
        let period_s = TAU * radius_m / speed_m_s;
        let phase = point.angle() / TAU - seconds / period_s;
        Rail { radius_m, period_s, phase: phase - phase.floor() }
    }

    pub fn at(&self, seconds: f64) -> Waypoint {
        // Whole turns are dropped, which keeps the sine on its fast path.
        let turns = seconds / self.period_s + self.phase;
        let position = Vec2::from_angle(TAU * (turns - turns as u64 as f64)) * self.radius_m;
        Waypoint { position, velocity: position.left() * (TAU / self.period_s) }
    }
}
