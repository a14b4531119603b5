//! What actors send each other and themselves. Rare, large items are boxed,
//! because the calendar is as wide as its widest entry.

use std::fmt;

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{FactionId, Name, PackedShip, StationId, Turn, ZoneId};

#[derive(Clone, Serialize, Deserialize)]
pub enum Mail {
    /// To the ship's zone, by way of the coordinator if it is to warp or dock.
    Order(Box<Order>),
    /// To the issuer of an order. Every order gets exactly one.
    Reply(Box<Reply>),
    /// From a journey to a zone that it passes through.
    FleetEntered,
    FleetLeft,
    /// From a journey to the zone where it ends.
    Arrival(Box<Arrival>),
    /// From the coordinator to each corporation.
    StrategicTick,
    AskShortages(StationId),
    /// The units that a station has room for, of each good that it consumes.
    Shortages(StationId, Vec<(Name, u64)>),
    HaulEnded(Box<HaulReport>),
    ShipLost(Id),
}

/// What comes from outside, by way of the journal.
#[derive(Clone, Serialize, Deserialize)]
pub enum Input {
    /// To a zone: whether to be live.
    Pin(bool),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Timer {
    /// A live zone's next step.
    Step,
    /// An approach has run its time. Stale if the ship's approach is now another.
    Approach {
        ship: Id,
        serial: u64,
    },
    /// A destroyed station gets a new hull. It is known by its place in the zone's list.
    Rebuild(u32),
    Hop,
    /// A haul has waited long enough to give its next order.
    Resume,
    StrategicTick,
}

/// Who gave an order, and their number for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub issuer: Id,
    pub number: u32,
}

impl Ticket {
    /// The mail that answers it, and to whom.
    pub fn reply(self, result: Result<u64, Rejection>, credits: u64) -> (Id, Mail) {
        (self.issuer, Mail::Reply(Box::new(Reply { number: self.number, result, credits })))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    pub ticket: Ticket,
    /// Where the issuer believes the ships to be.
    pub zone: ZoneId,
    /// Whose ships they must be.
    pub faction: FactionId,
    pub task: Task,
    /// Held by the order. What is not spent comes back with the reply.
    pub credits: u64,
}

impl Order {
    /// The mail that carries it, and to whom.
    pub fn post(self) -> (Id, Mail) {
        let first_stop = match self.task {
            Task::Warp { .. } | Task::Dock { .. } | Task::Board { .. } => crate::COORDINATOR,
            Task::Load { .. } | Task::Unload { .. } | Task::Release { .. } => self.zone.actor(),
        };
        (first_stop, Mail::Order(Box::new(self)))
    }

    /// Sends the order on its way.
    pub fn give(self, turn: &mut Turn) {
        let (to, mail) = self.post();
        turn.send(to, mail);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    /// Those of the ships that are still there leave as one fleet, undocking if need
    /// be, with whatever is docked in them.
    Warp {
        ships: Vec<Id>,
        to: ZoneId,
    },
    Dock {
        ship: Id,
        station: StationId,
    },
    /// Docks in another ship, which is `owner`'s.
    Board {
        ship: Id,
        host: Id,
        owner: FactionId,
    },
    /// Buys up to `units`, as stock, space and credits allow.
    Load {
        ship: Id,
        good: Name,
        units: u64,
    },
    /// Sells up to `units`, as the station has room.
    Unload {
        ship: Id,
        good: Name,
        units: u64,
    },
    /// Frees a ship for other work: it undocks, and jettisons all goods but its own stores.
    Release {
        ship: Id,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub number: u32,
    /// The units moved, for a load or an unload.
    pub result: Result<u64, Rejection>,
    pub credits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    /// The ship has left, was destroyed, or is another's.
    Moved,
    NoRoute,
    /// Or it lies destroyed, or the ship to dock in is gone.
    NoSuchStation,
    NoClearance,
    NoBerth,
    /// The ship took too long to reach the station.
    TooSlow,
    /// A later order took its place.
    Superseded,
    NotDocked,
    OutOfStock,
    NoRoom,
    NoCredits,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The name that the events file uses.
        self.serialize(f)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub ships: Vec<PackedShip>,
    /// The system that they came from; the zone itself if they never left.
    pub from: ZoneId,
    pub ticket: Ticket,
    pub result: Result<u64, Rejection>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HaulReport {
    /// Where the ship is now.
    pub zone: ZoneId,
    pub credits: u64,
    pub failure: Option<Rejection>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Charter {
    Journey(Departure),
    Haul(HaulCharter),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Departure {
    pub ships: Vec<PackedShip>,
    pub from: ZoneId,
    /// The destination, and the order that named it. `None` travels for ever.
    pub errand: Option<(ZoneId, Ticket)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HaulCharter {
    pub corporation: Id,
    pub faction: FactionId,
    pub ship: Id,
    /// Where the ship is.
    pub zone: ZoneId,
    pub origin: StationId,
    pub destination: StationId,
    pub good: Name,
    /// Still to be delivered.
    pub units: u64,
    pub purse: u64,
}
