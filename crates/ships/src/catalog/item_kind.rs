//! Compiles and checks one kind of item.

use orrery_model::{ConfigError, Name, Seconds, within};

use super::behaviours::{Rule, Spec, Vocabulary};
use super::inherit::Lineage;
use super::{ConsumableEntry, ItemEntry, reader};
use crate::HUGE;
use crate::curve::Curve;
use crate::shape::Shape;
use crate::stat::Band;

/// The default specific heat, which is steel's, in J/(kg·K).
pub(crate) const SPECIFIC_HEAT: f64 = 450.0;
pub(super) const MAX_BEHAVIOURS: usize = 32;

pub(crate) struct ItemKind {
    pub name: Name,
    pub mass_kg: f64,
    pub durability_hp: f64,
    pub price: u64,
    /// The item's shape at each facing.
    pub shapes: [Shape; 4],
    pub hardpoint: Option<Name>,
    pub heat_capacity_j_k: f64,
    pub conductivity: f64,
    pub resilience: f64,
    pub band: Band,
    pub consumable: Option<Consumable>,
    /// The item's behaviours, sorted by group, and within a group in the order written.
    pub specs: Vec<Spec>,
}

pub(crate) struct Consumable {
    pub duration_s: f64,
    pub is_stackable: bool,
    pub effectiveness: Curve,
}

impl ItemKind {
    pub fn compile(name: &Name, vocabulary: Vocabulary<'_>) -> Result<ItemKind, ConfigError> {
        let items = &vocabulary.catalog.items;
        let lineage = Lineage::of(items, "item", name, |entry| entry.extends.as_ref())?;
        let number =
            |field, read: fn(&ItemEntry) -> Option<f64>, min, default: Option<f64>| match lineage
                .get(field, read)
            {
                Some((key, value)) => within(key, value, min..=HUGE).map(|()| value),
                None => default.ok_or_else(|| lineage.missing(field)),
            };
        let mass_kg = number("mass_kg", |it| it.mass_kg, 0.0, None)?;
        let specific_heat =
            number("specific_heat_j_kg_k", |it| it.specific_heat_j_kg_k, 0.0, Some(SPECIFIC_HEAT))?;
        let (price_key, price) = lineage.get("price", |it| it.price).unwrap_or_default();
        within(price_key, price, 0..=HUGE as u64)?;
        let (shape_key, drawing) = lineage
            .get("shape", |it| it.shape.clone())
            .unwrap_or((String::new(), vec!["#".into()]));
        let band = lineage.get("temperature_k", |it| it.temperature_k);
        let consumable = lineage.get("consumable", |it| it.consumable.as_ref());
        let (key, behaviours) =
            lineage.get("behaviours", |it| it.behaviours.as_deref()).unwrap_or_default();
        if behaviours.len() > MAX_BEHAVIOURS {
            let problem = format!("`{key}` has {} entries", behaviours.len());
            return Err(ConfigError::new(key, problem, format!("give at most {MAX_BEHAVIOURS}")));
        }
        let spec = |(index, entry)| vocabulary.spec(&format!("{key}.{index}"), entry);
        let mut specs = behaviours.iter().enumerate().map(spec).collect::<Result<Vec<_>, _>>()?;
        specs.sort_by_key(|spec| spec.group);
        let kind = ItemKind {
            name: name.clone(),
            mass_kg,
            durability_hp: number("durability_hp", |it| it.durability_hp, 1.0, None)?,
            price,
            shapes: Shape::parse(&shape_key, &drawing)?.turned(),
            hardpoint: lineage.get("hardpoint", |it| it.hardpoint.clone()).map(|it| it.1),
            heat_capacity_j_k: mass_kg * specific_heat,
            conductivity: number("conductivity", |it| it.conductivity, 0.0, Some(1.0))?,
            resilience: number("resilience", |it| it.resilience, 1e-3, Some(1.0))?,
            band: band.map_or(Ok(Band::ANY), |(key, kelvin)| check_band(&key, kelvin))?,
            consumable: consumable.map(|(key, entry)| check_consumable(&key, entry)).transpose()?,
            specs,
        };
        for index in 0..kind.specs.len() {
            kind.check_place_of(index)?;
        }
        Ok(kind)
    }

    pub fn carries(&self, behaviour: &str) -> bool {
        self.specs.iter().any(|spec| *spec.name == *behaviour)
    }

    /// Lists the behaviours that come before the one at `index` in its group.
    pub fn leading(&self, index: usize) -> impl Iterator<Item = &Spec> {
        self.specs[..index].iter().filter(move |spec| spec.group == self.specs[index].group)
    }

    pub fn is_ungated_lump(&self, index: usize) -> bool {
        self.specs[index].rule.is_lump() && !self.leading(index).any(|spec| spec.rule.is_gate())
    }

    fn check_place_of(&self, index: usize) -> Result<(), ConfigError> {
        let Spec { key, rule, name, .. } = &self.specs[index];
        let is_bay = |rule: &Rule| matches!(rule, Rule::CargoBay(_) | Rule::DockingBay { .. });
        let needs_hull = rule.is_passive()
            || rule.is_control()
            || matches!(rule, Rule::Weapon(_) | Rule::Radiator);
        let (problem, fix) = match self.consumable {
            None if self.is_ungated_lump(index) => (
                "would act in every step, however long that is",
                "put a `trigger` or a `cooldown` before it in its group",
            ),
            Some(_) if needs_hull => {
                ("cannot be part of a consumable", "put it on an item that is fitted")
            }
            _ if is_bay(rule) && self.specs[..index].iter().any(|it| it.name == *name) => {
                ("is the item's second such bay", "make one larger bay, or two items")
            }
            _ => return Ok(()),
        };
        Err(ConfigError::new(key, format!("`{key}` {problem}"), fix))
    }
}

fn check_band(key: &str, kelvin: [f64; 4]) -> Result<Band, ConfigError> {
    for temperature in kelvin {
        within(key, temperature, 0.0..=1e5)?;
    }
    if !kelvin.is_sorted() {
        let fix = "give the least, the start and the end of the plateau, and the most";
        return Err(ConfigError::new(key, format!("`{key}` does not ascend"), fix));
    }
    Ok(Band(kelvin))
}

fn check_consumable(key: &str, entry: &ConsumableEntry) -> Result<Consumable, ConfigError> {
    within(format!("{key}.duration"), entry.duration, Seconds(0.001)..=Seconds(86_400.0))?;
    let effectiveness = entry.effectiveness.as_deref().unwrap_or(&[1.0]);
    let effectiveness = reader::curve(&format!("{key}.effectiveness"), effectiveness, 1.0)?;
    Ok(Consumable { duration_s: entry.duration.0, is_stackable: entry.stackable, effectiveness })
}
