//! What the engine holds for one key of a service.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Parcel;

/// Names a parcel in one key's escrow.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct ParcelId(pub u64);

/// The credits and parcels of one key. A clone shares the parcels, so it is cheap.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Escrow {
    pub credits: u64,
    parcels: Arc<BTreeMap<ParcelId, Parcel>>,
    parcels_made: u64,
}

impl Escrow {
    pub fn is_empty(&self) -> bool {
        self.credits == 0 && self.parcels.is_empty()
    }

    pub fn parcels(&self) -> &BTreeMap<ParcelId, Parcel> {
        &self.parcels
    }

    /// Adds a parcel outside any handler.
    pub fn put(&mut self, id: ParcelId, parcel: Parcel) {
        Arc::make_mut(&mut self.parcels).insert(id, parcel);
    }
}

/// An escrow as one handler has left it so far. The escrow itself changes only at the commit.
pub(super) struct DraftEscrow {
    pub credits: u64,
    before: Arc<BTreeMap<ParcelId, Parcel>>,
    /// The parcels that the handler has added or changed, or with `None` taken out.
    changes: BTreeMap<ParcelId, Option<Parcel>>,
    parcels_made: u64,
}

impl DraftEscrow {
    pub fn of(escrow: &Escrow) -> DraftEscrow {
        DraftEscrow {
            credits: escrow.credits,
            before: escrow.parcels.clone(),
            changes: BTreeMap::new(),
            parcels_made: escrow.parcels_made,
        }
    }

    pub fn get(&self, id: ParcelId) -> Option<&Parcel> {
        self.changes.get(&id).map_or(self.before.get(&id), Option::as_ref)
    }

    /// The parcels' ids, ascending.
    pub fn ids(&self) -> Vec<ParcelId> {
        let added = self.changes.keys().filter(|id| !self.before.contains_key(id));
        self.before.keys().chain(added).copied().filter(|&id| self.get(id).is_some()).collect()
    }

    pub fn parcel_count(&self) -> usize {
        let replaced = self.changes.keys().filter(|id| self.before.contains_key(id)).count();
        self.before.len() - replaced + self.changes.values().flatten().count()
    }

    pub fn take(&mut self, id: ParcelId) -> Option<Parcel> {
        match self.changes.insert(id, None) {
            Some(changed) => changed,
            None => self.before.get(&id).cloned(),
        }
    }

    pub fn put(&mut self, id: ParcelId, parcel: Parcel) {
        self.changes.insert(id, Some(parcel));
    }

    pub fn add(&mut self, parcel: Parcel) -> ParcelId {
        self.parcels_made += 1;
        let id = ParcelId(self.parcels_made);
        self.put(id, parcel);
        id
    }

    pub fn commit(self, escrow: &mut Escrow) {
        // With the draft's share gone, the parcels can be changed in place.
        drop(self.before);
        escrow.credits = self.credits;
        escrow.parcels_made = self.parcels_made;
        for (id, change) in self.changes {
            let parcels = Arc::make_mut(&mut escrow.parcels);
            match change {
                Some(parcel) => parcels.insert(id, parcel),
                None => parcels.remove(&id),
            };
        }
    }
}
