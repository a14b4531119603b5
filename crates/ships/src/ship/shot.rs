//! What leaves a weapon.

use orrery_kernel::Id;
use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use super::Blow;
use crate::curve::Curve;
use crate::max;

/// What a projectile carries. It needs nothing of its shooter, who may die first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    pub shooter: Id,
    pub range_m: f64,
    pub(super) min_range_m: f64,
    pub(super) damage_hp: f64,
    pub(super) falloff: Curve,
    pub(super) spread_cells: f32,
    pub(super) penetration_cells: f32,
    /// Whether the shot is one step's worth of a constant weapon.
    pub is_beam: bool,
    /// For a missile, the number by which views tell it from others. The zone sets it.
    #[serde(default)]
    pub tag: u32,
}

pub(super) fn fall_off(falloff: &Curve, distance: f64, min_range: f64, range: f64) -> f64 {
    falloff.at((distance - min_range) / max(range - min_range, 1e-9))
}

impl Shot {
    /// Turns the shot into a hit. `offset` is from the victim's centre. It and `direction` are in
    /// the victim's frame.
    pub fn blow(&self, offset: Vec2, direction: Vec2, range_left_m: f64) -> Blow {
        let share =
            fall_off(&self.falloff, self.range_m - range_left_m, self.min_range_m, self.range_m);
        Blow {
            by: self.shooter,
            offset,
            direction,
            damage_hp: self.damage_hp * share,
            spread_cells: self.spread_cells.into(),
            penetration_cells: self.penetration_cells.into(),
        }
    }
}

/// A shot as it leaves its weapon, in the zone's frame.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub shot: Shot,
    pub position: Vec2,
    /// The shot's direction, as a unit vector.
    pub direction: Vec2,
    pub flight: FlightKind,
}

/// How a shot travels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlightKind {
    Ray,
    Straight {
        speed: f64,
    },
    /// The missile chases the ship's target if `chases_target`, and otherwise the ship's aim point.
    Missile {
        speed: f64,
        thrust: f64,
        top_speed: f64,
        chases_target: bool,
    },
}
