//! How a journey begins, is steered, halts and ends.

use orrery_kernel::Tick;
use serde::{Deserialize, Serialize};

use crate::{FactionId, Name, OrderId, PackedShip, Rejection, Routing, ZoneId};

#[derive(Clone, Serialize, Deserialize)]
pub struct Departure {
    pub ships: Vec<PackedShip>,
    pub faction: FactionId,
    pub from: ZoneId,
    pub purse: u64,
    /// `None` travels for ever.
    pub itinerary: Option<Itinerary>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Itinerary {
    pub to: ZoneId,
    pub routing: Routing,
    /// The order that the arrival answers. Without one, the purse goes to the faction.
    #[serde(rename = "ticket")]
    pub order_id: Option<OrderId>,
    /// Whether it begins at its first gate, and has only to spool up.
    pub is_at_gate: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub ships: Vec<PackedShip>,
    pub faction: FactionId,
    /// The system that they came from; the zone itself if they never left.
    pub from: ZoneId,
    pub purse: u64,
    #[serde(rename = "ticket")]
    pub order_id: Option<OrderId>,
    pub result: Result<u64, Rejection>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Steering {
    Cancel,
    /// With the same routing as before.
    Reroute(ZoneId),
    TopUp(u64),
    /// Answers the pending transit event.
    Choose(Name),
}

impl Steering {
    /// That travel with it.
    pub fn credits(&self) -> u64 {
        if let Steering::TopUp(credits) = *self { credits } else { 0 }
    }
}

/// Why a fleet is not moving on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    Stranded {
        since: Tick,
        short: u64,
    },
    Blockaded {
        since: Tick,
    },
    /// `dwelt` is when it could have gone on, but for the event.
    Interaction {
        event: Name,
        dwelt: Tick,
    },
}

impl Halt {
    /// As users see it.
    pub fn name(&self) -> &'static str {
        match self {
            Halt::Stranded { .. } => "stranded",
            Halt::Blockaded { .. } => "blockaded",
            Halt::Interaction { .. } => "choosing",
        }
    }
}
