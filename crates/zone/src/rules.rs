use orrery_model::{Flaw, Name, Seconds, Security, within};
use orrery_ships::Designs;
use serde::{Deserialize, Serialize};

use crate::Registry;

/// All that zones consult and never change.
pub struct ZoneRules {
    pub designs: Designs,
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
    pub light_radius_m: f64,
    pub orbit_speed_m_s: f64,
    pub well_radii: f64,
    pub well_depth_radii: f64,
    pub well_exponent: u32,
    pub gravity_m_s2: f64,
    pub asteroids: usize,
    pub asteroid_radius_m: f64,
    pub asteroid_hp: f64,
    pub asteroid_respawn: Seconds,
    pub ores: Vec<Name>,
    pub richest_density: f64,
}

impl SystemSettings {
    /// Where warships gather in a live zone.
    pub fn rally(&self) -> orrery_model::Vec2 {
        orrery_model::Vec2::new(0.0, -0.6 * self.radius_m)
    }

    pub fn check(&self, designs: &Designs) -> Result<(), Flaw> {
        within("systems.radius_m", self.radius_m, 100.0..=1e7)?;
        within("systems.most_planets", self.most_planets, 0..=64)?;
        within("systems.star_radius_m", self.star_radius_m, 1.0..=self.radius_m / 5.0)?;
        within("systems.planet_radius_m", self.planet_radius_m, 1.0..=self.radius_m / 10.0)?;
        within("systems.light_radius_m", self.light_radius_m, 1.0..=1e9)?;
        within("systems.asteroids", self.asteroids, 0..=1000)?;
        within("systems.asteroid_radius_m", self.asteroid_radius_m, 1.0..=self.radius_m / 10.0)?;
        within("systems.asteroid_hp", self.asteroid_hp, 1.0..=1e12)?;
        within("systems.richest_density", self.richest_density, 1e-3..=1e3)?;
        for (index, ore) in self.ores.iter().enumerate() {
            let unknown = || {
                Flaw::unknown(
                    format!("systems.ores.{index}"),
                    "good",
                    ore,
                    designs.goods.keys().map(|it| &**it),
                )
            };
            designs.goods.get(ore).ok_or_else(unknown)?;
        }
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
    pub design: Name,
    pub security: Security,
    pub security_radius_m: f64,
    pub rebuild_time: Seconds,
    pub longest_approach: Seconds,
    pub store_units: u64,
    pub produced_per_hour: u64,
    pub consumed_per_hour: u64,
    pub goods_consumed: usize,
    pub margin_percent: u64,
}

impl StationSettings {
    pub fn check(&self, designs: &Designs) -> Result<(), Flaw> {
        designs.find("stations.design", &self.design)?;
        within("stations.security_radius_m", self.security_radius_m, 0.0..=1e9)?;
        within("stations.store_units", self.store_units, 1..=1_000_000_000)?;
        within("stations.produced_per_hour", self.produced_per_hour, 0..=1_000_000)?;
        within("stations.consumed_per_hour", self.consumed_per_hour, 0..=1_000_000)?;
        within("stations.goods_consumed", self.goods_consumed, 0..=64)?;
        within("stations.margin_percent", self.margin_percent, 0..=1000)
    }
}
