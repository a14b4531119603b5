use std::collections::BTreeMap;

use orrery_model::{Flaw, Name, Seconds, within};
use orrery_pilot::Registry;
use orrery_ships::{Designs, Good};
use serde::{Deserialize, Serialize};

/// All that zones consult and never change.
pub struct ZoneRules {
    pub designs: Designs,
    pub goods: BTreeMap<Name, Good>,
    pub registry: Registry,
    /// By faction.
    pub brains: Vec<Name>,
    pub systems: SystemSettings,
    pub stations: StationSettings,
}

/// A scenario's `[systems]`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SystemSettings {
    pub radius_m: f64,
    pub most_planets: usize,
    pub star_radius_m: f64,
    pub planet_radius_m: f64,
    pub station_radius_m: f64,
    pub orbit_speed_m_s: f64,
    pub well_radii: f64,
    pub well_depth_radii: f64,
    pub well_exponent: u32,
    pub gravity_m_s2: f64,
}

impl SystemSettings {
    /// Where warships gather in a live zone.
    pub fn rally(&self) -> orrery_model::Vec2 {
        orrery_model::Vec2::new(0.0, -0.6 * self.radius_m)
    }

    pub fn check(&self) -> Result<(), Flaw> {
        within("systems.radius_m", self.radius_m, 100.0..=1e7)?;
        within("systems.most_planets", self.most_planets, 0..=64)?;
        within("systems.star_radius_m", self.star_radius_m, 1.0..=self.radius_m / 5.0)?;
        within("systems.planet_radius_m", self.planet_radius_m, 1.0..=self.radius_m / 10.0)?;
        within("systems.station_radius_m", self.station_radius_m, 1.0..=self.radius_m / 10.0)?;
        within("systems.orbit_speed_m_s", self.orbit_speed_m_s, 0.001..=1e4)?;
        within("systems.well_radii", self.well_radii, 1.0..=1e3)?;
        within("systems.well_depth_radii", self.well_depth_radii, 0.0..=1e3)?;
        within("systems.well_exponent", self.well_exponent, 2..=32)?;
        within("systems.gravity_m_s2", self.gravity_m_s2, 0.0..=1e4)
    }
}

/// A scenario's `[stations]`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StationSettings {
    pub berths: usize,
    pub longest_approach: Seconds,
    pub store_units: u64,
    pub produced_per_hour: u64,
    pub consumed_per_hour: u64,
    pub goods_consumed: usize,
    pub margin_percent: u64,
}

impl StationSettings {
    pub fn check(&self) -> Result<(), Flaw> {
        within("stations.berths", self.berths, 0..=1_000_000)?;
        within("stations.store_units", self.store_units, 1..=1_000_000_000)?;
        within("stations.produced_per_hour", self.produced_per_hour, 0..=1_000_000)?;
        within("stations.consumed_per_hour", self.consumed_per_hour, 0..=1_000_000)?;
        within("stations.goods_consumed", self.goods_consumed, 0..=64)?;
        within("stations.margin_percent", self.margin_percent, 0..=1000)
    }
}
