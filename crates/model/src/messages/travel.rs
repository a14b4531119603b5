//! How a journey begins, is steered, halts and ends.

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use crate::{FactionId, Name, OrderId, PackedShip, Rejection, Routing, ZoneId};

/// The ships and the purse that a new journey takes over.
#[derive(Clone, Serialize, Deserialize)]
pub struct Departure {
    pub ships: Vec<PackedShip>,
    pub faction: FactionId,
    pub from: ZoneId,
    pub purse: u64,
    /// Where the fleet goes. Without an itinerary it wanders for ever.
    pub itinerary: Option<Itinerary>,
    /// The ships that stay in the zone until the first hop. If there are any, `ships` is empty.
    #[serde(default)]
    pub spooling: Vec<Id>,
}

/// Where a journey goes, and who is told of its end.
#[derive(Clone, Serialize, Deserialize)]
pub struct Itinerary {
    pub to: ZoneId,
    pub routing: Routing,
    /// The order that the arrival answers. Without an order, the purse goes to the faction.
    #[serde(rename = "ticket")]
    pub order_id: Option<OrderId>,
    /// Whether the fleet begins at its first gate, and has only to spool up.
    pub is_at_gate: bool,
    /// When the delay ends that a choice in a transit event has cost. The journey cannot end sooner.
    #[serde(default)]
    pub delayed_until: Tick,
    /// Whether the journey was cancelled during that delay.
    #[serde(default)]
    pub is_cancelled: bool,
}

impl Itinerary {
    pub fn new(to: ZoneId, routing: Routing, order_id: Option<OrderId>) -> Itinerary {
        Itinerary {
            to,
            routing,
            order_id,
            is_at_gate: false,
            delayed_until: Tick(0),
            is_cancelled: false,
        }
    }
}

/// The ships and the purse that a journey hands to the zone where it ends.
#[derive(Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub ships: Vec<PackedShip>,
    pub faction: FactionId,
    /// The system that the ships came from, or the zone itself if they never left.
    pub from: ZoneId,
    pub purse: u64,
    #[serde(rename = "ticket")]
    pub order_id: Option<OrderId>,
    pub result: Result<u64, Rejection>,
    /// The tick from which the ships are in the zone, though it may not hold them yet.
    #[serde(default)]
    pub entered: orrery_kernel::Tick,
}

/// What an owner can tell a journey that is under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Steering {
    Cancel,
    /// Sends the fleet to another system, with the same routing as before.
    Reroute(ZoneId),
    TopUp(u64),
    /// Answers the pending transit event.
    Choose(Name),
}

impl Steering {
    /// The credits that travel with this steering.
    pub fn credits(&self) -> u64 {
        match *self {
            Steering::TopUp(credits) => credits,
            Steering::Cancel | Steering::Reroute(_) | Steering::Choose(_) => 0,
        }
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
    /// The fleet waits for a choice in a transit event. `dwelt` is when it could have gone on, but
    /// for the event.
    Interaction {
        event: Name,
        dwelt: Tick,
    },
}

impl Halt {
    /// The name by which users know this halt.
    pub fn name(&self) -> &'static str {
        match self {
            Halt::Stranded { .. } => "stranded",
            Halt::Blockaded { .. } => "blockaded",
            Halt::Interaction { .. } => "choosing",
        }
    }
}
