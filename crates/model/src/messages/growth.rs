//! What a game does to the map, and how it places ships there.

use serde::{Deserialize, Serialize};

use crate::{AddedFaction, FactionId, Name, Standing, StationId, Vec2, ZoneId};

/// A change that a backend or a service asks the coordinator for.
#[derive(Clone, Serialize, Deserialize)]
pub enum WorldChange {
    /// Adds a system, with a gate both ways to each of `gates`.
    CreateSystem {
        name: Name,
        gates: Vec<ZoneId>,
        position: Option<Vec2>,
        owner: Option<FactionId>,
    },
    /// Opens or closes one-way jumps.
    SetJumps {
        jumps: Vec<(ZoneId, ZoneId)>,
        is_open: bool,
    },
    CreateFaction(Name, AddedFaction),
    /// Sets how two factions regard each other. A war that is begun this way lasts until it is
    /// ended this way.
    SetRelations([FactionId; 2], Standing),
    /// Ends a war, and does nothing to factions that are at peace.
    MakePeace([FactionId; 2]),
    CreateStation {
        zone: ZoneId,
        kind: Name,
        faction: Option<FactionId>,
        keeper: Option<(orrery_kernel::Id, FactionId)>,
    },
    GrantStation(StationId, Option<(orrery_kernel::Id, FactionId)>),
    /// A zone has found itself empty. The coordinator closes it, and then has it look again.
    BeginRemoval {
        zone: ZoneId,
        discards_ships: bool,
    },
    /// A zone that is closed has looked again.
    EndRemoval {
        zone: ZoneId,
        is_empty: bool,
    },
}

/// A new ship, with where it appears and what it does first.
#[derive(Clone, Serialize, Deserialize)]
pub struct Deployment {
    pub design: Name,
    pub place: DeploymentPlace,
    pub order: Option<FirstOrder>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum DeploymentPlace {
    /// Outside the zone's first station, or else at its rally point.
    Usual,
    At(Vec2),
    Docked(StationId),
}

/// The order that a new ship begins with.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum FirstOrder {
    Dock(StationId),
    Mine,
    Survey,
    Patrol { shift_s: f64 },
    Travel(ZoneId),
}

/// What a service can ask a zone.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum ZoneQuestion {
    Occupants,
    Market,
}
