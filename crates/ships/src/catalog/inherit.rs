//! Resolves catalog entries that extend other entries.

use std::collections::BTreeMap;

use orrery_model::{ConfigError, Name};

use super::find;

const MAX_DEPTH: usize = 16;

/// An entry, the one that it extends, and so on, each with its key in the catalog.
pub(crate) struct Lineage<'a, T>(pub Vec<(String, &'a T)>);

impl<'a, T> Lineage<'a, T> {
    /// Follows `extends` from the entry `name`. `kind` is `item` or `design`.
    pub fn of(
        entries: &'a BTreeMap<Name, T>,
        kind: &str,
        name: &'a Name,
        parent_of: fn(&T) -> Option<&Name>,
    ) -> Result<Self, ConfigError> {
        let key_of = |name: &str| format!("catalog.{kind}s.{name}");
        let mut names = vec![&**name];
        let mut entry = &entries[name];
        while let Some(parent) = parent_of(entry) {
            let key = format!("{}.extends", key_of(names[names.len() - 1]));
            entry = find(entries, &key, kind, parent)?;
            let is_cycle = names.contains(&&**parent);
            names.push(parent);
            if is_cycle || names.len() > MAX_DEPTH {
                let what = if is_cycle {
                    "a cycle".to_owned()
                } else {
                    format!("a chain of over {MAX_DEPTH}")
                };
                let problem = format!("`{key}` makes {what}: {}", names.join(" extends "));
                return Err(ConfigError::new(key, problem, "remove one `extends`"));
            }
        }
        Ok(Lineage(names.into_iter().map(|name| (key_of(name), &entries[name])).collect()))
    }

    /// The nearest value given for a field, and the key that gave it.
    pub fn get<V>(&self, field: &str, read: impl Fn(&'a T) -> Option<V>) -> Option<(String, V)> {
        self.0.iter().find_map(|(key, entry)| Some((format!("{key}.{field}"), read(entry)?)))
    }

    pub fn missing(&self, field: &str) -> ConfigError {
        let key = &self.0[0].0;
        ConfigError::new(
            key,
            format!("`{key}` has no `{field}`"),
            "add it, or `extends` for one that has",
        )
    }
}
