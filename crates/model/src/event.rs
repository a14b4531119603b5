use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{Name, Rejection};

/// A line of the chronology. Zones, factions and content go by name, so that
/// it can be read alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// Ships have formed a fleet and begun a journey.
    Departed {
        fleet: Id,
        zone: Name,
        to: Name,
        ships: u32,
    },
    /// Always followed by `Entered`, at the same tick.
    Left {
        fleet: Id,
        zone: Name,
    },
    Entered {
        fleet: Id,
        zone: Name,
    },
    /// A journey has ended, and its ships are the zone's.
    Arrived {
        fleet: Id,
        zone: Name,
    },
    Docked {
        ship: Id,
        zone: Name,
    },
    Undocked {
        ship: Id,
        zone: Name,
    },
    Loaded {
        ship: Id,
        zone: Name,
        good: Name,
        units: u64,
    },
    Delivered {
        ship: Id,
        zone: Name,
        good: Name,
        units: u64,
    },
    Jettisoned {
        ship: Id,
        zone: Name,
        units: u64,
    },
    HaulAssigned {
        haul: Id,
        ship: Id,
        good: Name,
        to: Name,
    },
    HaulCompleted {
        haul: Id,
    },
    HaulFailed {
        haul: Id,
        reason: Rejection,
    },
    Destroyed {
        ship: Id,
        zone: Name,
        faction: Name,
        /// Who dealt the blow, if a blow it was.
        by: Option<Id>,
        cause: Death,
    },
    /// A crew's exposure has risen past a quarter of what kills.
    SevereRisk {
        ship: Id,
        zone: Name,
        of: Exposure,
    },
    Surveyed {
        ship: Id,
        zone: Name,
        body: u16,
    },
    AsteroidDepleted {
        ship: Id,
        zone: Name,
        body: u16,
    },
    /// A destroyed station has a new hull.
    StationRebuilt {
        station: Id,
        zone: Name,
    },
    WarDeclared {
        between: [Name; 2],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Death {
    Hull,
    Cockpit,
    Heatstroke,
    Hypothermia,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exposure {
    Heatstroke,
    Hypothermia,
}
