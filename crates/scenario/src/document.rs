//! Defaults, scenario and options, merged into one table that remembers where each key came from.

mod inherited;

use inherited::{InheritedKey, inherited_stores};
use orrery_galaxy::Settings;
use orrery_model::{ConfigError, Seconds};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::explain::explain;
use crate::layers::{Links, Merged};
use crate::lints::{Lint, twins};
use crate::warnings::MAX_SHOWN;
use crate::{BadInput, Source};

/// One key, set from the command line.
#[derive(Clone)]
pub struct Override {
    /// The option as it was typed, which messages quote.
    pub option: String,
    /// A dotted key, or one of the scenario's shortcuts.
    pub key: String,
    /// The value, which is read as TOML if it can be, and otherwise as plain text.
    pub value: String,
}

/// The merged settings of a scenario, from which sections are taken one at a time.
pub(crate) struct Document<'a> {
    /// The files that were merged. A later one overrides an earlier one.
    layers: &'a [Source],
    /// Each full key, and the option that set it.
    overridden: Vec<(String, &'a str)>,
    /// Each short name for `--set`, and the full key that it stands for.
    shortcuts: Vec<(String, String)>,
    table: Table,
}

impl<'a> Document<'a> {
    pub fn merge(layers: &'a [Source], overrides: &'a [Override]) -> Result<Self, BadInput> {
        let mut merged = Merged::default();
        layers.iter().try_for_each(|layer| merged.lay(layer))?;
        let table = merged.finish();
        let mut document = Document { layers, overridden: vec![], shortcuts: vec![], table };
        let shortcuts: std::collections::BTreeMap<String, String> = document.take("shortcuts")?;
        document.shortcuts = shortcuts.into_iter().collect();
        document.apply(overrides)?;
        Ok(document)
    }

    /// Applies the options in order. Those that reach into something inherited come last, with
    /// ancestors first, so that an entry also inherits what the options change in its ancestors.
    fn apply(&mut self, overrides: &'a [Override]) -> Result<(), BadInput> {
        let mut postponed: Vec<(String, &Override)> = Vec::new();
        for given in overrides {
            let shortcut = self.shortcuts.iter().find(|(short, _)| *short == given.key);
            let key = shortcut.map_or(&given.key, |(_, full)| full).clone();
            if InheritedKey::of(&key, &self.table).is_some() {
                postponed.push((key, given));
                continue;
            }
            self.set(key.clone(), given)?;
            // An option that gives the entry a value of its own overrules those before it.
            postponed.retain(|(earlier, _)| {
                !is_within(earlier, &key) || InheritedKey::of(earlier, &self.table).is_some()
            });
        }
        postponed.sort_by_key(|(key, _)| InheritedKey::of(key, &self.table).map(|it| it.depth));
        for (key, given) in postponed {
            if let Some(inherited) = InheritedKey::of(&key, &self.table) {
                inherited.copy_down(&mut self.table);
            }
            self.set(key, given)?;
        }
        Ok(())
    }

    fn set(&mut self, key: String, given: &'a Override) -> Result<(), BadInput> {
        if let Err(mut error) = set(&mut self.table, &key, &given.value) {
            if inherited::is_among_added_fittings(&key, &self.table) {
                error.fix += "\nnote: these are only the fittings that the design adds; change the others in the design that it extends";
            }
            return Err(BadInput::new(&given.option, error.problem, error.fix));
        }
        self.overridden.push((key, &given.option));
        Ok(())
    }

    /// Warns of options that set a design's stores of a good, where it inherits some besides.
    pub fn added_stores(&self) -> impl Iterator<Item = String> {
        self.overridden.iter().filter_map(|(key, option)| {
            let count = inherited_stores(key, &self.table)?;
            Some(format!("{option}: the design has these besides the {count} that it inherits"))
        })
    }

    /// Turns lints into warnings, each with the option, or the file and line, that it comes from.
    pub fn place_lints(&self, lints: &[Lint]) -> Vec<String> {
        if lints.is_empty() {
            return Vec::new();
        }
        let shown = &lints[..lints.len().min(MAX_SHOWN)];
        let mut places = vec![(0, String::new()); shown.len()];
        for layer in self.layers {
            let Ok(root) = DeTable::parse(&layer.text) else { continue };
            let root = DeValue::Table(root.into_inner());
            for (lint, (depth, place)) in shown.iter().zip(&mut places) {
                let found = locate_in(&root, lint.path.iter().map(String::as_str));
                if found.depth >= *depth {
                    *depth = found.depth;
                    *place = layer.place(found.offset);
                }
            }
        }
        let mut warnings = Vec::new();
        for (lint, (_, place)) in shown.iter().zip(&places) {
            let place = self.option_for(&lint.path.join(".")).unwrap_or(place);
            warnings.push(format!("{place}: {}", lint.message));
        }
        if lints.len() > shown.len() {
            warnings.push(format!("{} more such warnings are left out", lints.len() - shown.len()));
        }
        warnings
    }

    /// Returns the last option that set this key, a part of it, or a table that holds it.
    fn option_for(&self, key: &str) -> Option<&str> {
        let related = |set: &str| is_within(key, set) || is_within(set, key);
        self.overridden.iter().rfind(|(set, _)| related(set)).map(|&(_, option)| option)
    }

    /// Returns all the sections that have not been taken.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Adds an entry to the end of a top-level list.
    pub fn append(&mut self, list: &str, entry: Table) {
        if let Value::Array(entries) = self.table.entry(list).or_insert(Value::Array(Vec::new())) {
            entries.push(entry.into());
        }
    }

    /// Removes a section that is not part of the galaxy's settings, and reads it.
    pub fn take<T: DeserializeOwned + Default>(&mut self, section: &str) -> Result<T, BadInput> {
        match self.table.remove(section) {
            Some(value) => self.read(Some(section), value),
            None => Ok(T::default()),
        }
    }

    /// Reads all the sections that have not been taken, as the galaxy's settings.
    pub fn read_settings(&self) -> Result<Settings, BadInput> {
        let mut table = self.table.clone();
        inherit(&mut table, "strategies", "balanced");
        self.read(None, table.into())
    }

    fn read<T: DeserializeOwned>(
        &self,
        section: Option<&str>,
        value: Value,
    ) -> Result<T, BadInput> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            let steps = error.path().iter().map(|step| match step {
                serde_path_to_error::Segment::Seq { index } => index.to_string(),
                other => other.to_string(),
            });
            let steps: Vec<_> = section.map(str::to_owned).into_iter().chain(steps).collect();
            let shortcuts = self.shortcuts.iter().map(|(short, _)| short.as_str());
            let top_level = ["arena", "expect", "map", "measures", "shortcuts", "test"]
                .into_iter()
                .chain(Links::KEYS)
                .chain(shortcuts)
                .collect();
            let also_known = if steps.len() == 1 { top_level } else { Vec::new() };
            self.blame(explain(&steps.join("."), error.inner().message(), &also_known))
        })
    }

    /// Returns a `file:line` for each of the `count` tables in a top-level list. A table's line is
    /// that of the first of `keys` that it has.
    pub fn places_in(&self, list: &str, count: usize, keys: &[&str]) -> Vec<String> {
        let in_layer = |layer: &Source| {
            let root = DeTable::parse(&layer.text).ok()?.into_inner();
            let offset = |item: &toml::Spanned<DeValue>| {
                let keyed = keys.iter().find_map(|key| item.get_ref().get(*key));
                keyed.unwrap_or(item).span().start
            };
            Some(layer.places(root.get(list)?.get_ref().as_array()?.iter().map(offset)))
        };
        if count > 0
            && !self.is_overridden(list)
            && let Some(places) = self.layers.iter().rev().find_map(in_layer)
        {
            return places;
        }
        vec![format!("--set {list}"); count]
    }

    pub fn is_overridden(&self, key: &str) -> bool {
        self.overridden.iter().any(|(set, _)| set == key)
    }

    /// Finds the option, or the file and line, that an error's key came from.
    pub fn blame(&self, mut error: ConfigError) -> BadInput {
        // An entry that was meant to change another is often refused for what it leaves out.
        let twins = twins::find(&self.table);
        if let Some(twin) = twins.iter().find(|it| is_within(&error.key, &it.path.join("."))) {
            error.fix += &format!("\nnote: {}", twin.message);
        }
        if let Some(option) = self.option_for(&error.key) {
            return BadInput::new(option, error.problem, error.fix);
        }
        let found = self.layers.iter().map(|layer| (layer, locate(&layer.text, &error.key)));
        // Of equally deep matches the last wins, as it does in the merge.
        let (place, is_default) = match found.max_by_key(|(_, found)| found.depth) {
            Some((layer, found)) => (layer.place(found.offset), layer.is_embedded),
            None => ("the options".to_owned(), false),
        };
        if is_default && error.key.starts_with("catalog.") {
            // The default catalog is sound by itself.
            error.fix += "\nnote: this entry is built in, and no longer agrees with a hull, item or design that you changed";
        }
        BadInput::new(place, error.problem, error.fix)
    }
}

/// Gives each table of a section the keys of `base` that it lacks.
fn inherit(root: &mut Table, section: &str, base: &str) {
    let Some(Value::Table(tables)) = root.get_mut(section) else { return };
    let Some(Value::Table(base)) = tables.get(base).cloned() else { return };
    for table in tables.iter_mut().filter_map(|(_, table)| table.as_table_mut()) {
        // A list or a table is an error in `base` already, and copies of it could fill the memory.
        for (key, value) in base.iter().filter(|(_, it)| !it.is_array() && !it.is_table()) {
            table.entry(key).or_insert_with(|| value.clone());
        }
    }
}

/// Whether the dotted key `inner` is `outer`, or lies below it.
fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the table at `key` is merged key by key. A recipe's inputs and outputs are replaced
/// whole instead, or else they could never lose a good.
fn is_merged(key: &str) -> bool {
    !matches!(key.rsplit('.').next(), Some("inputs" | "outputs"))
}

/// Lays `over` on `base`. Tables merge key by key, and any other value is replaced.
pub(crate) fn merge_tables(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(over)) if is_merged(&key) => {
                merge_tables(inner, over)
            }
            (_, value) => {
                base.insert(key, value);
            }
        }
    }
}

/// Sets a dotted key to the value that `text` spells, and adds any tables on the way to it.
fn set(table: &mut Table, key: &str, text: &str) -> Result<(), ConfigError> {
    const MAX_DEPTH: usize = 32;
    let empty = || Value::Table(Table::new());
    let mut steps = key.splitn(MAX_DEPTH, '.').peekable();
    let mut slot = table.entry(steps.next().unwrap_or_default()).or_insert_with(empty);
    while let Some(step) = steps.next() {
        slot = match slot {
            Value::Table(table) => {
                // A new key that is nearly an old one is refused, or a slip would add an unused entry.
                let is_new = steps.peek().is_some() && !table.contains_key(step);
                if is_new
                    && let Some(near) = ConfigError::nearest(step, table.keys().map(String::as_str))
                {
                    let fix =
                        format!("did you mean `{near}`? To add it, set it whole: {step}={{ ... }}");
                    return Err(ConfigError::new(key, format!("there is no `{step}`"), fix));
                }
                table.entry(step).or_insert_with(empty)
            }
            Value::Array(items) => {
                let fix = format!("the list has {} entries, numbered from 0", items.len());
                let entry = step.parse::<usize>().ok().and_then(|index| items.get_mut(index));
                entry.ok_or_else(|| {
                    ConfigError::new(key, format!("there is no entry `{step}`"), fix)
                })?
            }
            _ => {
                let problem = format!("what comes before `{step}` is a value, not a table");
                return Err(ConfigError::new(key, problem, "shorten the key"));
            }
        };
    }
    match (&mut *slot, text.parse::<Value>()) {
        (Value::Table(inner), Ok(Value::Table(over))) if is_merged(key) => {
            merge_tables(inner, over)
        }
        // A name such as 1984 stays a name, but a duration may be a number.
        (Value::String(old), Ok(value)) if !value.is_str() && old.parse::<Seconds>().is_err() => {
            *slot = text.into()
        }
        (_, value) => *slot = value.unwrap_or_else(|_| text.into()),
    }
    Ok(())
}

/// How much of a dotted key a file has.
#[derive(Default)]
struct KeyMatch {
    /// How many of the key's steps the file has.
    depth: usize,
    /// The byte offset of the last of those steps.
    offset: usize,
}

fn locate(text: &str, key: &str) -> KeyMatch {
    let Ok(root) = DeTable::parse(text) else { return KeyMatch::default() };
    locate_in(&DeValue::Table(root.into_inner()), key.split('.'))
}

fn locate_in<'k>(root: &DeValue, steps: impl Iterator<Item = &'k str>) -> KeyMatch {
    let mut value = root;
    let mut found = KeyMatch::default();
    for step in steps {
        let next = match value {
            DeValue::Table(table) => table
                .iter()
                .find(|(name, _)| name.get_ref() == step)
                .map(|(name, inner)| (name.span().start, inner)),
            DeValue::Array(items) => {
                let item = step.parse::<usize>().ok().and_then(|index| items.get(index));
                item.map(|item| (item.span().start, item))
            }
            _ => None,
        };
        let Some((offset, inner)) = next else { break };
        value = inner.get_ref();
        found = KeyMatch { depth: found.depth + 1, offset };
    }
    found
}
