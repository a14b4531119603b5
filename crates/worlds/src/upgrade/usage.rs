//! Finds which named entries of its content a stored world uses.
//!
//! State refers to content by name, so a name that is nowhere in the state's bytes is not in use.
//! A name may be there for another reason, as when a player has the same name. It then counts as in
//! use, which errs on the side of refusing the upgrade.

use std::collections::BTreeMap;

use memchr::memmem::Finder;
use orrery_kernel::codec;
use orrery_store::{Error, JournalOp, SHARED_PART, Store};
use serde_json::Value;

use super::changes::{TABLES, settings_as_json};
use crate::Content;

/// The names that are in use. A name maps to `None` if the state holds it, and otherwise to the
/// entry that needs it.
#[derive(Default)]
pub(super) struct Usage(BTreeMap<String, Option<String>>);

impl Usage {
    /// Searches the newest checkpoint and the journal after it for the name of each entry.
    pub fn read(content: &Content, store: &mut Store) -> Result<Usage, Error> {
        let tree = settings_as_json(content);
        let mut history = store.history()?;
        let table = |path: &&str| path.split('.').fold(&tree, |it, key| &it[key]).as_object();
        let entries = Vec::from_iter(TABLES.iter().filter_map(table).flatten());

        let checkpoint = history.newest_checkpoint()?;
        let mut state = history.parts(checkpoint.id, &Vec::from_iter(0..=SHARED_PART))?;
        for entry in history.journal(checkpoint.tick)? {
            if let JournalOp::Input { input, .. } = entry.op {
                state.push(input);
            }
        }
        let finder = |name: &String| Finder::new(&codec::to_saved(name)).into_owned();
        let mut unseen = Vec::from_iter(entries.iter().map(|(name, _)| (*name, finder(name))));
        let mut used = BTreeMap::new();
        for part in state {
            let bytes = part.bytes()?;
            let seen = unseen.extract_if(.., |(_, finder)| finder.find(&bytes).is_some());
            used.extend(seen.map(|(name, _)| (name.clone(), None)));
        }

        // An entry that is in use puts the entries that it mentions in use too.
        let mut waiting = Vec::from_iter(used.keys().cloned());
        while let Some(user) = waiting.pop() {
            // Entries of different tables may have the same name.
            let namesakes = entries.iter().filter(|(name, _)| **name == user);
            let bodies = Vec::from_iter(namesakes.map(|(_, body)| *body));
            let is_mentioned = |name: &str| bodies.iter().any(|body| mentions(body, name));
            // An order at a shipyard names the design, and not its recipe.
            let builds_it = |name: &str| tree["recipes"][name]["builds"] == *user;
            for (name, _) in
                unseen.extract_if(.., |(name, _)| is_mentioned(name) || builds_it(name))
            {
                used.insert(name.clone(), Some(user.clone()));
                waiting.push(name.clone());
            }
        }
        Ok(Usage(used))
    }

    /// Says how the entry is in use, or returns `None` if it is not.
    pub fn describe(&self, name: &str) -> Option<String> {
        Some(match self.0.get(name)? {
            Some(user) => format!("`{name}` is in use, for `{user}`"),
            None => format!("`{name}` is in use"),
        })
    }
}

/// Returns whether `name` is a string or a key anywhere inside `value`.
fn mentions(value: &Value, name: &str) -> bool {
    match value {
        Value::String(text) => text == name,
        Value::Array(items) => items.iter().any(|it| mentions(it, name)),
        Value::Object(map) => map.iter().any(|(key, it)| key == name || mentions(it, name)),
        _ => false,
    }
}
