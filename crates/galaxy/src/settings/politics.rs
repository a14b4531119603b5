//! Factions, how they decide, and what holds the leader back.

use std::collections::{BTreeMap, BTreeSet};

use orrery_model::strategy::Weights;
use orrery_model::{Chart, ConfigError, Faction, FactionId, Name, Trade, within};
use orrery_zone::{Industry, Registry, Unrest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_CREDITS, Settings, check_kind};

pub(crate) const MAX_FACTIONS: usize = 256;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FactionSettings {
    pub name: Name,
    #[serde(default = "default_brain")]
    pub brain: Name,
    #[serde(default = "default_strategy")]
    pub strategy: Name,
    #[serde(default)]
    pub temperament: Temperament,
    /// Fixed, instead of what its strategy would set.
    pub toll: Option<u64>,
    pub home: Option<Name>,
    /// By kind, the stations that it starts with, before the rest are dealt.
    #[serde(default)]
    pub infrastructure: BTreeMap<Name, usize>,
    /// Instead of `navy.share`.
    pub navy_share: Option<f64>,
    /// Instead of `navy.designs`.
    pub navy_designs: Option<Vec<Name>>,
    /// Instead of the trades' own shares. A trade that is left out has none.
    pub trade_shares: Option<BTreeMap<Trade, f64>>,
}

pub(crate) fn default_brain() -> Name {
    "veteran.v1".into()
}

pub(crate) fn default_strategy() -> Name {
    "balanced".into()
}

/// Each is from 0 to 1. At one half, a faction acts just as its strategy says.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Temperament {
    pub aggression: f64,
    pub greed: f64,
    pub expansion: f64,
}

impl Default for Temperament {
    fn default() -> Temperament {
        Temperament { aggression: 0.5, greed: 0.5, expansion: 0.5 }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Damping {
    pub on: bool,
    pub upkeep: Upkeep,
    pub unrest: Unrest,
    pub coalitions: Coalitions,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upkeep {
    pub on: bool,
    pub size: f64,
    pub per_jump: u64,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Coalitions {
    pub on: bool,
    pub lead: f64,
}

impl Damping {
    pub(crate) fn upkeep(&self) -> Option<&Upkeep> {
        (self.on && self.upkeep.on).then_some(&self.upkeep)
    }

    pub(crate) fn unrest(&self) -> Option<&Unrest> {
        (self.on && self.unrest.on).then_some(&self.unrest)
    }

    /// The faction that the others unite against.
    pub(crate) fn shared_enemy(&self, chart: &Chart) -> Option<FactionId> {
        let leader = chart.faction_ids().max_by_key(|it| chart.factions[it.index()].systems)?;
        let lead = chart.share_of(leader) * chart.factions.len() as f64;
        (self.on && self.coalitions.on && lead > self.coalitions.lead).then_some(leader)
    }
}

impl Settings {
    pub(super) fn check_politics(
        &self,
        industry: &Industry,
        registry: &Registry,
    ) -> Result<(), ConfigError> {
        let fewest = if self.battle.zones > 0 { 2 } else { 1 };
        if !(fewest..=MAX_FACTIONS).contains(&self.factions.len()) {
            let problem = format!("the number of factions is {}", self.factions.len());
            return Err(ConfigError::new(
                "factions",
                problem,
                format!("declare {fewest} to {MAX_FACTIONS}"),
            ));
        }
        let mut names = BTreeSet::new();
        for (index, faction) in self.factions.iter().enumerate() {
            if !names.insert(&faction.name) {
                let problem = format!("two factions are called `{}`", faction.name);
                return Err(ConfigError::new(
                    format!("factions.{index}.name"),
                    problem,
                    "rename one",
                ));
            }
            self.check_faction(&format!("factions.{index}"), faction, industry, registry)?;
        }
        for (name, weights) in &self.strategies {
            let key = format!("strategies.{name}");
            let known = || registry.strategies().ids();
            check_weights(&key, weights)?;
            if let Some(code) = weights.code.as_ref().filter(|it| !known().any(|id| id == &***it)) {
                let known = known().map(|id| id as &str);
                return Err(ConfigError::unknown(
                    format!("{key}.code"),
                    "strategy in Rust",
                    code,
                    known,
                ));
            }
        }
        let Damping { upkeep, unrest, coalitions, .. } = &self.damping;
        within("damping.upkeep.size", upkeep.size, 0.0..=1000.0)?;
        within("damping.upkeep.per_jump", upkeep.per_jump, 0..=1_000_000)?;
        within("damping.unrest.siege_share", unrest.siege_share, 0.0..=1.0)?;
        within("damping.unrest.revolts_per_day", unrest.revolts_per_day, 0.0..=1000.0)?;
        within("damping.coalitions.lead", coalitions.lead, 1.0..=256.0)?;
        within("war.bounty", self.war.bounty, 0.0..=1.0)?;
        within("war.siege_ships", self.war.siege_ships, 1..=1_000_000)
    }

    fn check_faction(
        &self,
        key: &str,
        faction: &FactionSettings,
        industry: &Industry,
        registry: &Registry,
    ) -> Result<(), ConfigError> {
        let FactionSettings { brain, strategy, temperament, toll, infrastructure, .. } = faction;
        if !registry.brains().any(|id| id == &**brain) {
            return Err(ConfigError::unknown(
                format!("{key}.brain"),
                "brain",
                brain,
                registry.brains().map(|id| id as &str),
            ));
        }
        if !self.strategies.contains_key(strategy) {
            let known = self.strategies.keys().map(|it| &**it);
            return Err(ConfigError::unknown(
                format!("{key}.strategy"),
                "strategy",
                strategy,
                known,
            ));
        }
        let Temperament { aggression, greed, expansion } = *temperament;
        for (name, value) in
            [("aggression", aggression), ("greed", greed), ("expansion", expansion)]
        {
            within(format!("{key}.temperament.{name}"), value, 0.0..=1.0)?;
        }
        for (kind, &count) in infrastructure {
            check_kind(format!("{key}.infrastructure.{kind}"), kind, industry)?;
            within(format!("{key}.infrastructure.{kind}"), count, 0..=1000)?;
        }
        within(format!("{key}.toll"), toll.unwrap_or(0), 0..=MAX_CREDITS)
    }

    /// What the scenario says of a faction. It says nothing of one that a game has created.
    pub(crate) fn listed(&self, faction: &Faction) -> Option<&FactionSettings> {
        self.factions.iter().find(|listed| listed.name == faction.name)
    }

    pub(crate) fn navy_designs_of(&self, faction: &Faction) -> &[Name] {
        self.listed(faction).and_then(|it| it.navy_designs.as_ref()).unwrap_or(&self.navy.designs)
    }

    /// The factions whose squadrons always raid.
    pub(crate) fn raiders(&self) -> impl Iterator<Item = &Name> {
        let raids = |strategy| self.strategies.get(strategy).is_some_and(|it| it.raids == 1.0);
        self.factions.iter().filter(move |it| raids(&it.strategy)).map(|it| &it.name)
    }

    pub(crate) fn temperament_of(&self, faction: &Faction) -> Temperament {
        self.listed(faction).map_or(Temperament::default(), |listed| listed.temperament)
    }

    /// A created faction whose strategy an upgrade has removed follows the first faction's.
    pub(crate) fn weights_of(&self, faction: &Faction) -> &Weights {
        let added = faction.added.as_ref().map(|added| &added.strategy);
        let strategy = self.listed(faction).map(|listed| &listed.strategy).or(added);
        let weights = strategy.and_then(|name| self.strategies.get(name));
        weights.unwrap_or(&self.strategies[&self.factions[0].strategy])
    }

    /// What a faction asks at its gates. A faction that is short of credits asks more.
    pub(crate) fn toll_of(&self, faction: &Faction, weights: &Weights, is_needy: bool) -> u64 {
        let toll = self.listed(faction).and_then(|listed| listed.toll);
        let temperament = self.temperament_of(faction);
        let greed = if is_needy { (1.0 + temperament.greed) / 2.0 } else { temperament.greed };
        toll.unwrap_or((weights.toll as f64 * 2.0 * greed).round() as u64)
    }
}

pub(crate) fn check_weights(key: &str, weights: &Weights) -> Result<(), ConfigError> {
    let rates = [
        ("wars_per_week", weights.wars_per_week),
        ("stations_per_week", weights.stations_per_week),
        ("attack_ratio", weights.attack_ratio),
    ];
    for (name, value) in rates {
        within(format!("{key}.{name}"), value, 0.0..=1e5)?;
    }
    let shares = [
        ("readiness", weights.readiness),
        ("surrender", weights.surrender),
        ("defence", weights.defence),
        ("attack", weights.attack),
        ("blockades", weights.blockades),
        ("raids", weights.raids),
    ];
    for (name, value) in shares {
        within(format!("{key}.{name}"), value, 0.0..=1.0)?;
    }
    within(format!("{key}.war_length"), weights.war_length_s, 0.0..=1e10)?;
    within(format!("{key}.toll"), weights.toll, 0..=MAX_CREDITS)
}
