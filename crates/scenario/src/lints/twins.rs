//! Finds names that differ only in letter case or spacing, and so are two where one was meant.

use std::collections::BTreeMap;

use orrery_model::Name;
use toml::Table;

use super::{Lint, entries_at, value_at};

/// The tables whose keys are names, each with what it names.
const NAMED_TABLES: [(&str, &str); 9] = [
    ("catalog.goods", "good"),
    ("catalog.hulls", "hull"),
    ("catalog.items", "item"),
    ("catalog.designs", "design"),
    ("recipes", "recipe"),
    ("station_kinds", "kind of station"),
    ("strategies", "strategy"),
    ("transit_events", "transit event"),
    ("networks", "network"),
];

/// The lists whose entries have a `name`, each with what it lists.
const NAMED_LISTS: [(&str, &str); 2] = [("factions", "faction"), ("fleets", "fleet")];

/// Finds the twins among a scenario's names. A table keeps its keys in the order in which they were
/// first given, so the name that is blamed is the later one.
pub(crate) fn find(root: &Table) -> Vec<Lint> {
    let mut lints = Vec::new();
    for (section, noun) in NAMED_TABLES {
        let mut seen = SeenNames::default();
        for (name, _) in entries_at(root, section) {
            lints.extend(seen.add(noun, name).map(|message| Lint::new(section, name, message)));
        }
    }
    for (list, noun) in NAMED_LISTS {
        let mut seen = SeenNames::default();
        let entries = value_at(root, list).and_then(|it| it.as_array()).into_iter().flatten();
        for (index, entry) in entries.enumerate() {
            let message = entry.get("name").and_then(|name| seen.add(noun, name.as_str()?));
            lints.extend(message.map(|message| Lint::new(list, &index.to_string(), message)));
        }
    }
    lints
}

/// Finds the twins in `map.chains`, where names that differ only in case are one system already.
pub(crate) fn find_in_chains(chains: &[Vec<Name>]) -> Vec<Lint> {
    let mut lints = Vec::new();
    let mut seen = SeenNames { ignores_case: true, ..SeenNames::default() };
    for (index, chain) in chains.iter().enumerate() {
        let messages = chain.iter().filter_map(|name| seen.add("system", name));
        lints.extend(messages.map(|message| Lint::new("map.chains", &index.to_string(), message)));
    }
    lints
}

#[derive(Default)]
struct SeenNames<'n> {
    /// The first name for each spelling in lower case and without spacing.
    first: BTreeMap<String, &'n str>,
    ignores_case: bool,
}

impl<'n> SeenNames<'n> {
    /// Notes a name, and describes the mistake if it is the twin of an earlier one.
    fn add(&mut self, noun: &str, name: &'n str) -> Option<String> {
        let is_spacing = |c: char| c.is_whitespace() || "_-\u{200b}\u{feff}".contains(c);
        let lowercase = name.to_lowercase();
        let first = *self.first.entry(lowercase.replace(is_spacing, "")).or_insert(name);
        let is_same = first == name || self.ignores_case && first.to_lowercase() == lowercase;
        (!is_same).then(|| {
            format!("`{name}` is another {noun} than `{first}`; write `{first}` if they are meant to be one")
        })
    }
}
