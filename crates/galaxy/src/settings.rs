//! A scenario, as designers write it. `config/defaults.toml` explains each key.

use std::collections::BTreeSet;

use orrery_kernel::Tempo;
use orrery_model::{FactionId, Flaw, Name, Seconds, within};
use orrery_ships::{Catalog, Designs};
use orrery_zone::{Registry, StationSettings, SystemSettings};
use serde::{Deserialize, Serialize};

const MAX_SHIPS: usize = 10_000_000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    pub length: Seconds,
    pub tick_rate: u32,
    pub mail_delay: Seconds,
    pub galaxy: GalaxySettings,
    pub factions: Vec<FactionSettings>,
    pub wars: Vec<War>,
    pub traffic: Traffic,
    pub battle: Battle,
    pub economy: Economy,
    pub systems: SystemSettings,
    pub stations: StationSettings,
    pub catalog: Catalog,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GalaxySettings {
    pub zones: usize,
    pub gates_per_zone: f64,
    pub hop: Seconds,
    pub strategic_tick: Seconds,
    pub live: usize,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FactionSettings {
    pub name: Name,
    #[serde(default = "default_brain")]
    pub brain: Name,
}

fn default_brain() -> Name {
    "doctrine.v1".into()
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct War {
    pub between: [Name; 2],
    #[serde(default)]
    pub from: Seconds,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Traffic {
    pub fleets: usize,
    pub design: Name,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Battle {
    pub zones: usize,
    pub ships: usize,
    pub designs: Vec<Name>,
    #[serde(default)]
    pub against: Vec<Name>,
    pub spacing_m: f64,
    pub squadron_side: usize,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Economy {
    pub ships: usize,
    pub corporations_per_faction: usize,
    pub credits_per_ship: u64,
    pub hauler: Name,
    pub loads_per_haul: u64,
    pub handling_time: Seconds,
    pub retries: u32,
    pub retry_after: Seconds,
    pub warships: Vec<Name>,
    pub warship_share: f64,
    pub patrol_ships: usize,
    pub patrol_rest: Seconds,
    pub front_share: f64,
}

impl Settings {
    pub fn tempo(&self) -> Tempo {
        let tempo = Tempo { ticks_per_second: self.tick_rate, mail_delay_ticks: 1 };
        Tempo { mail_delay_ticks: tempo.ticks(self.mail_delay.0).max(1), ..tempo }
    }

    /// How many systems to generate when no map is given.
    pub fn zones_to_generate(&self) -> usize {
        self.galaxy.zones.max(self.battle.zones)
    }

    pub(crate) fn faction(&self, key: &str, name: &str) -> Result<FactionId, Flaw> {
        let names = self.factions.iter().map(|faction| &*faction.name);
        let place = names.clone().position(|known| known == name);
        Ok(FactionId(place.ok_or_else(|| Flaw::unknown(key, "faction", name, names))? as u16))
    }

    /// Checks all that can be checked without the map.
    pub(crate) fn check(&self, designs: &Designs, registry: &Registry) -> Result<(), Flaw> {
        within("mail_delay", self.mail_delay, Seconds(0.001)..=Seconds(60.0))?;
        self.check_galaxy()?;
        self.check_factions(registry)?;
        self.systems.check(designs)?;
        self.stations.check(designs)?;
        within("traffic.fleets", self.traffic.fleets, 0..=MAX_SHIPS)?;
        designs.find("traffic.design", &self.traffic.design)?;
        self.check_battle(designs)?;
        self.check_economy(designs)
    }

    fn check_galaxy(&self) -> Result<(), Flaw> {
        let (galaxy, tempo) = (&self.galaxy, self.tempo());
        within("galaxy.zones", galaxy.zones, 1..=orrery_model::Atlas::MAX_SYSTEMS)?;
        within("galaxy.gates_per_zone", galaxy.gates_per_zone, 2.0..=6.0)?;
        within("galaxy.strategic_tick", galaxy.strategic_tick, Seconds(1.0)..=Seconds(864e4))?;
        if tempo.ticks(galaxy.hop.0) <= tempo.mail_delay_ticks {
            let problem = format!("a hop of {} leaves no time to tell the zones", galaxy.hop);
            let fix = format!("make it longer than `mail_delay`, which is {}", self.mail_delay);
            return Err(Flaw::new("galaxy.hop", problem, fix));
        }
        Ok(())
    }

    fn check_factions(&self, registry: &Registry) -> Result<(), Flaw> {
        let fewest = if self.battle.zones > 0 { 2 } else { 1 };
        if !(fewest..=256).contains(&self.factions.len()) {
            let problem = format!("the number of factions is {}", self.factions.len());
            return Err(Flaw::new("factions", problem, format!("declare {fewest} to 256")));
        }
        let mut names = BTreeSet::new();
        for (index, FactionSettings { name, brain }) in self.factions.iter().enumerate() {
            if !names.insert(name) {
                let problem = format!("two factions are called `{name}`");
                return Err(Flaw::new(format!("factions.{index}.name"), problem, "rename one"));
            }
            if !registry.brains().any(|id| id == &**brain) {
                let (key, known) = (format!("factions.{index}.brain"), registry.brains());
                return Err(Flaw::unknown(key, "brain", brain, known.map(|id| id as &str)));
            }
        }
        self.wars().map(drop)
    }

    /// Each war's sides and start. A battle puts the first two factions at war.
    pub(crate) fn wars(&self) -> Result<Vec<([FactionId; 2], Seconds)>, Flaw> {
        let battle =
            (self.battle.zones > 0).then_some(([FactionId(0), FactionId(1)], Seconds(0.0)));
        let mut wars = Vec::from_iter(battle);
        for (index, War { between: [a, b], from }) in self.wars.iter().enumerate() {
            let key = format!("wars.{index}.between");
            if a == b {
                return Err(Flaw::new(
                    key,
                    format!("`{a}` is at war with itself"),
                    "name two factions",
                ));
            }
            wars.push(([self.faction(&key, a)?, self.faction(&key, b)?], *from));
        }
        Ok(wars)
    }

    fn check_battle(&self, designs: &Designs) -> Result<(), Flaw> {
        let battle = &self.battle;
        within("battle.zones", battle.zones, 0..=10_000)?;
        within("battle.ships", battle.ships, 2..=(MAX_SHIPS / battle.zones.max(10)))?;
        within("battle.spacing_m", battle.spacing_m, 10.0..=1e5)?;
        within("battle.squadron_side", battle.squadron_side, 1..=1000)?;
        if !battle.against.is_empty() {
            check_designs("battle.against", &battle.against, designs)?;
        }
        check_designs("battle.designs", &battle.designs, designs)
    }

    fn check_economy(&self, designs: &Designs) -> Result<(), Flaw> {
        let economy = &self.economy;
        within("economy.ships", economy.ships, 0..=MAX_SHIPS)?;
        within("economy.corporations_per_faction", economy.corporations_per_faction, 1..=1000)?;
        within("economy.credits_per_ship", economy.credits_per_ship, 0..=1_000_000_000)?;
        within("economy.loads_per_haul", economy.loads_per_haul, 1..=1000)?;
        within("economy.retries", economy.retries, 0..=1000)?;
        within("economy.warship_share", economy.warship_share, 0.0..=1.0)?;
        within("economy.patrol_ships", economy.patrol_ships, 1..=10_000)?;
        within("economy.front_share", economy.front_share, 0.0..=1.0)?;
        check_designs("economy.warships", &economy.warships, designs)
    }
}

fn check_designs(key: &str, names: &[Name], designs: &Designs) -> Result<(), Flaw> {
    if names.is_empty() {
        return Err(Flaw::new(key, format!("`{key}` is empty"), "name at least one design"));
    }
    let mut named = names.iter().enumerate();
    named.try_for_each(|(index, name)| designs.find(&format!("{key}.{index}"), name).map(drop))
}
