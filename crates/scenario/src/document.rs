//! Defaults, scenario and options, merged into one table that remembers where each key came from.

use orrery_model::{ConfigError, Seconds};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::explain::explain;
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
        let mut table = Table::new();
        for layer in layers {
            let parsed = layer.parse()?;
            merge_tables(&mut table, parsed);
        }
        let mut document = Document { layers, overridden: vec![], shortcuts: vec![], table };
        let shortcuts: std::collections::BTreeMap<String, String> = document.take("shortcuts")?;
        document.shortcuts = shortcuts.into_iter().collect();
        for Override { option, key, value } in overrides {
            let shortcut = document.shortcuts.iter().find(|(short, _)| short == key);
            let key = shortcut.map_or(key, |(_, full)| full).clone();
            set(&mut document.table, &key, value)
                .map_err(|error| BadInput::new(option, error.problem, error.fix))?;
            document.overridden.push((key, option));
        }
        Ok(document)
    }

    /// Returns all the sections that have not been taken.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Removes a section that is not part of the galaxy's settings, and reads it.
    pub fn take<T: DeserializeOwned + Default>(&mut self, section: &str) -> Result<T, BadInput> {
        match self.table.remove(section) {
            Some(value) => self.read(Some(section), value),
            None => Ok(T::default()),
        }
    }

    /// Gives each table of a section the keys of `base` that it lacks.
    pub fn inherit(&mut self, section: &str, base: &str) {
        let Some(Value::Table(tables)) = self.table.get_mut(section) else { return };
        let Some(Value::Table(base)) = tables.get(base).cloned() else { return };
        for table in tables.iter_mut().filter_map(|(_, table)| table.as_table_mut()) {
            // A list or a table is an error in `base` already, and copies of it could fill the memory.
            for (key, value) in base.iter().filter(|(_, it)| !it.is_array() && !it.is_table()) {
                table.entry(key).or_insert_with(|| value.clone());
            }
        }
    }

    /// Reads all the sections that have not been taken, as one value.
    pub fn read_rest<T: DeserializeOwned>(&self) -> Result<T, BadInput> {
        self.read(None, self.table.clone().into())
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
            let top_level = ["arena", "expect", "include", "map", "measures", "shortcuts", "test"]
                .into_iter()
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
        let within =
            |inner: &str, outer: &str| format!("{inner}.").starts_with(&format!("{outer}."));
        let related = |set: &str| within(&error.key, set) || within(set, &error.key);
        if let Some((_, option)) = self.overridden.iter().rfind(|(set, _)| related(set)) {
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

/// Whether the table at `key` is merged key by key. A recipe's inputs and outputs are replaced
/// whole instead, or else they could never lose a good.
fn is_merged(key: &str) -> bool {
    !matches!(key.rsplit('.').next(), Some("inputs" | "outputs"))
}

/// Lays `over` on `base`. Tables merge key by key, and any other value is replaced.
fn merge_tables(base: &mut Table, over: Table) {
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
    let root = DeValue::Table(root.into_inner());
    let mut value = &root;
    let mut found = KeyMatch::default();
    for step in key.split('.') {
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
