//! Compiles a behaviour as it is written into one that can run.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_model::{ConfigError, Name};

use super::figures as f;
use super::reader::BehaviourReader;
use super::{BehaviourEntry, Catalog, find};
use crate::HUGE;
use crate::curve::Curve;
use crate::custom::{Behaviours, Registered};
use crate::shape::Shape;
use crate::stat::{Figure, Stat};

#[rustfmt::skip]
pub(crate) const BUILT_IN: [&str; 37] = [
    "cockpit", "cargo_bay", "docking_bay", "tow_hook", "heatsink",
    "switch", "trigger", "analog", "cooldown", "thermotoggle", "modifier",
    "energy_draw", "heat", "wear", "item_usage", "visibility", "reflector", "velocity_limit",
    "capacitor", "reactor", "fuel_conversion", "velocity_conversion", "radiator",
    "thruster", "aether_drive", "shield", "sensor", "tractor", "mining", "scanner",
    "instant_weapon", "automatic_weapon", "constant_weapon", "charged_weapon", "lock_weapon",
    "launcher_weapon", "guided_weapon",
];

/// One behaviour of one kind of item.
pub(crate) struct Spec {
    pub name: Name,
    pub key: String,
    pub group: u32,
    pub rule: Rule,
    pub stats: Vec<(Figure, Stat)>,
}

/// What a behaviour does, with those of its settings that are not stats.
#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Rule {
    Cockpit,
    CargoBay(Arc<Shape>),
    DockingBay { berths: u32, largest_cells: u32 },
    TowHook { max_kg: f64 },
    Heatsink,
    Switch { starts_on: bool },
    Trigger,
    Analog(Adjustable),
    Cooldown,
    Thermotoggle { setpoint: Adjustable, is_high_pass: bool },
    Modifier(Arc<Modifier>),
    EnergyDraw { is_lump: bool },
    Heat { is_lump: bool },
    Wear { is_lump: bool },
    ItemUsage(Name),
    Visibility,
    Reflector,
    VelocityLimit,
    Capacitor,
    Reactor,
    FuelConversion(Name),
    VelocityConversion,
    Radiator,
    Thruster,
    AetherDrive(Curve),
    Shield,
    Sensor { curve: Curve, track_limit: u32, pings: bool },
    Tractor,
    Mining,
    Scanner,
    Weapon(Arc<Weapon>),
    Custom(Registered),
}

/// A value that a pilot can set within a range. It is fixed if the range's ends are equal.
#[derive(Clone, Copy)]
pub(crate) struct Adjustable {
    pub min: f64,
    pub max: f64,
    pub start: f64,
}

/// A behaviour that multiplies, or adds to, a stat of other behaviours.
pub(crate) struct Modifier {
    pub behaviour: Name,
    pub stat: Name,
    /// Only items that also carry this behaviour are affected.
    pub requires: Option<Name>,
    pub multiplies: bool,
}

/// The kind of a weapon, which decides how its trigger fires it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Firing {
    Instant,
    Automatic,
    Constant,
    Charged { early_fire: bool },
    Lock,
    Launcher,
    Guided,
}

pub(crate) struct Weapon {
    pub firing: Firing,
    pub falloff: Curve,
    /// The rounds in a magazine. Zero means that they are unlimited.
    pub magazine: u32,
    pub ammo: Option<Name>,
    pub round_per_burst: bool,
}

impl Firing {
    pub fn needs_lock(self) -> bool {
        matches!(self, Firing::Lock | Firing::Launcher)
    }
}

impl Rule {
    /// Whether the behaviour acts all at once instead of as a flow, and so must not act in every
    /// step.
    pub fn is_lump(&self) -> bool {
        match *self {
            Rule::EnergyDraw { is_lump } | Rule::Heat { is_lump } | Rule::Wear { is_lump } => {
                is_lump
            }
            Rule::ItemUsage(_) => true,
            _ => false,
        }
    }

    /// Whether the behaviour lets those after it in its group act only now and then.
    pub fn is_gate(&self) -> bool {
        matches!(self, Rule::Trigger | Rule::Cooldown)
    }

    pub fn is_control(&self) -> bool {
        match self {
            Rule::Thermotoggle { setpoint, .. } => setpoint.min < setpoint.max,
            _ => matches!(
                self,
                Rule::Switch { .. } | Rule::Trigger | Rule::Analog(_) | Rule::Tractor
            ),
        }
    }

    /// Whether the behaviour is only a property of the ship, with nothing to execute in a step.
    pub fn is_passive(&self) -> bool {
        use Rule::*;
        matches!(
            self,
            Cockpit
                | CargoBay(_)
                | DockingBay { .. }
                | TowHook { .. }
                | Heatsink
                | Capacitor
                | Reactor
        )
    }
}

/// The goods, items and custom behaviours that a behaviour's settings may name.
#[derive(Clone, Copy)]
pub(crate) struct Vocabulary<'a> {
    pub catalog: &'a Catalog,
    pub custom: &'a Behaviours,
}

impl Vocabulary<'_> {
    pub fn spec(self, key: &str, entry: &BehaviourEntry) -> Result<Spec, ConfigError> {
        let (Some((name, table)), 1) = (entry.first_key_value(), entry.len()) else {
            let problem = format!("`{key}` names {} behaviours", entry.len());
            return Err(ConfigError::new(
                key,
                problem,
                "give each an entry of its own, such as { switch = {} }",
            ));
        };
        let key = format!("{key}.{name}");
        self.check_behaviour(&key, name)?;
        let mut reader = BehaviourReader::new(key.clone(), table);
        let group = reader.whole(Figure::new("group", 0.0, 1000.0).or(0.0));
        let rule = self.rule(name, &mut reader);
        let stats = reader.finish()?;
        Ok(Spec { name: name.clone(), key, group, rule: rule.expect("it has no flaw"), stats })
    }

    fn check_behaviour(self, key: &str, name: &str) -> Result<(), ConfigError> {
        let known = || BUILT_IN.into_iter().chain(self.custom.ids());
        if known().any(|id| id == name) {
            return Ok(());
        }
        let fix = match ConfigError::nearest(name, known().map(|id| id as &str)) {
            Some(id) => format!("did you mean `{id}`?"),
            None => format!("use one of: {}", Vec::from_iter(known()).join(", ")),
        };
        Err(ConfigError::new(key, format!("unknown behaviour `{name}` in `{key}`"), fix))
    }

    /// Reads a behaviour's settings. Returns `None` only if the reader has found an error.
    fn rule(self, name: &str, reader: &mut BehaviourReader<'_>) -> Option<Rule> {
        let (figures, rule): (&[Figure], _) = match name {
            "cockpit" => (&[], Rule::Cockpit),
            "cargo_bay" => (&[], Rule::CargoBay(Arc::new(reader.shape("grid")?))),
            "docking_bay" => {
                let berths = reader.whole(Figure::new("berths", 0.0, 1e6).or(1.0));
                let largest_cells = reader.whole(Figure::new("largest_cells", 1.0, 4096.0));
                (&[], Rule::DockingBay { berths, largest_cells })
            }
            "tow_hook" => {
                (&[], Rule::TowHook { max_kg: reader.number(Figure::new("most_kg", 0.0, HUGE)) })
            }
            "heatsink" => (&[], Rule::Heatsink),
            "switch" => (&[], Rule::Switch { starts_on: reader.flag("on") }),
            "trigger" => (&[], Rule::Trigger),
            "analog" => (&[], Rule::Analog(analog(reader))),
            "cooldown" => (f::Cooldown::FIGURES, Rule::Cooldown),
            "thermotoggle" => (&[], thermotoggle(reader)),
            "modifier" => (&[], Rule::Modifier(Arc::new(self.modifier(reader)?))),
            "energy_draw" => (
                f::EnergyDraw::FIGURES,
                Rule::EnergyDraw { is_lump: lump(reader, "power_w", "energy_j") },
            ),
            "heat" => (f::Heat::FIGURES, Rule::Heat { is_lump: lump(reader, "heat_w", "heat_j") }),
            "wear" => {
                (f::Wear::FIGURES, Rule::Wear { is_lump: lump(reader, "uses_per_s", "uses") })
            }
            "item_usage" => {
                reader.require("item");
                (&[], Rule::ItemUsage(self.cargo(reader, "item")?))
            }
            "visibility" => (f::Visibility::FIGURES, Rule::Visibility),
            "reflector" => (f::Reflector::FIGURES, Rule::Reflector),
            "velocity_limit" => (f::VelocityLimit::FIGURES, Rule::VelocityLimit),
            "capacitor" => (f::Capacitor::FIGURES, Rule::Capacitor),
            "reactor" => (f::Reactor::FIGURES, Rule::Reactor),
            "fuel_conversion" => {
                reader.stats(f::FuelConversion::FIGURES).require("fuel");
                (&[], Rule::FuelConversion(self.cargo(reader, "fuel")?))
            }
            "velocity_conversion" => (f::VelocityConversion::FIGURES, Rule::VelocityConversion),
            "radiator" => (f::Radiator::FIGURES, Rule::Radiator),
            "thruster" => (f::Thruster::FIGURES, Rule::Thruster),
            "aether_drive" => (f::AetherDrive::FIGURES, Rule::AetherDrive(reader.curve("curve"))),
            "shield" => (f::Shield::FIGURES, Rule::Shield),
            "sensor" => {
                let track_limit = reader.whole(Figure::new("track_limit", 1.0, 1024.0).or(32.0));
                let curve = reader.stats(f::Sensor::FIGURES).curve("curve");
                let pings = reader.has("ping_range_m");
                (f::Ping::FIGURES, Rule::Sensor { curve, track_limit, pings })
            }
            "tractor" => (&[], Rule::Tractor),
            "mining" => (f::Mining::FIGURES, Rule::Mining),
            "scanner" => (f::Scanner::FIGURES, Rule::Scanner),
            _ => match self.custom.find(name) {
                Some(custom) => (custom.figures, Rule::Custom(custom)),
                None => (&[], Rule::Weapon(Arc::new(self.weapon(name, reader)))),
            },
        };
        reader.stats(figures);
        Some(rule)
    }

    /// Reads a key that names a good or an item.
    fn cargo(self, reader: &mut BehaviourReader<'_>, name: &'static str) -> Option<Name> {
        reader.text(name, |key, text| match self.catalog.items.contains_key(text) {
            true => Ok(()),
            false => find(&self.catalog.goods, key, "good or item", text).map(drop),
        })
    }

    fn weapon(self, name: &str, reader: &mut BehaviourReader<'_>) -> Weapon {
        let (firing, figures): (_, &[_]) = match name {
            "instant_weapon" => (Firing::Instant, &[f::Burst::FIGURES]),
            "automatic_weapon" => (Firing::Automatic, &[f::Burst::FIGURES]),
            "constant_weapon" => (Firing::Constant, &[f::Beam::FIGURES]),
            "charged_weapon" => {
                let early_fire = reader.flag("early_fire");
                (Firing::Charged { early_fire }, &[f::Burst::FIGURES, f::Charge::FIGURES])
            }
            "lock_weapon" => (Firing::Lock, &[f::Burst::FIGURES, f::Lock::FIGURES]),
            "launcher_weapon" => {
                (Firing::Launcher, &[f::Burst::FIGURES, f::Lock::FIGURES, f::Missile::FIGURES])
            }
            "guided_weapon" => (Firing::Guided, &[f::Burst::FIGURES, f::Missile::FIGURES]),
            _ => unreachable!("every other behaviour has been matched"),
        };
        reader.stats(f::Aiming::FIGURES).stats(&figures.concat());
        let range = reader.stats[0].1;
        let min_range = reader.stats[1].1;
        if min_range.hi >= range.hi {
            reader.refuse("min_range_m", "is not below `range_m`", "lower it");
        }
        let magazine = reader.whole(Figure::new("magazine", 0.0, 1e6).or(0.0));
        let ammo = self.cargo(reader, "ammo");
        if ammo.is_some() && magazine == 0 {
            reader.refuse(
                "ammo",
                "would never be used",
                "give `magazine`, the rounds in one unit of it",
            );
        }
        let round_per_burst = firing != Firing::Constant && reader.flag("round_per_burst");
        Weapon { firing, falloff: reader.curve("falloff"), magazine, ammo, round_per_burst }
    }

    fn modifier(self, reader: &mut BehaviourReader<'_>) -> Option<Modifier> {
        let multiplies = !reader.has("add");
        reader.stats(&[if multiplies {
            Figure::new("multiply", 0.0, 1e3)
        } else {
            Figure::new("add", -HUGE, HUGE)
        }]);
        for name in ["behaviour", "stat"] {
            reader.require(name);
        }
        let requires = reader.text("requires", |key, name| self.check_behaviour(key, name));
        let behaviour = reader.text("behaviour", |key, name| {
            let problem = format!("`{key}` would make a cycle: a modifier cannot modify modifiers");
            let cycle =
                || Err(ConfigError::new(key, problem, "name the behaviour that is to change"));
            if name == "modifier" { cycle() } else { self.check_behaviour(key, name) }
        });
        let stat = reader.text("stat", |key, stat| {
            let Some(behaviour) = &behaviour else { return Ok(()) };
            let nothing = BTreeMap::new();
            let mut blank = BehaviourReader::new(String::new(), &nothing);
            self.rule(behaviour, &mut blank);
            let known = || blank.stats.iter().map(|(figure, _)| figure.key);
            let problem = format!("`{key}`: `{behaviour}` has no stat `{stat}`");
            let fix = if blank.stats.is_empty() {
                "name a behaviour that has stats".into()
            } else {
                ConfigError::suggest(stat, known())
            };
            known()
                .find(|&known| known == stat)
                .map(drop)
                .ok_or_else(|| ConfigError::new(key, problem, fix))
        });
        Some(Modifier { behaviour: behaviour?, stat: stat?, requires, multiplies })
    }
}

fn lump(reader: &mut BehaviourReader<'_>, flow: &str, lump: &str) -> bool {
    if reader.has(flow) && reader.has(lump) {
        reader.refuse(lump, &format!("is given beside `{flow}`"), "make them two behaviours");
    }
    reader.has(lump)
}

fn analog(reader: &mut BehaviourReader<'_>) -> Adjustable {
    let min = reader.number(Figure::new("min", 0.0, 1e3).or(0.0));
    let max = reader.number(Figure::new("max", min, 1e3).or(min.max(1.0)));
    Adjustable { min, max, start: reader.number(Figure::new("start", min, max).or(min)) }
}

fn thermotoggle(reader: &mut BehaviourReader<'_>) -> Rule {
    let start = reader.number(Figure::new("setpoint_k", 0.0, 1e5));
    let min = reader.number(Figure::new("min_k", 0.0, start).or(start));
    let max = reader.number(Figure::new("max_k", start, 1e5).or(start));
    Rule::Thermotoggle {
        setpoint: Adjustable { min, max, start },
        is_high_pass: reader.flag("high_pass"),
    }
}
