//! What a stored world must be told of the content that it has been upgraded to.

use std::sync::Arc;

use orrery_model::Atlas;
use serde::{Deserialize, Serialize};

use crate::Settings;

/// The coordinator adds to the world whatever this content has and the world has never had.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upgrade {
    /// Tells this content from any other.
    pub edition: u64,
    /// The scenario's map, if the world lacks any of its systems or gates.
    pub map: Option<Arc<Atlas>>,
    /// What the world was founded with.
    pub founded: Placed,
}

/// The lengths of the lists in which a scenario places things. An upgrade may add to their ends.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Placed {
    pub factions: usize,
    pub claims: usize,
    pub sites: usize,
    pub wars: usize,
}

impl Placed {
    pub fn of(settings: &Settings) -> Placed {
        Placed {
            factions: settings.factions.len(),
            claims: settings.claims.len(),
            sites: settings.sites.len(),
            wars: settings.wars.len(),
        }
    }
}
