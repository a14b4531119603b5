//! How much toll a fleet owes.
//!
//! The galaxy crate's `journey/tolls.rs` charges a toll, and the zone crate's `travel/tolls.rs`
//! collects it.

use super::routing::hops;
use crate::{Chart, FactionId, ZoneId};

impl Chart {
    /// What a fleet pays to leave a system. The system's owner pays nothing, and nor do the owner's
    /// enemies.
    #[inline]
    pub fn toll(&self, from: ZoneId, payer: FactionId) -> u64 {
        let claim = self.claim(from);
        match claim.owner {
            Some(owner) if owner != payer && !self.are_hostile(owner, payer) => {
                claim.toll.unwrap_or(self.factions[owner.index()].toll)
            }
            _ => 0,
        }
    }

    /// What a fleet pays in tolls along `route`.
    pub fn tolls(&self, from: ZoneId, route: &[ZoneId], payer: FactionId) -> u64 {
        hops(from, route).map(|(left, _)| self.toll(left, payer)).sum()
    }
}
