//! Behaviours that a user's crate adds.

use std::collections::BTreeMap;

use orrery_model::extension::{DuplicateId, Factory, Persist, Versioned, check_id, register};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::catalog::behaviours::BUILT_IN;
use crate::{Equipment, Figure};

/// A behaviour that catalogs can give to items. The value is its memory. Each
/// fitted item has its own, which is saved with the zone, and starts afresh
/// whenever the ship undocks or enters a live zone.
///
/// It must be deterministic, as a brain must.
pub trait Behaviour: Clone + Default + Serialize + DeserializeOwned + Send + 'static {
    /// The name that catalogs use for the behaviour. Avoid dots, which separate the parts of a key.
    const ID: &'static str;
    /// The version of the saved memory. Raise it when older memory no longer deserializes.
    const VERSION: u32 = 1;
    /// The behaviour's stats. Like any stat, each can depend on quality, durability and heat, and
    /// be changed by modifiers.
    const STATS: &'static [Figure] = &[];

    /// Called in each step in which the item runs and the behaviours before this one in its group
    /// have passed. Returning false stops the group here.
    fn execute(&mut self, equipment: &mut Equipment<'_, '_>) -> bool;

    /// Reads memory that another version saved, as MessagePack with named
    /// fields. By default the behaviour starts afresh.
    fn upgrade(_version: u32, _memory: &[u8]) -> Self {
        Self::default()
    }
}

/// A [`Behaviour`] of any type, as a trait object.
pub(crate) trait AnyBehaviour: Persist {
    fn execute(&mut self, equipment: &mut Equipment<'_, '_>) -> bool;
}

impl<B: Behaviour> AnyBehaviour for Versioned<B> {
    fn execute(&mut self, equipment: &mut Equipment<'_, '_>) -> bool {
        self.value.execute(equipment)
    }
}

/// What the registry keeps of one custom behaviour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Registered {
    pub figures: &'static [Figure],
    pub factory: Factory<dyn AnyBehaviour>,
}

/// The registry of the behaviours that are not built in.
#[derive(Clone, Debug, Default)]
pub struct Behaviours(BTreeMap<&'static str, Registered>);

impl Behaviours {
    pub fn add<B: Behaviour>(&mut self) -> Result<(), DuplicateId> {
        check_id("behaviours", B::ID, BUILT_IN.contains(&B::ID))?;
        let factory: Factory<dyn AnyBehaviour> =
            |memory| Versioned::load(B::ID, B::VERSION, B::upgrade, memory);
        register(&mut self.0, "behaviours", B::ID, Registered { figures: B::STATS, factory })
    }

    /// Lists the behaviours' ids, sorted.
    pub fn ids(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    pub(crate) fn find(&self, id: &str) -> Option<Registered> {
        self.0.get(id).copied()
    }
}
