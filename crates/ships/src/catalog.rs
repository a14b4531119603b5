//! The catalog as designers write it. Keys carry their units.

use std::collections::BTreeMap;

use orrery_model::{Flaw, Name, Seconds, within};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    pub goods: BTreeMap<Name, Good>,
    pub(crate) hulls: BTreeMap<Name, HullEntry>,
    pub(crate) items: BTreeMap<Name, Item>,
    pub(crate) designs: BTreeMap<Name, DesignEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Good {
    /// Credits for one unit, at its producer.
    pub price: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HullEntry {
    /// Rows of `#` and `.`, nose first.
    pub grid: Vec<String>,
    pub mass_kg: f64,
    pub durability_hp: f64,
    /// On each cell.
    pub armour_hp: f64,
    #[serde(default)]
    pub drag_per_s: f64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    pub mass_kg: f64,
    pub durability_hp: f64,
    #[serde(default)]
    pub behaviours: Vec<Behaviour>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum Behaviour {
    Cockpit {},
    CargoBay { units: u64 },
    Thruster { thrust_n: f64, visibility: f64 },
    VelocityLimit { top_speed_m_s: f64 },
    Visibility { visibility: f64 },
    Sensor { sensitivity: f64, track_limit: u32 },
    AutomaticWeapon(Weapon),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Weapon {
    pub damage_hp: f64,
    pub cooldown: Seconds,
    pub speed_m_s: f64,
    pub range_m: f64,
    /// The share of the damage that is left at full range.
    pub falloff: f64,
    pub arc_deg: f64,
    pub scatter_deg: f64,
    pub spread_cells: f64,
    pub penetration_cells: f64,
    pub visibility: f64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DesignEntry {
    pub hull: Name,
    pub fittings: Vec<FittingEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FittingEntry {
    pub item: Name,
    /// Column and row in the hull's grid, from 0.
    pub at: [usize; 2],
    #[serde(default)]
    pub facing: Facing,
}

/// The way that a thruster pushes the ship, or a weapon points.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Facing {
    #[default]
    Forward,
    Backward,
    Left,
    Right,
}

/// Far above any real figure, and low enough that no product of them overflows.
const HUGE: f64 = 1e12;

impl Catalog {
    /// Checks each figure alone. [`Designs::compile`](crate::Designs::compile) checks the rest.
    pub(crate) fn check_figures(&self) -> Result<(), Flaw> {
        for (name, good) in &self.goods {
            within(format!("catalog.goods.{name}.price"), good.price, 1..=1_000_000)?;
        }
        for (name, hull) in &self.hulls {
            let figures = [
                ("mass_kg", hull.mass_kg, 1.0, HUGE),
                ("durability_hp", hull.durability_hp, 1.0, HUGE),
                ("armour_hp", hull.armour_hp, 0.0, HUGE),
                ("drag_per_s", hull.drag_per_s, 0.0, 100.0),
            ];
            check_all(&format!("catalog.hulls.{name}"), &figures)?;
        }
        for (name, item) in &self.items {
            let key = format!("catalog.items.{name}");
            let mass = ("mass_kg", item.mass_kg, 0.0, HUGE);
            check_all(&key, &[mass, ("durability_hp", item.durability_hp, 1.0, HUGE)])?;
            for (index, behaviour) in item.behaviours.iter().enumerate() {
                check_all(&format!("{key}.behaviours.{index}"), &behaviour.figures())?;
            }
        }
        Ok(())
    }
}

/// A key, its value, and the least and the most that it may be.
type Figure = (&'static str, f64, f64, f64);

fn check_all(parent: &str, figures: &[Figure]) -> Result<(), Flaw> {
    let check =
        |&(key, value, low, high): &Figure| within(format!("{parent}.{key}"), value, low..=high);
    figures.iter().try_for_each(check)
}

impl Behaviour {
    fn figures(&self) -> Vec<Figure> {
        match *self {
            Behaviour::Cockpit {} => vec![],
            Behaviour::CargoBay { units } => vec![("cargo_bay.units", units as f64, 1.0, 1e6)],
            Behaviour::Thruster { thrust_n, visibility } => vec![
                ("thruster.thrust_n", thrust_n, 0.0, HUGE),
                ("thruster.visibility", visibility, 0.0, HUGE),
            ],
            Behaviour::VelocityLimit { top_speed_m_s } => {
                vec![("velocity_limit.top_speed_m_s", top_speed_m_s, 1.0, 1e5)]
            }
            Behaviour::Visibility { visibility } => {
                vec![("visibility.visibility", visibility, 0.0, HUGE)]
            }
            Behaviour::Sensor { sensitivity, track_limit } => vec![
                ("sensor.sensitivity", sensitivity, 0.0, 1e6),
                ("sensor.track_limit", f64::from(track_limit), 1.0, 1024.0),
            ],
            Behaviour::AutomaticWeapon(weapon) => vec![
                ("automatic_weapon.damage_hp", weapon.damage_hp, 0.0, HUGE),
                ("automatic_weapon.cooldown", weapon.cooldown.0, 0.01, 3600.0),
                ("automatic_weapon.speed_m_s", weapon.speed_m_s, 1.0, 1e6),
                ("automatic_weapon.range_m", weapon.range_m, 1.0, 1e6),
                ("automatic_weapon.falloff", weapon.falloff, 0.0, 1.0),
                ("automatic_weapon.arc_deg", weapon.arc_deg, 0.0, 360.0),
                ("automatic_weapon.scatter_deg", weapon.scatter_deg, 0.0, 360.0),
                ("automatic_weapon.spread_cells", weapon.spread_cells, 0.0, 64.0),
                ("automatic_weapon.penetration_cells", weapon.penetration_cells, 0.0, 128.0),
                ("automatic_weapon.visibility", weapon.visibility, 0.0, HUGE),
            ],
        }
    }
}
