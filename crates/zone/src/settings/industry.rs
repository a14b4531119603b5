//! Recipes and the kinds of station that run them, as designers write them and as checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::TickRate;
use orrery_model::{ConfigError, Name, Seconds, within};
use orrery_ships::Designs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_UNITS: u64 = 1_000_000_000;

/// One batch.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub time: Seconds,
    #[serde(default)]
    pub inputs: BTreeMap<Name, u64>,
    #[serde(default)]
    pub outputs: BTreeMap<Name, u64>,
    /// Credits, to the system's owner.
    #[serde(default)]
    pub pays: u64,
    /// A design. Such a recipe runs in shipyards, to order.
    pub builds: Option<Name>,
    /// Of the item that it makes, or of the fittings of what it builds.
    pub quality: Option<f64>,
    /// A kind of item, of which each batch puts one on sale.
    #[serde(default)]
    pub makes: Option<Name>,
    /// The lowest and the highest quality of the items that it makes.
    #[serde(default)]
    pub qualities: Option<[f64; 2]>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct StationKind {
    /// Its weight among a faction's stations.
    pub share: f64,
    pub recipes: Vec<Name>,
    /// Whether miners fill it with the system's ores.
    pub mine: bool,
    pub shipyard: bool,
    pub store_units: Option<u64>,
}

/// A kind of station, checked and compiled.
pub struct Plant {
    pub share: f64,
    /// The most units that each store holds.
    pub capacity: u64,
    /// The stores, in the order of their goods.
    pub stores: Vec<GoodStore>,
    pub is_yard: bool,
    /// The production lines. Each is a recipe, with the ticks that one batch takes.
    pub(crate) lines: Vec<(u64, Recipe)>,
    /// The recipes that make items, each with the ticks that one batch takes.
    pub(crate) workshops: Vec<(u64, Recipe)>,
    /// Whether one line's batch can change what another can do.
    pub(crate) is_entangled: bool,
}

/// A station's store of one good.
pub struct GoodStore {
    pub good: Name,
    pub role: StoreRole,
    /// The most units of the good that one batch uses.
    pub batch: u64,
    /// The goods that the station buys to make this one.
    pub made_from: Arc<[InputShare]>,
}

/// A good that goes into another, with its share of what all those inputs are worth.
#[derive(Clone)]
pub struct InputShare {
    pub good: Name,
    pub share: f64,
}

/// Why a station keeps a good.
#[derive(Clone, Copy, PartialEq)]
pub enum StoreRole {
    /// The station buys the good.
    Used,
    /// The station sells the good.
    Made,
    /// The station sells the good, and buys it from miners.
    Mined,
}

impl Plant {
    pub fn store_of(&self, good: &Name) -> Option<&GoodStore> {
        let place = self.stores.binary_search_by(|store| store.good.cmp(good)).ok()?;
        Some(&self.stores[place])
    }

    pub fn role_of(&self, good: &Name) -> Option<StoreRole> {
        self.store_of(good).map(|store| store.role)
    }

    pub fn sells(&self, good: &Name) -> bool {
        self.role_of(good).is_some_and(|role| role != StoreRole::Used)
    }

    /// Whether the station buys items from players.
    pub(crate) fn deals_in_items(&self) -> bool {
        self.is_yard || !self.workshops.is_empty()
    }

    pub fn is_mine(&self) -> bool {
        self.stores.iter().any(|store| store.role == StoreRole::Mined)
    }
}

/// A scenario's kinds of station and its recipes for ships, checked and compiled.
pub struct Industry {
    pub plants: BTreeMap<Name, Plant>,
    /// The recipes that build ships, by design.
    pub blueprints: BTreeMap<Name, Recipe>,
}

/// The other settings that are needed to compile the kinds of station.
pub struct Surroundings<'a> {
    pub designs: &'a Designs,
    pub tick_rate: TickRate,
    pub ores: &'a [Name],
    pub store_units: u64,
}

/// What all the recipes of one kind of station do with one good.
#[derive(Default)]
struct Flow {
    /// The units made in a second, less those used.
    net_units_s: f64,
    /// The most units that one batch uses.
    batch: u64,
    lines_touching: u32,
}

impl Industry {
    pub fn compile(
        recipes: &BTreeMap<Name, Recipe>,
        kinds: &BTreeMap<Name, StationKind>,
        around: &Surroundings,
    ) -> Result<Industry, ConfigError> {
        let mut industry = Industry { plants: BTreeMap::new(), blueprints: BTreeMap::new() };
        for (name, recipe) in recipes {
            let key = format!("recipes.{name}");
            recipe.check(&key, around.designs)?;
            let Some(design) = &recipe.builds else { continue };
            if industry.blueprints.insert(design.clone(), recipe.clone()).is_some() {
                let problem = format!("two recipes build `{design}`");
                return Err(ConfigError::new(
                    format!("{key}.builds"),
                    problem,
                    "change the other one instead",
                ));
            }
        }
        for (name, kind) in kinds {
            let plant =
                industry.compile_plant(&format!("station_kinds.{name}"), kind, recipes, around)?;
            industry.plants.insert(name.clone(), plant);
        }
        Ok(industry)
    }

    fn compile_plant(
        &self,
        key: &str,
        kind: &StationKind,
        recipes: &BTreeMap<Name, Recipe>,
        around: &Surroundings,
    ) -> Result<Plant, ConfigError> {
        let capacity = kind.store_units.unwrap_or(around.store_units);
        within(format!("{key}.share"), kind.share, 0.0..=1e6)?;
        within(format!("{key}.store_units"), capacity, 1..=MAX_UNITS)?;
        let mut lines = Vec::new();
        let mut workshops = Vec::new();
        for (index, name) in kind.recipes.iter().enumerate() {
            let key = format!("{key}.recipes.{index}");
            let unknown =
                || ConfigError::unknown(&key, "recipe", name, recipes.keys().map(|it| &**it));
            let recipe = recipes.get(name).ok_or_else(unknown)?;
            if recipe.builds.is_some() {
                let problem = format!("`{name}` builds a ship, which is done only to order");
                return Err(ConfigError::new(
                    key,
                    problem,
                    "leave it out, and set `shipyard = true`",
                ));
            }
            let list = if recipe.makes.is_some() { &mut workshops } else { &mut lines };
            list.push((around.tick_rate.ticks(recipe.time.0).max(1), recipe.clone()));
        }

        let mut flows = BTreeMap::<&Name, Flow>::new();
        let blueprints = self.blueprints.values().filter(|_| kind.shipyard);
        for recipe in lines.iter().chain(&workshops).map(|line| &line.1).chain(blueprints) {
            let inputs = recipe.inputs.iter().map(|it| (it, true));
            for ((good, &units), is_used) in
                inputs.chain(recipe.outputs.iter().map(|it| (it, false)))
            {
                if units > capacity {
                    let problem =
                        format!("a batch of {units} `{good}` does not fit a store of {capacity}");
                    return Err(ConfigError::new(
                        key,
                        problem,
                        "raise `store_units`, or make the batch smaller",
                    ));
                }
                let Flow { net_units_s, batch, lines_touching } = flows.entry(good).or_default();
                *net_units_s += units as f64 / recipe.time.0 * if is_used { -1.0 } else { 1.0 };
                *batch = (*batch).max(if is_used { units } else { 0 });
                *lines_touching += u32::from(recipe.builds.is_none() && recipe.makes.is_none());
            }
        }
        let ores = if kind.mine { around.ores } else { &[] };
        for ore in ores {
            flows.entry(ore).or_default();
        }
        let role_of = |good: &Name| {
            if ores.contains(good) {
                StoreRole::Mined
            } else if flows[good].net_units_s < 0.0 {
                StoreRole::Used
            } else {
                StoreRole::Made
            }
        };
        let store = |(&good, flow): (&&Name, &Flow)| {
            let role = role_of(good);
            let recipes = lines.iter().map(|(_, recipe)| recipe);
            let makers =
                recipes.filter(|it| role == StoreRole::Made && it.outputs.contains_key(good));
            let made_from =
                input_shares(makers, |input| role_of(input) == StoreRole::Used, around.designs);
            GoodStore { good: good.clone(), role, batch: flow.batch, made_from: made_from.into() }
        };
        let stores = flows.iter().map(store).collect();
        let is_entangled = flows.values().any(|flow| flow.lines_touching > 1);
        Ok(Plant {
            share: kind.share,
            capacity,
            stores,
            is_yard: kind.shipyard,
            lines,
            workshops,
            is_entangled,
        })
    }
}

/// Weighs the bought inputs of some recipes by what the recipes spend on each in a second.
fn input_shares<'a>(
    recipes: impl Iterator<Item = &'a Recipe>,
    is_bought: impl Fn(&Name) -> bool,
    designs: &Designs,
) -> Vec<InputShare> {
    let mut spending = BTreeMap::<&Name, f64>::new();
    for recipe in recipes {
        for (good, &units) in recipe.inputs.iter().filter(|(good, _)| is_bought(good)) {
            *spending.entry(good).or_default() +=
                units as f64 * designs.goods[good].price / recipe.time.0;
        }
    }
    let total: f64 = spending.values().sum();
    let costly = spending.into_iter().filter(|(_, spent)| *spent > 0.0);
    costly.map(|(good, spent)| InputShare { good: good.clone(), share: spent / total }).collect()
}

impl Recipe {
    fn check(&self, key: &str, designs: &Designs) -> Result<(), ConfigError> {
        within(format!("{key}.time"), self.time, Seconds(1.0)..=Seconds(864e4))?;
        within(format!("{key}.pays"), self.pays, 0..=MAX_UNITS)?;
        for (side, goods) in [("inputs", &self.inputs), ("outputs", &self.outputs)] {
            for (good, &units) in goods {
                designs.find_good(format!("{key}.{side}.{good}"), good)?;
                within(format!("{key}.{side}.{good}"), units, 1..=MAX_UNITS)?;
            }
        }
        within(format!("{key}.quality"), self.quality.unwrap_or(0.0), 0.0..=1.0)?;
        let misplaced = |field: &str, problem: &str| {
            Err(ConfigError::new(format!("{key}.{field}"), problem, format!("leave out `{field}`")))
        };
        if let Some(kind) = &self.makes {
            designs.find_item(format!("{key}.makes"), kind)?;
            let [lowest, highest] = self.qualities.unwrap_or_default();
            within(format!("{key}.qualities"), lowest, 0.0..=1.0)?;
            within(format!("{key}.qualities"), highest, lowest..=1.0)?;
            let others = [
                ("outputs", !self.outputs.is_empty()),
                ("pays", self.pays > 0),
                ("builds", self.builds.is_some()),
            ];
            return match others.into_iter().find(|(_, is_given)| *is_given) {
                Some((field, _)) => {
                    misplaced(field, "a recipe that makes an item does nothing else")
                }
                None if self.quality.is_some() && self.qualities.is_some() => misplaced(
                    "quality",
                    "an item has either one `quality`, or a range of `qualities`",
                ),
                None => Ok(()),
            };
        }
        match &self.builds {
            _ if self.qualities.is_some() => {
                misplaced("qualities", "only a recipe that makes an item rolls for its quality")
            }
            Some(_) if !self.outputs.is_empty() => {
                misplaced("outputs", "a recipe that builds a ship makes nothing else")
            }
            Some(_) if self.pays > 0 => {
                misplaced("pays", "a recipe that builds a ship pays nothing")
            }
            Some(design) => designs.find(&format!("{key}.builds"), design).map(drop),
            None if self.quality.is_some() => {
                misplaced("quality", "only ships and items have a quality, and goods have none")
            }
            None => Ok(()),
        }
    }
}
