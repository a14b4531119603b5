//! Which named entries of its content a stored world has any of.
//!
//! State names content by key, so a name that is nowhere in its bytes is not in use. One that is
//! there for another reason, such as a player's, errs on the side of refusing.

use std::collections::BTreeMap;

use memchr::memmem::Finder;
use orrery_kernel::codec;
use orrery_store::{Error, JournalOp, SHARED_PART, Store};
use serde_json::Value;

use super::changes::{TABLES, tree};
use crate::Content;

/// Each name in use, with the entry through which it is, if state does not name it itself.
#[derive(Default)]
pub(super) struct Usage(BTreeMap<String, Option<String>>);

impl Usage {
    pub fn read(content: &Content, store: &mut Store) -> Result<Usage, Error> {
        let tree = tree(content);
        let mut history = store.history()?;
        let table = |path: &&str| path.split('.').fold(&tree, |it, key| &it[key]).as_object();
        let entries = Vec::from_iter(TABLES.iter().filter_map(table).flatten());

        let checkpoint = history.newest_checkpoint()?;
        let mut state = history.parts(checkpoint.id, &Vec::from_iter(0..=SHARED_PART))?;
        state.extend(history.journal(checkpoint.tick)?.into_iter().filter_map(|it| match it.op {
            JournalOp::Input { input, .. } => Some(input),
            _ => None,
        }));
        let finder = |name: &String| Finder::new(&codec::to_saved(name)).into_owned();
        let mut unseen = Vec::from_iter(entries.iter().map(|(name, _)| (*name, finder(name))));
        let mut used = BTreeMap::new();
        for part in state {
            let bytes = part.bytes()?;
            let seen = unseen.extract_if(.., |(_, finder)| finder.find(&bytes).is_some());
            used.extend(seen.map(|(name, _)| (name.clone(), None)));
        }

        let mut waiting = Vec::from_iter(used.keys().cloned());
        while let Some(user) = waiting.pop() {
            let bodies = Vec::from_iter(entries.iter().filter(|it| *it.0 == user).map(|it| it.1));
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

    /// How the entry is in use, if it is.
    pub fn of(&self, name: &str) -> Option<String> {
        Some(match self.0.get(name)? {
            Some(user) => format!("`{name}` is in use, for `{user}`"),
            None => format!("`{name}` is in use"),
        })
    }
}

fn mentions(value: &Value, name: &str) -> bool {
    match value {
        Value::String(text) => text == name,
        Value::Array(items) => items.iter().any(|it| mentions(it, name)),
        Value::Object(map) => map.iter().any(|(key, it)| key == name || mentions(it, name)),
        _ => false,
    }
}
