//! A user's code with memory of its own, which is saved as (id, version, bytes).

use std::collections::BTreeMap;

use orrery_kernel::codec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Name;

#[derive(Clone, Serialize, Deserialize)]
pub struct Memory {
    id: Name,
    version: u32,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl Memory {
    pub fn of(id: &str, version: u32, value: &impl Serialize) -> Memory {
        Memory { id: id.into(), version, bytes: codec::to_saved(value) }
    }

    /// `upgrade` reads what any version but `current` saved.
    pub fn recall<T: DeserializeOwned>(&self, current: u32, upgrade: fn(u32, &[u8]) -> T) -> T {
        if self.version != current {
            return upgrade(self.version, &self.bytes);
        }
        codec::from_saved(&self.bytes)
            .unwrap_or_else(|error| panic!("`{}` cannot read its memory: {error}", self.id))
    }
}

/// The trait object that stands for one kind of extension.
pub trait Persist {
    fn remember(&self) -> Memory;
    fn duplicate(&self) -> Box<Self>;
}

/// Makes an extension afresh, or from its memory.
pub type Factory<T> = fn(Option<&Memory>) -> Box<T>;

/// An extension at work. After a restore it stays as bytes until it is next needed.
pub enum Extension<T: ?Sized> {
    Encoded(Memory),
    Loaded(Box<T>),
}

impl<T: ?Sized> Extension<T> {
    /// `find` gives the waker for an id.
    #[inline]
    pub fn wake(&mut self, find: impl FnOnce(&str) -> Factory<T>) -> &mut T {
        if let Extension::Encoded(memory) = self {
            *self = Extension::Loaded(find(&memory.id)(Some(memory)));
        }
        match self {
            Extension::Loaded(awake) => awake,
            Extension::Encoded(_) => unreachable!("it has just been woken"),
        }
    }
}

impl<T: ?Sized + Persist> Clone for Extension<T> {
    fn clone(&self) -> Self {
        match self {
            Extension::Encoded(memory) => Extension::Encoded(memory.clone()),
            Extension::Loaded(awake) => Extension::Loaded(awake.duplicate()),
        }
    }
}

impl<T: ?Sized + Persist> Serialize for Extension<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Extension::Encoded(memory) => memory.serialize(serializer),
            Extension::Loaded(awake) => awake.remember().serialize(serializer),
        }
    }
}

impl<'de, T: ?Sized> Deserialize<'de> for Extension<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Memory::deserialize(deserializer).map(Extension::Encoded)
    }
}

/// What later releases build in has an id that begins so, and never takes one from a user.
const RESERVED: &str = "orrery.";

/// Something was registered under an id that is taken, or that begins with `orrery.`.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct DuplicateId(String);

/// Whether a new one of `kinds` may have this id.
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

    #[derive(Clone)]
    struct Counter(u32, u32);

    impl Persist for Counter {
        fn remember(&self) -> Memory {
            Memory::of("counter", self.0, &self.1)
        }

        fn duplicate(&self) -> Box<Counter> {
            Box::new(self.clone())
        }
    }

    fn wake<const VERSION: u32>(memory: Option<&Memory>) -> Box<Counter> {
        let upgrade = |old, bytes: &[u8]| 100 * old + codec::from_saved::<u32>(bytes).unwrap();
        Box::new(Counter(VERSION, memory.map_or(0, |it| it.recall(VERSION, upgrade))))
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
        let first: Factory<Counter> = wake::<1>;
        let second: Factory<Counter> = wake::<2>;
        let mut counter = Extension::Loaded(first(None));
        for (waker, expected) in [(first, 1), (first, 2), (second, 103), (second, 104)] {
            counter.wake(|_| waker).1 += 1;
            assert_eq!(counter.wake(|_| waker).1, expected);
            counter = codec::from_saved(&codec::to_saved(&counter)).unwrap();
        }
    }
}
