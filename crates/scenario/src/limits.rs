//! The limits on what a new world is made from. `docs/scenarios.md` has the table.
//!
//! The limits are checked here, and not with the settings' ranges. The settings of a stored world
//! pass through those checks too, and a stored world must open whatever has been limited since.

use orrery_galaxy::Settings;
use orrery_model::{Chart, ConfigError};
use toml::{Table, Value};

/// Players' names have the same limit. With it, any event fits in one of the API's messages.
const MAX_NAME_CHARS: usize = 64;
/// This is enough for a path, or for a condition with every clause that it may have.
const MAX_TEXT_CHARS: usize = 10_000;
/// A system's claim lists all of its stations in one message.
const MAX_STATIONS_IN_SYSTEM: usize = 1000;
/// The limit on the stations that all the factions' `infrastructure` asks for.
const MAX_INFRASTRUCTURE: usize = 100_000;
/// A ship in a live zone takes several times the memory of one off screen.
const MAX_BATTLE_SHIPS: usize = 1_000_000;
const MAX_DEVICES: usize = 200_000;
const MAX_SLOTS: usize = 10_000_000;

/// The limit on the entries of each list or table. In a key, `*` stands for every entry.
const MAX_ENTRIES: [(&str, usize); 25] = [
    ("blockades", 100_000),
    ("catalog.designs", 10_000),
    ("catalog.goods", 10_000),
    ("catalog.hulls", 10_000),
    ("catalog.items", 10_000),
    ("claims", 1_000_000),
    ("fleets", 100_000),
    ("fleets.*.avoid", 10_000),
    ("fleets.*.ships", 100_000),
    ("measures", 1000),
    ("measures.*.where", 100),
    ("navy.designs", 10_000),
    ("recipes", 10_000),
    ("recipes.*.inputs", 100),
    ("recipes.*.outputs", 100),
    ("sites", 100_000),
    ("station_kinds", 1000),
    ("station_kinds.*.recipes", 1000),
    ("strategies", 1000),
    ("strategies.*", 100),
    ("systems.ores", 100),
    ("test.seeds", 100_000),
    ("transit_events", 1000),
    ("transit_events.*.choices", 100),
    ("wars", 100_000),
];

/// The tables whose keys are names. A name that is used elsewhere must be one of those keys.
const NAMING_TABLES: [&str; 11] = [
    "catalog.designs",
    "catalog.goods",
    "catalog.hulls",
    "catalog.items",
    "measures",
    "networks",
    "recipes",
    "station_kinds",
    "strategies",
    "transit_events",
    "transit_events.*.choices",
];

/// The values that give something its name.
const NAMING_VALUES: [&str; 7] = [
    "catalog.hulls.*.hardpoints.*.type",
    "factions.*.name",
    "fleets.*.name",
    "map.chains.*.*",
    "networks.*.devices.*.prefab",
    "networks.*.drivers.*.name",
    "networks.*.drivers.*.do.*.emit",
];

/// Whether the limits apply to the scenario that is being loaded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Limits {
    Enforced,
    /// The scenario is that of a stored world, which may be older than the limits.
    Waived,
}

impl Limits {
    /// Returns `max` if the limits are enforced, and otherwise no limit.
    pub fn of(self, max: usize) -> usize {
        match self {
            Limits::Enforced => max,
            Limits::Waived => usize::MAX,
        }
    }
}

/// Checks a name's length. The error's key is left for the caller to fill in.
pub(crate) fn check_name(name: &str) -> Result<(), ConfigError> {
    let problem = match name.chars().count() {
        0 => "the name is empty".to_owned(),
        1..=MAX_NAME_CHARS => return Ok(()),
        count => {
            let start = String::from_iter(name.chars().take(MAX_NAME_CHARS / 2));
            format!("the name `{start}…` has {count} characters")
        }
    };
    Err(ConfigError::new("", problem, format!("use 1 to {MAX_NAME_CHARS} characters")))
}

/// Checks the scenario as it is written, before anything is built from it.
/// A value of the wrong type is passed over, and is reported later, when the value is read.
pub(crate) fn check_written(root: &Table) -> Result<(), ConfigError> {
    for pattern in NAMING_TABLES {
        for_each_match(root, pattern, &mut |value| {
            for name in value.as_table().into_iter().flat_map(Table::keys) {
                check_name(name).map_err(|error| under(name, error))?;
            }
            Ok(())
        })?;
    }
    for pattern in NAMING_VALUES {
        for_each_match(root, pattern, &mut |value| value.as_str().map_or(Ok(()), check_name))?;
    }
    for (pattern, max) in MAX_ENTRIES {
        for_each_match(root, pattern, &mut |value| {
            let count = match value {
                Value::Array(items) => items.len(),
                Value::Table(table) => table.len(),
                _ => 0,
            };
            check_count("", &format!("entries in `{pattern}`"), count, max)
        })?;
    }
    for (key, value) in root {
        check_texts(value).map_err(|error| under(key, error))?;
    }
    check_networks(root)
}

fn check_texts(value: &Value) -> Result<(), ConfigError> {
    match value {
        Value::String(text) => {
            check_count("", "characters in this text", text.chars().count(), MAX_TEXT_CHARS)
        }
        _ => for_each_entry(value, check_texts),
    }
}

/// Checks the totals over all networks. Each network has limits of its own, but many networks
/// within those limits could still fill the memory.
fn check_networks(root: &Table) -> Result<(), ConfigError> {
    let mut devices = 0;
    for_each_match(root, "networks.*.devices.*", &mut |_| {
        devices += 1;
        check_count("", "devices in the networks up to here", devices, MAX_DEVICES)
    })?;
    let mut slots: usize = 0;
    for_each_match(root, "networks.*.devices.*.slots.*", &mut |slot| {
        let count = slot.get("count").and_then(Value::as_integer).unwrap_or(1);
        slots = slots.saturating_add(usize::try_from(count).unwrap_or(0));
        check_count("", "slots in the networks up to here", slots, MAX_SLOTS)
    })
}

/// Checks the counts that are products of others. The settings' own ranges must have been checked.
pub(crate) fn check_settings(settings: &Settings) -> Result<(), ConfigError> {
    let battle = &settings.battle;
    let in_lines: usize = battle.lines.iter().map(Vec::len).sum();
    let in_zone = if battle.lines.is_empty() { battle.ships } else { in_lines };
    check_count("battle", "ships in the battles", battle.zones * in_zone, MAX_BATTLE_SHIPS)?;
    let mut stations = 0;
    for (index, faction) in settings.factions.iter().enumerate() {
        stations += faction.infrastructure.values().sum::<usize>();
        let key = format!("factions.{index}.infrastructure");
        let what = "stations in the factions' `infrastructure`";
        check_count(&key, what, stations, MAX_INFRASTRUCTURE)?;
    }
    Ok(())
}

/// Checks what only the founded galaxy shows.
pub(crate) fn check_founded(settings: &Settings, chart: &Chart) -> Result<(), ConfigError> {
    let is_crowded = |&zone: &_| chart.claim(zone).stations.len() > MAX_STATIONS_IN_SYSTEM;
    let Some(zone) = chart.atlas.zones().find(is_crowded) else { return Ok(()) };
    let stations = &chart.claim(zone).stations;
    // The sites are built first and in order, so a station's number is its place among them.
    let first_too_many = stations[MAX_STATIONS_IN_SYSTEM];
    let key = if (first_too_many.0 as usize) < settings.sites.len() {
        format!("sites.{}", first_too_many.0)
    } else {
        format!("factions.{}.infrastructure", chart.station(first_too_many).owner.0)
    };
    let what = format!("stations in `{}`", chart.zone_name(zone));
    check_count(&key, &what, stations.len(), MAX_STATIONS_IN_SYSTEM)
}

fn check_count(key: &str, what: &str, count: usize, max: usize) -> Result<(), ConfigError> {
    if count <= max {
        return Ok(());
    }
    Err(ConfigError::new(key, format!("there are {count} {what}"), format!("use at most {max}")))
}

type ValueCheck<'a> = &'a mut dyn FnMut(&Value) -> Result<(), ConfigError>;

/// Calls `check` on each value whose key matches `pattern`, and gives any error that value's key.
fn for_each_match(root: &Table, pattern: &str, check: ValueCheck<'_>) -> Result<(), ConfigError> {
    let steps = Vec::from_iter(pattern.split('.'));
    let Some(section) = root.get(steps[0]) else { return Ok(()) };
    descend(section, &steps[1..], check).map_err(|error| under(steps[0], error))
}

fn descend(value: &Value, steps: &[&str], check: ValueCheck<'_>) -> Result<(), ConfigError> {
    match steps {
        [] => check(value),
        ["*", rest @ ..] => for_each_entry(value, |entry| descend(entry, rest, check)),
        [step, rest @ ..] => match value.get(step) {
            Some(inner) => descend(inner, rest, check).map_err(|error| under(step, error)),
            None => Ok(()),
        },
    }
}

fn for_each_entry(
    value: &Value,
    mut check: impl FnMut(&Value) -> Result<(), ConfigError>,
) -> Result<(), ConfigError> {
    for (key, entry) in value.as_table().into_iter().flatten() {
        check(entry).map_err(|error| under(key, error))?;
    }
    for (index, entry) in value.as_array().into_iter().flatten().enumerate() {
        check(entry).map_err(|error| under(&index.to_string(), error))?;
    }
    Ok(())
}

/// Puts a step in front of an error's key. Keys are built on the way back, so a sound input builds none.
fn under(step: &str, error: ConfigError) -> ConfigError {
    let key = if error.key.is_empty() { step.to_owned() } else { format!("{step}.{}", error.key) };
    ConfigError { key, ..error }
}
