//! Lists the differences between two editions of content, and how each affects stored state.

use std::fmt;

use serde_json::Value;

use crate::Content;

/// These keys cannot change, because the galaxy was generated from them or its state relies on
/// them. A `*` stands for any one key.
const FIXED_AT_CREATION: &[&str] = &[
    "seed",
    "tick_rate",
    "mail_delay",
    "mail_beat",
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
    "factions.*.navy_share",
    "factions.*.trade_shares",
    "navy.share",
    "trades.*.share",
    "economy.ships",
    "economy.systems",
    "economy.ships_per_system",
    "economy.home_station",
    "economy.corporations_per_faction",
];
/// These keys may change in any way, because no state depends on their shape. This list takes
/// precedence over [`FIXED_AT_CREATION`].
const FREE: &[&str] = &[
    "fights",
    "strategies",
    "factions.*.strategy",
    "navy.designs",
    "factions.*.navy_designs",
    "market.price_curve",
    "players.absent_ships",
    "stations.security",
    "systems.asteroid_respawn",
    "galaxy.added_zones",
    "players.disabled_commands",
    "players.enrolment",
    "systems.loot_speed_m_s",
    "systems.loot_lasts",
    "recipes.*.qualities",
    "services.*.code",
    "services.*.script",
    "services.*.source",
    "services.*.settings",
    "services.*.budget",
];
/// These lists may gain entries at their ends.
const GROWING_LISTS: &[&str] = &["factions", "claims", "sites", "wars"];
/// These keys hold numbers that decide where things lie in a ship's state, so a change to one of
/// them changes an entry's shape.
const LAYOUT: &[&str] = &["at", "size", "insulated", "max_stack", "group"];
/// Stored state refers to the entries of these tables by name.
pub(super) const TABLES: &[&str] = &[
    "catalog.goods",
    "catalog.hulls",
    "catalog.items",
    "catalog.designs",
    "recipes",
    "station_kinds",
    "transit_events",
    "services",
];
/// A change is described without its values if either value takes more bytes than this.
const MAX_SHOWN_BYTES: usize = 60;

/// How a change affects the stored state.
#[derive(Debug, PartialEq)]
pub(super) enum Impact {
    /// Any world can take the change.
    Free,
    /// No world can take the change.
    FixedAtCreation,
    /// The change removes the named entry of a table, or gives it another shape. A world can take
    /// the change only if that entry is not in use.
    Reshapes(String),
    /// A world can take the change if the new map has all that the old one has.
    ChangesMap,
}

/// One key whose value differs between two editions of content.
pub struct ContentChange {
    pub key: String,
    pub old: Value,
    pub new: Value,
    pub(super) impact: Impact,
}

impl fmt::Display for ContentChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let old = self.old.to_string();
        let new = self.new.to_string();
        match (&self.old, &self.new) {
            (Value::Null, Value::Object(_)) => write!(f, "{} is added", self.key),
            (Value::Object(_), Value::Null) => write!(f, "{} is removed", self.key),
            _ if old.len().max(new.len()) > MAX_SHOWN_BYTES => write!(f, "{} changes", self.key),
            (Value::Null, _) => write!(f, "{} is set to {new}", self.key),
            (_, Value::Null) => write!(f, "{} is no longer {old}", self.key),
            _ => write!(f, "{} goes from {old} to {new}", self.key),
        }
    }
}

pub(super) fn settings_as_json(content: &Content) -> Value {
    serde_json::to_value(&content.settings).expect("settings are JSON")
}

pub(super) fn between(stored: &Content, given: &Content) -> Vec<ContentChange> {
    let mut changes = Vec::new();
    let old = settings_as_json(stored);
    let new = settings_as_json(given);
    collect_changes(&mut Vec::new(), &old, &new, &mut changes);
    for change in changes
        .iter_mut()
        .filter(|it| it.key.starts_with("station_kinds.") && it.key.ends_with(".recipes"))
    {
        if recipes_with_stores(&change.old, &old) == recipes_with_stores(&change.new, &new) {
            change.impact = Impact::Free;
        }
    }
    if stored.atlas != given.atlas {
        let short_fingerprint = |content: &Content| content.atlas.to_string()[..8].into();
        changes.push(ContentChange {
            key: "the map".into(),
            old: short_fingerprint(stored),
            new: short_fingerprint(given),
            impact: Impact::ChangesMap,
        });
    }
    changes
}

/// Leaves out of a station's recipes those that make items from nothing, since they have no bearing
/// on what the station stores.
fn recipes_with_stores<'a>(names: &'a Value, settings: &Value) -> Vec<&'a str> {
    let has_stores = |name: &&str| {
        let recipe = &settings["recipes"][name];
        recipe["makes"].is_null() || recipe["inputs"].as_object().is_some_and(|it| !it.is_empty())
    };
    names.as_array().into_iter().flatten().filter_map(Value::as_str).filter(has_stores).collect()
}

/// Compares the two values at `path`, and adds a change for each innermost value that differs.
fn collect_changes(
    path: &mut Vec<String>,
    old: &Value,
    new: &Value,
    changes: &mut Vec<ContentChange>,
) {
    if old == new {
        return;
    }
    match (old, new) {
        (Value::Object(old_fields), Value::Object(new_fields)) => {
            let added = new_fields.keys().filter(|key| !old_fields.contains_key(*key));
            for key in old_fields.keys().chain(added) {
                path.push(key.clone());
                // A key that one side lacks reads as null there.
                collect_changes(path, &old[key], &new[key], changes);
                path.pop();
            }
        }
        (Value::Array(old_items), Value::Array(new_items))
            if old_items.len() == new_items.len()
                || old_items.len() < new_items.len() && below(GROWING_LISTS, path) == Some(&[]) =>
        {
            for (index, (old, new)) in old_items.iter().zip(new_items).enumerate() {
                path.push(index.to_string());
                collect_changes(path, old, new, changes);
                path.pop();
            }
            for (index, added) in new_items.iter().enumerate().skip(old_items.len()) {
                let key = format!("{}.{index}", path.join("."));
                changes.push(ContentChange {
                    key,
                    old: Value::Null,
                    new: added.clone(),
                    impact: Impact::Free,
                });
            }
        }
        _ => changes.push(ContentChange {
            key: path.join("."),
            old: old.clone(),
            new: new.clone(),
            impact: impact_of(path, old, new),
        }),
    }
}

/// Finds the first of `prefixes` with which `path` begins, and returns the rest of the path.
fn below<'p>(prefixes: &[&str], path: &'p [String]) -> Option<&'p [String]> {
    prefixes.iter().find_map(|prefix| {
        let (head, rest) = path.split_at_checked(prefix.split('.').count())?;
        prefix.split('.').zip(head).all(|(key, step)| key == "*" || key == step).then_some(rest)
    })
}

/// Returns whether a value is a number, or a curve or a range that holds only numbers.
fn is_numeric(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.is_empty() && items.iter().all(Value::is_number),
        Value::Object(ends) => !ends.is_empty() && ends.values().all(Value::is_number),
        value => value.is_number(),
    }
}

fn impact_of(path: &[String], old: &Value, new: &Value) -> Impact {
    if below(FREE, path).is_some() {
        return Impact::Free;
    }
    if below(FIXED_AT_CREATION, path).is_some() {
        return Impact::FixedAtCreation;
    }
    // Adding or removing a number counts as tuning, unless a recipe gains or loses a good by it.
    let is_optional = below(&["recipes.*.inputs", "recipes.*.outputs"], path).is_none();
    let is_tuned = match (old, new) {
        (Value::Null, only) | (only, Value::Null) => is_optional && only.is_number(),
        _ => is_numeric(old) && is_numeric(new),
    };
    match below(TABLES, path) {
        // The entry is new, so no state can refer to it yet.
        Some([_]) if old.is_null() => Impact::Free,
        Some([name, inner @ ..]) => {
            let is_layout = inner.iter().any(|key| LAYOUT.contains(&key.as_str()));
            if is_tuned && !is_layout { Impact::Free } else { Impact::Reshapes(name.clone()) }
        }
        _ if is_tuned || old.is_boolean() => Impact::Free,
        _ => Impact::FixedAtCreation,
    }
}
