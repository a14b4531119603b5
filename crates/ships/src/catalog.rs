//! The catalog as designers write it. Keys carry their units.

pub(crate) mod behaviours;
pub(crate) mod figures;
pub(crate) mod fingerprint;
pub(crate) mod inherit;
pub(crate) mod item_kind;
mod reader;
mod size;

use std::collections::BTreeMap;

use orrery_model::{ConfigError, Facing, Name, Seconds};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    #[serde(default)]
    pub(crate) goods: BTreeMap<Name, GoodEntry>,
    pub(crate) hulls: BTreeMap<Name, HullEntry>,
    #[serde(default)]
    pub(crate) items: BTreeMap<Name, ItemEntry>,
    pub(crate) designs: BTreeMap<Name, DesignEntry>,
}

impl Catalog {
    /// Takes a fitting of a design back from an `earlier` catalog, where that has the first of the
    /// two items and this one has the second in its place.
    pub fn restore_fitting(&mut self, earlier: &Catalog, design: &str, items: [&str; 2]) {
        let Some((old, new)) = earlier.designs.get(design).zip(self.designs.get_mut(design)) else {
            return;
        };
        for (old, new) in old.fittings.iter().zip(&mut new.fittings) {
            if [&*old.item, &*new.item] == items {
                *new = old.clone();
            }
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GoodEntry {
    #[serde(serialize_with = "without_needless_point")]
    pub price: f64,
    pub mass_kg: Option<f64>,
    pub max_stack: Option<u64>,
    pub shape: Option<Vec<String>>,
}

/// Clients read the catalog, and may expect a whole price to be an integer.
fn without_needless_point<S: serde::Serializer>(
    price: &f64,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if price.fract() == 0.0 {
        serializer.serialize_u64(*price as u64)
    } else {
        serializer.serialize_f64(*price)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct HullEntry {
    /// Rows of `#` and `.`, nose first.
    pub grid: Vec<String>,
    pub mass_kg: f64,
    pub durability_hp: f64,
    /// On each cell.
    pub armour_hp: f64,
    #[serde(default)]
    pub price: u64,
    #[serde(default)]
    pub drag_per_s: f64,
    pub specific_heat_j_kg_k: Option<f64>,
    pub conductivity: Option<f64>,
    #[serde(default)]
    pub hardpoints: Vec<HardpointEntry>,
    /// Edges, each between two cells that are side by side.
    #[serde(default)]
    pub insulated: Vec<[[usize; 2]; 2]>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct HardpointEntry {
    #[serde(rename = "type")]
    pub kind: Name,
    pub at: [usize; 2],
    /// Columns and rows.
    pub size: Option<[usize; 2]>,
    #[serde(default)]
    pub facing: Facing,
    #[serde(default)]
    pub armour_hp: f64,
    pub arc_deg: Option<f64>,
}

/// What it leaves out comes from the item that it `extends`, or else has a default.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ItemEntry {
    pub extends: Option<Name>,
    pub mass_kg: Option<f64>,
    pub durability_hp: Option<f64>,
    pub price: Option<u64>,
    pub shape: Option<Vec<String>>,
    pub hardpoint: Option<Name>,
    pub specific_heat_j_kg_k: Option<f64>,
    pub conductivity: Option<f64>,
    pub resilience: Option<f64>,
    pub temperature_k: Option<[f64; 4]>,
    pub consumable: Option<ConsumableEntry>,
    pub behaviours: Option<Vec<BehaviourEntry>>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConsumableEntry {
    pub duration: Seconds,
    #[serde(default)]
    pub stackable: bool,
    pub effectiveness: Option<Vec<f64>>,
}

/// A behaviour as it is written: a table with one key, which names the behaviour. Which keys lie
/// under that one depends on the registry.
pub(crate) type BehaviourEntry = BTreeMap<Name, BTreeMap<Name, Written>>;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "it is nested too deeply\nfix: give a number, text, or a list or table of them"
)]
pub(crate) enum Written {
    One(Scalar),
    List(Vec<Scalar>),
    Table(BTreeMap<Name, Scalar>),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Scalar {
    Flag(bool),
    Number(f64),
    Text(Name),
}

/// It has all that the design that it `extends` has, and its own fittings and stores besides.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DesignEntry {
    pub extends: Option<Name>,
    pub hull: Option<Name>,
    pub quality: Option<f64>,
    #[serde(default)]
    pub fittings: Vec<FittingEntry>,
    /// Goods and items that it starts with in its hold, and how many.
    #[serde(default)]
    pub stores: BTreeMap<Name, u64>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FittingEntry {
    pub item: Name,
    /// Column and row in the hull's grid, from 0.
    pub at: [usize; 2],
    pub facing: Option<Facing>,
    pub quality: Option<f64>,
}

/// Looks up `name`, which the scenario gives at `key`. `kind` says what the entries are, for the
/// error.
pub(crate) fn find<'a, T>(
    entries: &'a BTreeMap<Name, T>,
    key: impl std::fmt::Display,
    kind: &str,
    name: &str,
) -> Result<&'a T, ConfigError> {
    entries
        .get(name)
        .ok_or_else(|| ConfigError::unknown(key, kind, name, entries.keys().map(|it| &**it)))
}
