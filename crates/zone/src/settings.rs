//! The settings that zones consult, as designers write them and as checked.

mod industry;
mod registry;

pub use industry::{
    GoodStore, Industry, InputShare, Plant, Recipe, StationKind, StoreRole, Surroundings,
};
pub use registry::Registry;

use std::collections::BTreeMap;

use orrery_kernel::{Tick, TickRate};
use orrery_model::{Chart, Claim, ConfigError, FactionId, Name, Seconds, Security, within};
use orrery_ships::{Catalog, Designs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::conflict::Modelled;
use crate::{Market, Matchup, Networks, Predictor, StrengthRatio};

/// All that zones consult and never change.
pub struct ZoneRules {
    pub designs: Designs,
    pub registry: Registry,
    /// The id of the brain of each faction that the scenario lists, by the faction's name.
    pub brains: BTreeMap<Name, Name>,
    /// The factions that do nothing but raid. A siege would close the route that they live off.
    pub raiders: Vec<Name>,
    pub systems: SystemSettings,
    pub stations: StationSettings,
    pub industry: Industry,
    pub market: Market,
    pub networks: Networks,
    pub journeys: JourneySettings,
    pub hop_ticks: u64,
    pub players: PlayerSettings,
    pub war: WarSettings,
    pub fights: FightSettings,
    pub predictor: Box<dyn Predictor>,
    /// The rule of unrest, or `None` when that is switched off.
    pub unrest: Option<Unrest>,
}

impl ZoneRules {
    /// The id of the brain that flies a faction's ships.
    pub(crate) fn brain_of<'a>(&'a self, faction: FactionId, chart: &'a Chart) -> &'a Name {
        let faction = &chart.factions[faction.index()];
        let added = faction.added.as_ref().map(|added| &added.brain);
        self.brains.get(&faction.name).or(added).expect("a faction is listed or added")
    }
}

/// A scenario's `[systems]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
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
    #[serde(default = "default_loot_speed_m_s")]
    pub loot_speed_m_s: f64,
    #[serde(default = "default_loot_lasts")]
    pub loot_lasts: Seconds,
}

fn default_loot_speed_m_s() -> f64 {
    25.0
}

fn default_loot_lasts() -> Seconds {
    Seconds(30.0)
}

impl SystemSettings {
    /// Where warships gather in a live zone.
    pub fn rally(&self) -> orrery_model::Vec2 {
        orrery_model::Vec2::new(0.0, -0.6 * self.radius_m)
    }

    pub fn check(&self, designs: &Designs) -> Result<(), ConfigError> {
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
            designs.find_good(format!("systems.ores.{index}"), ore)?;
        }
        within("systems.loot_speed_m_s", self.loot_speed_m_s, 0.0..=1e4)?;
        within("systems.loot_lasts", self.loot_lasts, Seconds(1.0)..=Seconds(3600.0))?;
        within("systems.orbit_speed_m_s", self.orbit_speed_m_s, 0.001..=1e4)?;
        within("systems.well_radii", self.well_radii, 1.0..=1e3)?;
        within("systems.well_depth_radii", self.well_depth_radii, 0.0..=1e3)?;
        within("systems.well_exponent", self.well_exponent, 2..=32)?;
        within("systems.gravity_m_s2", self.gravity_m_s2, 0.0..=1e4)
    }
}

/// A scenario's `[stations]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StationSettings {
    pub design: Name,
    pub security: Security,
    pub security_radius_m: f64,
    pub rebuild_time: Seconds,
    pub longest_approach: Seconds,
    pub longest_errand: Seconds,
    pub longest_queue: Seconds,
    pub store_units: u64,
    #[serde(default = "default_shelf_items")]
    pub shelf_items: usize,
    #[serde(default = "default_size_review")]
    pub size_review: Seconds,
    #[serde(default = "default_sizes")]
    pub sizes: [f64; 2],
}

fn default_size_review() -> Seconds {
    Seconds(86_400.0)
}

fn default_sizes() -> [f64; 2] {
    [0.5, 2.0]
}

fn default_shelf_items() -> usize {
    4
}

impl StationSettings {
    pub fn check(&self, designs: &Designs) -> Result<(), ConfigError> {
        designs.find("stations.design", &self.design)?;
        within("stations.security_radius_m", self.security_radius_m, 0.0..=1e9)?;
        within("stations.shelf_items", self.shelf_items, 1..=100)?;
        if self.size_review.0 != 0.0 {
            within("stations.size_review", self.size_review, Seconds(60.0)..=Seconds(864e4))?;
        }
        within("stations.sizes.0", self.sizes[0], 0.1..=1.0)?;
        within("stations.sizes.1", self.sizes[1], 1.0..=10.0)?;
        within("stations.store_units", self.store_units, 1..=1_000_000_000)
    }
}

/// A scenario's `[journeys]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JourneySettings {
    pub stagger_start: bool,
    pub patience: Seconds,
    pub sweep: Seconds,
    pub interception_chance: f64,
    pub interception_hold: Seconds,
}

impl JourneySettings {
    pub fn check(&self) -> Result<(), ConfigError> {
        within("journeys.sweep", self.sweep, Seconds(1.0)..=Seconds(864e4))?;
        within("journeys.interception_chance", self.interception_chance, 0.0..=1.0)
    }
}

/// A scenario's `[players]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlayerSettings {
    pub credits: u64,
    pub grace: Seconds,
    pub absent_ships: AbsentShips,
    pub gate_radius_m: f64,
    pub spool_up: Seconds,
    pub repair_rate: f64,
    pub highest_toll: u64,
    pub open_jobs: usize,
    pub public_occupancy: bool,
    /// A world that was stored before there were rewinds gets the default.
    #[serde(default = "default_max_rewind")]
    pub max_rewind: Seconds,
    #[serde(default)]
    pub disabled_commands: Vec<Name>,
    /// Without this, only a backend can make a player.
    #[serde(default)]
    pub enrolment: Option<Enrolment>,
}

/// What a pilot starts with, whose token names no player yet.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Enrolment {
    pub faction: Name,
    pub design: Name,
    pub system: Name,
}

fn default_max_rewind() -> Seconds {
    Seconds(0.25)
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AbsentShips {
    Parked,
    Brain,
}

impl PlayerSettings {
    pub fn check(&self) -> Result<(), ConfigError> {
        within("players.credits", self.credits, 0..=1_000_000_000)?;
        within("players.gate_radius_m", self.gate_radius_m, 0.0..=1e6)?;
        within("players.spool_up", self.spool_up, Seconds(0.0)..=Seconds(3600.0))?;
        within("players.max_rewind", self.max_rewind, Seconds(0.0)..=Seconds(1.0))?;
        within("players.repair_rate", self.repair_rate, 0.0..=100.0)?;
        within("players.highest_toll", self.highest_toll, 0..=1_000_000_000)?;
        within("players.open_jobs", self.open_jobs, 0..=40)
    }

    /// The most whole steps that fit in `max_rewind`, if one takes `step_s` of real time.
    pub fn max_rewind_steps(&self, step_s: f64) -> u8 {
        const TOLERANCE: f64 = 1e-9;
        (self.max_rewind.0 / step_s + TOLERANCE) as u8
    }
}

/// A scenario's `[war]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WarSettings {
    pub siege_ships: usize,
    pub siege_time: Seconds,
    pub truce: Seconds,
    #[serde(default = "default_bounty")]
    pub bounty: f64,
    #[serde(default = "default_bounty_lasts")]
    pub bounty_lasts: Seconds,
}

fn default_bounty() -> f64 {
    0.2
}

fn default_bounty_lasts() -> Seconds {
    Seconds(12.0 * 3600.0)
}

/// A scenario's `[fights]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FightSettings {
    pub settle: Settle,
    pub longest: Seconds,
    pub regroup: Seconds,
    #[serde(default)]
    pub rout: f64,
    pub matchup: Option<Matchup>,
    pub strength_ratio: StrengthRatio,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Settle {
    StrengthRatio,
    Live,
    Matchup,
}

impl FightSettings {
    /// Checks these settings, and makes the predictor. The predictor also ends the live fights that
    /// drag on.
    pub fn predictor(&self, catalog: &Catalog) -> Result<Box<dyn Predictor>, ConfigError> {
        within("fights.longest", self.longest, Seconds(1.0)..=Seconds(864e2))?;
        self.strength_ratio.check("fights.strength_ratio")?;
        within("fights.rout", self.rout, 0.0..=1.0)?;
        self.matchup.iter().try_for_each(|it| it.check("fights.matchup"))?;
        Ok(match self.model() {
            Some(model) => Box::new(Modelled::new(model, catalog, self.rout, &self.strength_ratio)),
            None => Box::new(self.strength_ratio.clone()),
        })
    }

    /// The fitted model, if it is in use.
    pub fn model(&self) -> Option<&Matchup> {
        self.matchup.as_ref().filter(|_| self.settle != Settle::StrengthRatio)
    }
}

/// A scenario's `[damping.unrest]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unrest {
    pub on: bool,
    pub lasts: Seconds,
    pub siege_share: f64,
    pub revolts_per_day: f64,
}

impl Unrest {
    /// The former owner of a system that is still restless.
    pub fn loyalty(&self, claim: &Claim, now: Tick, tick_rate: TickRate) -> Option<FactionId> {
        claim.conquest.filter(|&(_, at)| now < tick_rate.later(at, self.lasts.0)).map(|it| it.0)
    }
}
