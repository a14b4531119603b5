//! What a zone contains. It derives from the seed and the zone's id, and is never saved.

use std::f64::consts::TAU;

use orrery_kernel::{Dice, Tick};
use orrery_model::{Chart, Vec2, ZoneId};
use orrery_physics::Rail;

use crate::SystemSettings;

/// The band that orbits share, as parts of the system's radius.
const ORBITS: (f64, f64) = (0.3, 0.85);

/// The star is at the origin.
pub(crate) struct Layout {
    pub planets: Vec<Rail>,
    /// In the order of the zone's stations.
    pub stations: Vec<Rail>,
}

impl Layout {
    pub fn of(zone: ZoneId, stations: usize, seed: u64, settings: &SystemSettings) -> Layout {
        let mut dice = Dice::new(seed, zone.actor(), "layout", Tick(0));
        let count = stations + dice.below(settings.most_planets + 1);
        let rail = |orbit: usize| {
            let place = (orbit as f64 + dice.between(0.3, 0.7)) / count as f64;
            let radius_m = settings.radius_m * (ORBITS.0 + (ORBITS.1 - ORBITS.0) * place);
            let period_s = TAU * radius_m / settings.orbit_speed_m_s;
            Rail { radius_m, period_s, phase: dice.unit() }
        };
        let mut rails: Vec<Rail> = (0..count).map(rail).collect();
        dice.shuffle(&mut rails);
        Layout { planets: rails.split_off(stations), stations: rails }
    }
}

/// The gate on the rim of `zone` that faces `other`.
pub(crate) fn gate(zone: ZoneId, other: ZoneId, chart: &Chart, settings: &SystemSettings) -> Vec2 {
    let [here, there] = [zone, other].map(|zone| chart.atlas.system(zone).position);
    (there - here).direction() * settings.radius_m
}
