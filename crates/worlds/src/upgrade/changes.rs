//! The differences between two editions of content, and what each asks of stored state.

use std::fmt;

use serde_json::Value;

use crate::Content;

/// The galaxy was made from these, or counts on them. `*` is any one key.
const FOUNDING: &[&str] = &[
    "seed",
    "tick_rate",
    "mail_delay",
    "galaxy.zones",
    "galaxy.gates_per_zone",
    "galaxy.live",
    "wars",
    "claims",
    "sites",
    "blockades",
    "fleets",
    "timeline",
    "device_rate",
    "networks",
    "traffic",
    "battle",
    "systems",
    "factions.*.home",
    "factions.*.infrastructure",
    "navy.share",
    "trades.*.share",
    "economy.ships",
    "economy.systems",
    "economy.ships_per_system",
    "economy.home_station",
    "economy.corporations_per_faction",
];
/// No state depends on their shape. These come before the list above.
const FREE: &[&str] = &[
    "fights",
    "strategies",
    "factions.*.strategy",
    "navy.designs",
    "market.price_curve",
    "players.absent_ships",
    "stations.security",
    "systems.asteroid_respawn",
];
/// Numbers that say where things lie in a ship's state.
const LAYOUT: &[&str] = &["at", "size", "insulated", "max_stack", "group"];
/// State refers to their entries by name.
pub(super) const TABLES: &[&str] = &[
    "catalog.goods",
    "catalog.hulls",
    "catalog.items",
    "catalog.designs",
    "recipes",
    "station_kinds",
    "transit_events",
];
const LONGEST_SHOWN: usize = 60;

#[derive(Debug, PartialEq)]
pub(super) enum Impact {
    Free,
    Founding,
    /// It removes this entry of a table, or gives it another shape.
    Reshapes(String),
}

/// One key whose value differs between two editions of content.
pub struct Change {
    pub key: String,
    pub old: Value,
    pub new: Value,
    pub(super) impact: Impact,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] = [&self.old, &self.new].map(Value::to_string);
        match (&self.old, &self.new) {
            (Value::Null, Value::Object(_)) => write!(f, "{} is added", self.key),
            (Value::Object(_), Value::Null) => write!(f, "{} is removed", self.key),
            _ if old.len().max(new.len()) > LONGEST_SHOWN => write!(f, "{} changes", self.key),
            (Value::Null, _) => write!(f, "{} is set to {new}", self.key),
            (_, Value::Null) => write!(f, "{} is no longer {old}", self.key),
            _ => write!(f, "{} goes from {old} to {new}", self.key),
        }
    }
}

pub(super) fn tree(content: &Content) -> Value {
    serde_json::to_value(&content.settings).expect("settings are JSON")
}

pub(super) fn between(stored: &Content, given: &Content) -> Vec<Change> {
    let mut changes = Vec::new();
    walk(&mut Vec::new(), [&tree(stored), &tree(given)], &mut changes);
    if stored.atlas != given.atlas {
        let [old, new] = [stored, given].map(|it| it.atlas.to_string()[..8].into());
        changes.push(Change { key: "the map".into(), old, new, impact: Impact::Founding });
    }
    changes
}

fn walk(path: &mut Vec<String>, pair: [&Value; 2], changes: &mut Vec<Change>) {
    let steps = match pair {
        [old, new] if old == new => return,
        [Value::Object(old), Value::Object(new)] => {
            let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
            Vec::from_iter(keys.map(|key| (key.clone(), pair.map(|it| &it[key]))))
        }
        [Value::Array(old), Value::Array(new)] if old.len() == new.len() => {
            Vec::from_iter((0..old.len()).map(|at| (at.to_string(), pair.map(|it| &it[at]))))
        }
        [old, new] => {
            let impact = judge(path, old, new);
            let key = path.join(".");
            let old = old.clone();
            let new = new.clone();
            return changes.push(Change { key, old, new, impact });
        }
    };
    for (step, inner) in steps {
        path.push(step);
        walk(path, inner, changes);
        path.pop();
    }
}

/// What is left of the path after the first of the prefixes that it has.
fn below<'p>(prefixes: &[&str], path: &'p [String]) -> Option<&'p [String]> {
    prefixes.iter().find_map(|prefix| {
        let (head, rest) = path.split_at_checked(prefix.split('.').count())?;
        prefix.split('.').zip(head).all(|(key, step)| key == "*" || key == step).then_some(rest)
    })
}

/// A number, or a curve or a range of them.
fn is_figure(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty() && items.iter().all(Value::is_number),
        Value::Object(ends) => !ends.is_empty() && ends.values().all(Value::is_number),
        value => value.is_number(),
    }
}

fn judge(path: &[String], old: &Value, new: &Value) -> Impact {
    // A number may come or go, unless that is a good that a recipe gains or loses.
    let is_optional = below(&["recipes.*.inputs", "recipes.*.outputs"], path).is_none();
    let is_tuned = match (old, new) {
        (Value::Null, only) | (only, Value::Null) => is_optional && only.is_number(),
        _ => is_figure(old) && is_figure(new),
    };
    match below(TABLES, path) {
        _ if below(FREE, path).is_some() => Impact::Free,
        _ if below(FOUNDING, path).is_some() => Impact::Founding,
        Some([_]) if old.is_null() => Impact::Free,
        Some([name, inner @ ..]) => {
            let is_layout = inner.iter().any(|key| LAYOUT.contains(&key.as_str()));
            if is_tuned && !is_layout { Impact::Free } else { Impact::Reshapes(name.clone()) }
        }
        _ if is_tuned || old.is_boolean() => Impact::Free,
        _ => Impact::Founding,
    }
}
