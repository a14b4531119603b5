//! A scenario, as designers write it. The files in `config/` explain each key.

mod economy;
mod politics;
mod script;
mod services;
mod timeline;
mod transit;

use std::collections::BTreeMap;

pub(crate) use economy::{Economy, Jobs, Navy, Trades};
use orrery_devices::NetworkEntry;
use orrery_kernel::TickRate;
use orrery_model::strategy::Weights;
use orrery_model::{ConfigError, FactionId, Name, Seconds, within};
use orrery_ships::{Catalog, Designs};
use orrery_zone::{
    FightSettings, Industry, JourneySettings, Market, PlayerSettings, Recipe, Registry,
    StationKind, StationSettings, SystemSettings, WarSettings,
};
pub use politics::Temperament;
pub(crate) use politics::{
    Damping, FactionSettings, MAX_FACTIONS, check_weights, default_brain, default_strategy,
};
use schemars::JsonSchema;
pub(crate) use script::{Blockade, ClaimSettings};
pub use script::{Fleet, Site, War};
use serde::{Deserialize, Serialize};
pub use services::{KeyedBy, ServiceSettings};
pub(crate) use timeline::{Cue, Deal, FleetOrder, MAX_CUES, TimelineAction};
pub(crate) use transit::TransitEvent;

const MAX_SHIPS: usize = 10_000_000;
/// The limit on any amount in a scenario. It is low enough that no sum of such amounts overflows.
const MAX_CREDITS: u64 = 1_000_000_000;
/// By default a hop lasts at least this many beats, so that waiting for mail costs a ship little of
/// its time.
const DEFAULT_BEATS_PER_HOP: f64 = 60.0;
/// A longer beat makes shards little faster.
const LONGEST_DEFAULT_BEAT_S: f64 = 5.0;
/// A picket needs two beats to hear of a fleet and to catch it, and the fleet must still be there.
const MIN_BEATS_PER_HOP: f64 = 4.0;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    pub length: Seconds,
    pub tick_rate: u32,
    pub mail_delay: Seconds,
    #[serde(default)]
    pub mail_beat: Option<Seconds>,
    pub galaxy: GalaxySettings,
    pub journeys: JourneySettings,
    pub players: PlayerSettings,
    pub transit_events: BTreeMap<Name, TransitEvent>,
    pub factions: Vec<FactionSettings>,
    pub wars: Vec<War>,
    pub claims: Vec<ClaimSettings>,
    pub sites: Vec<Site>,
    pub blockades: Vec<Blockade>,
    pub fleets: Vec<Fleet>,
    #[serde(default)]
    pub timeline: Vec<Cue>,
    #[serde(default)]
    pub device_rate: u32,
    #[serde(default)]
    pub networks: BTreeMap<Name, NetworkEntry>,
    pub traffic: Traffic,
    pub battle: Battle,
    pub economy: Economy,
    pub trades: Trades,
    pub jobs: Jobs,
    pub market: Market,
    pub recipes: BTreeMap<Name, Recipe>,
    pub station_kinds: BTreeMap<Name, StationKind>,
    pub navy: Navy,
    pub strategies: BTreeMap<Name, Weights>,
    pub war: WarSettings,
    pub fights: FightSettings,
    pub damping: Damping,
    pub systems: SystemSettings,
    pub stations: StationSettings,
    pub catalog: Catalog,
    #[serde(default)]
    pub services: BTreeMap<Name, ServiceSettings>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GalaxySettings {
    pub zones: usize,
    pub gates_per_zone: f64,
    pub hop: Seconds,
    pub strategic_tick: Seconds,
    pub live: usize,
    #[serde(default)]
    pub added_zones: usize,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Traffic {
    pub fleets: usize,
    pub design: Name,
    pub purse: u64,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Battle {
    pub zones: usize,
    pub ships: usize,
    pub designs: Vec<Name>,
    #[serde(default)]
    pub against: Vec<Name>,
    pub spacing_m: f64,
    pub squadron_side: usize,
    /// Each side's ships, instead of `ships`, `designs` and `against`.
    #[serde(default)]
    pub lines: Vec<Vec<Name>>,
    #[serde(default)]
    pub gap_m: f64,
}

impl Settings {
    /// Whether a run can make systems and factions without a backend.
    pub fn may_grow(&self) -> bool {
        !self.services.is_empty() || self.timeline.iter().any(|cue| cue.command.is_some())
    }

    pub fn tick_rate(&self) -> TickRate {
        let tick_rate = TickRate { ticks_per_second: self.tick_rate, mail_delay_ticks: 1 };
        TickRate { mail_delay_ticks: tick_rate.ticks(self.mail_delay.0).max(1), ..tick_rate }
    }

    /// The ticks from one beat of the mail to the next.
    pub(crate) fn beat_ticks(&self) -> u64 {
        let fitting = (self.galaxy.hop.0 / DEFAULT_BEATS_PER_HOP).floor();
        let seconds = self.mail_beat.map_or(fitting.min(LONGEST_DEFAULT_BEAT_S), |beat| beat.0);
        self.tick_rate().ticks(seconds)
    }

    /// Whether a hop is long enough for mail that arrives on this beat.
    pub fn allows_beat(&self, beat: Seconds) -> bool {
        beat.0 * MIN_BEATS_PER_HOP <= self.galaxy.hop.0
    }

    /// How many systems to generate when no map is given.
    pub fn zones_to_generate(&self) -> usize {
        self.galaxy.zones.max(self.battle.zones)
    }

    pub(crate) fn faction(&self, key: &str, name: &str) -> Result<FactionId, ConfigError> {
        let names = self.factions.iter().map(|faction| &*faction.name);
        let wanted = Name::from(name);
        let place = self.factions.iter().position(|faction| faction.name == wanted);
        Ok(
            FactionId(
                place.ok_or_else(|| ConfigError::unknown(key, "faction", name, names))? as u16
            ),
        )
    }

    /// Checks all that can be checked without the map.
    pub(crate) fn check(
        &self,
        designs: &Designs,
        industry: &Industry,
        registry: &Registry,
    ) -> Result<(), ConfigError> {
        within("mail_delay", self.mail_delay, Seconds(0.001)..=Seconds(60.0))?;
        self.check_galaxy()?;
        self.journeys.check()?;
        self.players.check()?;
        if let Some(enrolment) = &self.players.enrolment {
            self.faction("players.enrolment.faction", &enrolment.faction)?;
            designs.find("players.enrolment.design", &enrolment.design)?;
        }
        transit::check(&self.transit_events)?;
        self.check_politics(industry, registry)?;
        self.check_script(designs, industry)?;
        within("traffic.fleets", self.traffic.fleets, 0..=MAX_SHIPS)?;
        within("traffic.purse", self.traffic.purse, 0..=MAX_CREDITS)?;
        designs.find("traffic.design", &self.traffic.design)?;
        self.check_battle(designs)?;
        self.market.check()?;
        self.check_economy(designs, industry)
    }

    fn check_galaxy(&self) -> Result<(), ConfigError> {
        let galaxy = &self.galaxy;
        let tick_rate = self.tick_rate();
        within("galaxy.zones", galaxy.zones, 1..=orrery_model::Atlas::MAX_SYSTEMS)?;
        within(
            "galaxy.added_zones",
            galaxy.added_zones,
            0..=orrery_model::Atlas::MAX_SYSTEMS - galaxy.zones,
        )?;
        within("galaxy.gates_per_zone", galaxy.gates_per_zone, 2.0..=6.0)?;
        within("galaxy.strategic_tick", galaxy.strategic_tick, Seconds(1.0)..=Seconds(864e4))?;
        if tick_rate.ticks(galaxy.hop.0) <= tick_rate.mail_delay_ticks {
            let problem = format!("a hop of {} leaves no time to tell the zones", galaxy.hop);
            let fix = format!("make it longer than `mail_delay`, which is {}", self.mail_delay);
            return Err(ConfigError::new("galaxy.hop", problem, fix));
        }
        if let Some(beat) = self.mail_beat.filter(|&beat| !self.allows_beat(beat)) {
            let problem =
                format!("with a beat of {beat}, fleets would leave before their mail came");
            let fix = format!("make it at most a quarter of `galaxy.hop`, which is {}", galaxy.hop);
            return Err(ConfigError::new("mail_beat", problem, fix));
        }
        Ok(())
    }

    fn check_battle(&self, designs: &Designs) -> Result<(), ConfigError> {
        let battle = &self.battle;
        within("battle.zones", battle.zones, 0..=10_000)?;
        within("battle.ships", battle.ships, 2..=(MAX_SHIPS / battle.zones.max(10)))?;
        within("battle.spacing_m", battle.spacing_m, 10.0..=1e5)?;
        within("battle.squadron_side", battle.squadron_side, 1..=1000)?;
        within("battle.gap_m", battle.gap_m, 0.0..=1e5)?;
        if ![0, 2].contains(&battle.lines.len()) {
            let fix =
                r#"give one list for each side, such as [["fighter", "fighter"], ["gunship"]]"#;
            return Err(ConfigError::new("battle.lines", "a battle has two lines", fix));
        }
        for (side, line) in battle.lines.iter().enumerate() {
            let key = format!("battle.lines.{side}");
            check_designs(&key, line, designs)?;
            within(key, line.len(), 1..=(MAX_SHIPS / 2 / battle.zones.max(10)))?;
        }
        if !battle.against.is_empty() {
            check_designs("battle.against", &battle.against, designs)?;
        }
        check_designs("battle.designs", &battle.designs, designs)
    }
}

fn check_kind(
    key: impl std::fmt::Display,
    kind: &str,
    industry: &Industry,
) -> Result<(), ConfigError> {
    let unknown = || {
        ConfigError::unknown(key, "kind of station", kind, industry.plants.keys().map(|it| &**it))
    };
    industry.plants.get(kind).map(drop).ok_or_else(unknown)
}

fn check_designs(key: &str, names: &[Name], designs: &Designs) -> Result<(), ConfigError> {
    if names.is_empty() {
        return Err(ConfigError::new(key, format!("`{key}` is empty"), "name at least one design"));
    }
    let mut named = names.iter().enumerate();
    named.try_for_each(|(index, name)| designs.find(&format!("{key}.{index}"), name).map(drop))
}
