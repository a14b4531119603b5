//! How a faction decides: by weights, which a user's code may steer.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::extension::{DuplicateId, Extension, Factory, Persist, Versioned, register};
use crate::{Name, Seconds};

/// Steers a faction's government. The value is its memory, and is saved with the world.
///
/// Like a brain, it must be deterministic.
pub trait Strategy: Clone + Default + Serialize + DeserializeOwned + Send + 'static {
    /// What a scenario's strategies give as their `code`, such as `vulture.v1`.
    const ID: &'static str;
    /// Of the saved memory. Raise it when older memory no longer deserializes.
    const VERSION: u32 = 1;

    /// Called at each strategic tick, before the government acts on the council's weights.
    fn review(&mut self, council: &mut Council);

    /// Reads memory that another version saved, as MessagePack with named
    /// fields. By default the strategy starts afresh.
    fn upgrade(_version: u32, _memory: &[u8]) -> Self {
        Self::default()
    }
}

/// What a government knows at a strategic tick, and what it decides.
#[derive(Default)]
#[non_exhaustive]
pub struct Council {
    /// The seconds since the world began.
    pub seconds: f64,
    /// The credits in the government's treasury.
    pub credits: u64,
    /// The government's own faction.
    pub us: Power,
    /// Every other faction, in the scenario's order.
    pub others: Vec<Power>,
    /// The scenario's weights, which are copied afresh for each review. Setting one out of range
    /// causes a panic.
    pub weights: Weights,
    /// The factions to declare war on now. A faction under a truce is left alone.
    pub wars: Vec<Name>,
    /// The enemies to offer peace to. Peace is made once both sides have offered it.
    pub peace_offers: Vec<Name>,
}

/// A faction, as the chart shows it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Power {
    /// The faction's name, as in the scenario.
    pub name: Name,
    /// The number of systems that the faction owns.
    pub systems: u32,
    /// The number of the faction's warships at its last accounts.
    pub warships: u32,
    /// The toll at the faction's gates.
    pub toll: u64,
    /// Whether one of the deciding faction's gates leads to this faction.
    pub is_neighbour: bool,
    /// Whether the deciding faction is at war with this faction.
    pub is_enemy: bool,
}

/// A table of `[strategies]`. Rates and chances are those of a temperament of one half.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Weights {
    /// By aggression.
    pub wars_per_week: f64,
    /// At a time.
    pub most_wars: usize,
    /// The fewest warships that it attacks with, for each of the victim's.
    pub attack_ratio: f64,
    /// The share of its navy that it needs to declare war.
    pub readiness: f64,
    /// The share at which it offers peace.
    pub surrender: f64,
    /// After which it offers peace in any case.
    #[serde(rename = "war_length", deserialize_with = "seconds")]
    #[schemars(with = "Seconds")]
    pub war_length_s: f64,
    /// Enemy systems at a time.
    pub targets: usize,
    /// The chance that a squadron is sent to relieve a siege.
    pub defence: f64,
    /// Failing that, the chance that it is sent to a target.
    pub attack: f64,
    /// The share of its fronts that it closes to all others.
    pub blockades: f64,
    /// By greed.
    pub toll: u64,
    /// In wild systems; by expansion.
    pub stations_per_week: f64,
    /// The chance that a squadron is sent to lurk on an enemy's trade route.
    #[serde(default)]
    pub raids: f64,
    /// The id of a strategy in Rust, which steers these.
    #[doc(hidden)]
    #[serde(default)]
    pub code: Option<Name>,
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Seconds::deserialize(deserializer).map(|it| it.0)
}

trait AnyStrategy: Persist {
    fn review(&mut self, council: &mut Council);
}

impl<S: Strategy> AnyStrategy for Versioned<S> {
    fn review(&mut self, council: &mut Council) {
        self.value.review(council);
    }
}

/// The strategies in Rust that scenarios can name. None is built in.
#[derive(Clone, Debug, Default)]
pub struct Strategies(BTreeMap<&'static str, Factory<dyn AnyStrategy>>);

impl Strategies {
    pub fn add<S: Strategy>(&mut self) -> Result<(), DuplicateId> {
        let factory: Factory<dyn AnyStrategy> =
            |memory| Versioned::load(S::ID, S::VERSION, S::upgrade, memory);
        register(&mut self.0, "strategies", S::ID, factory)
    }

    /// The strategies' ids, sorted.
    pub fn ids(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

/// The strategy that one government follows, with that strategy's memory.
#[derive(Clone, Serialize, Deserialize)]
pub struct StrategyInstance {
    id: Name,
    memory: Extension<dyn AnyStrategy>,
}

impl StrategyInstance {
    /// Has the strategy with this id review the council. It starts afresh if the government has no
    /// instance yet, or if new content names another id.
    pub fn consult(
        instance: &mut Option<StrategyInstance>,
        id: &Name,
        council: &mut Council,
        all: &Strategies,
    ) {
        let factory = all.0[&**id];
        instance.take_if(|it| it.id != *id);
        let start_afresh =
            || StrategyInstance { id: id.clone(), memory: Extension::new(factory(None)) };
        instance.get_or_insert_with(start_afresh).memory.load(|_| factory).review(council);
    }
}
