//! A user's code with memory of its own, which is saved as (id, version, bytes).

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use dyn_clone::DynClone;
use orrery_kernel::codec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Name;

/// An extension as it is saved.
#[derive(Clone, Serialize, Deserialize)]
pub struct Memory {
    id: Name,
    version: u32,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

/// What the trait object of every kind of extension can do. [`Versioned`] does it for all of them,
/// so a new kind needs only a trait with its own methods, and this one as its supertrait.
pub trait Persist: DynClone + Send {
    fn save(&self) -> Memory;
}

/// A user's value, with the id and the version under which it is saved.
#[derive(Clone)]
pub struct Versioned<T> {
    id: &'static str,
    version: u32,
    pub value: T,
}

impl<T: Default + DeserializeOwned> Versioned<T> {
    /// Decodes `memory`, or starts afresh if there is none. `upgrade` reads what another version
    /// saved.
    pub fn load(
        id: &'static str,
        version: u32,
        upgrade: fn(u32, &[u8]) -> T,
        memory: Option<&Memory>,
    ) -> Box<Versioned<T>> {
        let value = match memory {
            None => T::default(),
            Some(memory) if memory.version != version => upgrade(memory.version, &memory.bytes),
            Some(memory) => codec::from_saved(&memory.bytes)
                .unwrap_or_else(|error| panic!("`{id}` cannot read its memory: {error}")),
        };
        Box::new(Versioned { id, version, value })
    }
}

impl<T: Clone + Serialize + Send> Persist for Versioned<T> {
    fn save(&self) -> Memory {
        Memory { id: self.id.into(), version: self.version, bytes: codec::to_saved(&self.value) }
    }
}

/// Makes an extension afresh, or from its memory.
pub type Factory<T> = fn(Option<&Memory>) -> Box<T>;

/// An extension at work. After a restore it stays as bytes until it is next needed.
pub struct Extension<T: ?Sized>(Form<T>);

enum Form<T: ?Sized> {
    Encoded(Memory),
    /// A user's type need not be `Sync`. The lock lets threads share the zone that holds it, and is
    /// taken only to copy or to save.
    Loaded(Mutex<Box<T>>),
}

impl<T: ?Sized> Extension<T> {
    pub fn new(loaded: Box<T>) -> Extension<T> {
        Extension(Form::Loaded(Mutex::new(loaded)))
    }

    /// Decodes the extension if it is still bytes. `find` gives the factory for its id.
    #[inline]
    pub fn load(&mut self, find: impl FnOnce(&str) -> Factory<T>) -> &mut T {
        if let Form::Encoded(memory) = &self.0 {
            *self = Extension::new(find(&memory.id)(Some(memory)));
        }
        match &mut self.0 {
            Form::Loaded(loaded) => loaded.get_mut().unwrap_or_else(PoisonError::into_inner),
            Form::Encoded(_) => unreachable!("it has just been loaded"),
        }
    }
}

impl<T: ?Sized + Persist> Clone for Extension<T> {
    fn clone(&self) -> Self {
        match &self.0 {
            Form::Encoded(memory) => Extension(Form::Encoded(memory.clone())),
            Form::Loaded(loaded) => {
                let loaded = loaded.lock().unwrap_or_else(PoisonError::into_inner);
                Extension::new(dyn_clone::clone_box(&**loaded))
            }
        }
    }
}

impl<T: ?Sized + Persist> Serialize for Extension<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Form::Encoded(memory) => memory.serialize(serializer),
            Form::Loaded(loaded) => {
                loaded.lock().unwrap_or_else(PoisonError::into_inner).save().serialize(serializer)
            }
        }
    }
}

impl<'de, T: ?Sized> Deserialize<'de> for Extension<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Memory::deserialize(deserializer).map(|memory| Extension(Form::Encoded(memory)))
    }
}

/// The prefix of the ids that later releases may build in, so that they never take an id from a
/// user.
const RESERVED: &str = "orrery.";

/// Something was registered under an id that is taken, or that begins with `orrery.`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DuplicateId(String);

/// Checks that a new extension may have this id. `kinds` names its kind in the plural, for the
/// error.
pub fn check_id(kinds: &str, id: &str, is_taken: bool) -> Result<(), DuplicateId> {
    if is_taken {
        Err(DuplicateId(format!("two {kinds} have the id `{id}`")))
    } else if id.starts_with(RESERVED) {
        Err(DuplicateId(format!("`{id}` begins with `{RESERVED}`, which is for built-in {kinds}")))
    } else {
        Ok(())
    }
}

/// Adds `entry` to `known`, which holds `kinds`, if its id is free.
pub fn register<T>(
    known: &mut BTreeMap<&'static str, T>,
    kinds: &str,
    id: &'static str,
    entry: T,
) -> Result<(), DuplicateId> {
    check_id(kinds, id, known.contains_key(id))?;
    known.insert(id, entry);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    type Counter = Versioned<u32>;

    fn load<const VERSION: u32>(memory: Option<&Memory>) -> Box<Counter> {
        let upgrade = |old, bytes: &[u8]| 100 * old + codec::from_saved::<u32>(bytes).unwrap();
        Versioned::load("counter", VERSION, upgrade, memory)
    }

    #[test]
    fn an_id_that_is_taken_or_reserved_is_refused() {
        let mut known = BTreeMap::new();
        let mut add = |id| register(&mut known, "brains", id, ()).map_err(|it| it.to_string());
        assert_eq!(add("orrery_fan"), Ok(()));
        assert_eq!(add("orrery_fan").unwrap_err(), "two brains have the id `orrery_fan`");
        assert!(add("orrery.ace").unwrap_err().contains("is for built-in brains"));
    }

    #[test]
    fn memory_survives_a_save_and_older_memory_is_upgraded() {
        let first: Factory<Counter> = load::<1>;
        let second: Factory<Counter> = load::<2>;
        let mut counter = Extension::new(first(None));
        for (factory, expected) in [(first, 1), (first, 2), (second, 103), (second, 104)] {
            counter.load(|_| factory).value += 1;
            assert_eq!(counter.load(|_| factory).value, expected);
            counter = codec::from_saved(&codec::to_saved(&counter)).unwrap();
        }
    }
}
