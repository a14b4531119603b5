//! What ships' owners ask of zones, and how they are answered.

use std::fmt;

use orrery_kernel::Id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FactionId, Mail, Name, Routing, StationId, Turn, ZoneId};

/// The actor that gave an order, and that actor's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderId {
    pub issuer: Id,
    pub number: u32,
}

impl OrderId {
    /// Returns the addressee, and the mail that answers the order.
    pub fn reply(self, zone: ZoneId, result: Result<u64, Rejection>, credits: u64) -> (Id, Mail) {
        (
            self.issuer,
            Mail::Reply(Box::new(OrderReply { number: self.number, zone, result, credits })),
        )
    }
}

/// An instruction to a zone, which the zone answers exactly once.
#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    #[serde(rename = "ticket")]
    pub order_id: OrderId,
    /// The zone in which the issuer believes the ships to be.
    pub zone: ZoneId,
    /// The faction that the ships must belong to.
    pub faction: FactionId,
    pub task: OrderKind,
    /// The credits that travel with the order. What is not spent comes back with the reply.
    pub credits: u64,
}

impl Order {
    /// Returns the first addressee, and the mail that carries this order.
    pub fn post(self) -> (Id, Mail) {
        let first_stop =
            if self.task.needs_clearance() { crate::COORDINATOR } else { self.zone.actor() };
        (first_stop, Mail::Order(Box::new(self)))
    }

    /// Sends the order on its way.
    pub fn give(self, turn: &mut Turn) {
        let (to, mail) = self.post();
        turn.send(to, mail);
    }
}

/// What an order tells a zone to do.
#[derive(Clone, Serialize, Deserialize)]
pub enum OrderKind {
    /// Those of the ships that are still there leave as one fleet, undocking if need be, with the
    /// guests that ride along in them. The order's credits are its purse.
    Warp {
        ships: Vec<Id>,
        to: ZoneId,
        routing: Routing,
    },
    /// Works as `Warp` does, but the issuer chooses the journey's id. Players and the director use
    /// it.
    #[serde(rename = "Voyage")]
    PlayerWarp(Box<PlayerWarp>),
    Dock {
        ship: Id,
        station: StationId,
    },
    Undock {
        ship: Id,
    },
    /// Mends a ship that is docked at a station, and makes up its stores, for the order's credits.
    Repair {
        ship: Id,
    },
    /// Docks in another ship, which belongs to the faction `owner`.
    Board {
        ship: Id,
        host: Id,
        owner: FactionId,
    },
    /// Buys as much as stock, space and credits allow.
    Load {
        ship: Id,
        bid: Bid,
    },
    /// Sells as much as the station has room for.
    Unload {
        ship: Id,
        bid: Bid,
    },
    /// Frees a ship for other work: it undocks, and jettisons all goods but its own stores.
    Release {
        ship: Id,
    },
    /// Mines until the hold is full, or the belt is bare.
    Mine {
        ship: Id,
        /// The only ore to mine, by its place in `systems.ores`.
        #[serde(default)]
        ore: Option<usize>,
    },
    /// Scans every planet and asteroid that the ship's owner has not surveyed.
    Survey {
        ship: Id,
    },
    /// Tows a station to an orbit of this radius.
    Tow {
        ship: Id,
        station: StationId,
        orbit_m: f64,
    },
    /// Flies from one body to another, chosen at random.
    Patrol {
        ship: Id,
        shift_s: f64,
    },
    /// Flies to one body, chosen at random.
    Visit {
        ship: Id,
    },
    /// Has a yard build a ship for the issuer. The order's credits are its price.
    Build {
        yard: StationId,
        design: Name,
        /// The ship is built first, and from materials that come from outside the galaxy.
        #[serde(default)]
        is_imported: bool,
    },
    /// Says whether a ship that is docked in another owner's ship goes along when that one travels.
    RideAlong {
        ship: Id,
        is_allowed: bool,
    },
    /// Sells an idle ship for scrap.
    Retire {
        ship: Id,
    },
}

impl OrderKind {
    /// Whether the coordinator must check the order against the chart before its zone gets it.
    fn needs_clearance(&self) -> bool {
        match self {
            OrderKind::Warp { .. }
            | OrderKind::PlayerWarp(_)
            | OrderKind::Dock { .. }
            | OrderKind::Board { .. } => true,
            OrderKind::Undock { .. }
            | OrderKind::Repair { .. }
            | OrderKind::Load { .. }
            | OrderKind::Unload { .. }
            | OrderKind::Release { .. }
            | OrderKind::Mine { .. }
            | OrderKind::Survey { .. }
            | OrderKind::Tow { .. }
            | OrderKind::Patrol { .. }
            | OrderKind::Visit { .. }
            | OrderKind::Build { .. }
            | OrderKind::Retire { .. }
            | OrderKind::RideAlong { .. } => false,
        }
    }

    /// The ship that the order is for, unless the order is for a fleet or a yard.
    pub fn ship(&self) -> Option<Id> {
        match *self {
            OrderKind::Dock { ship, .. }
            | OrderKind::Board { ship, .. }
            | OrderKind::Load { ship, .. }
            | OrderKind::Unload { ship, .. }
            | OrderKind::Undock { ship }
            | OrderKind::Repair { ship }
            | OrderKind::Release { ship }
            | OrderKind::Mine { ship, .. }
            | OrderKind::Retire { ship }
            | OrderKind::Survey { ship }
            | OrderKind::Tow { ship, .. }
            | OrderKind::Patrol { ship, .. }
            | OrderKind::Visit { ship }
            | OrderKind::RideAlong { ship, .. } => Some(ship),
            OrderKind::Warp { .. } | OrderKind::PlayerWarp(_) | OrderKind::Build { .. } => None,
        }
    }
}

/// An order to travel whose issuer has chosen the journey's id.
#[derive(Clone, Serialize, Deserialize)]
pub struct PlayerWarp {
    pub ships: Vec<Id>,
    pub to: ZoneId,
    pub routing: Routing,
    /// The id that the journey will have. It is one of the issuer's own, so the journey's events
    /// can be traced to the issuer.
    pub journey: Id,
    /// Whether the ship was flown into the gate, and so has only to spool up.
    pub is_at_gate: bool,
}

/// The terms of a trade. Each unit has a price of its own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bid {
    pub good: Name,
    pub units: u64,
    /// The trade stops at the first unit whose price is worse than this.
    pub limit: Option<f64>,
}

/// The answer to an order, with the order's credits that were not spent or that it earned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OrderReply {
    pub number: u32,
    /// The zone where the order ended. For a warp, that is where the ships now are.
    pub zone: ZoneId,
    /// On success: the units traded, the units of ore aboard, the number of armed ships on a
    /// patrol, or the bits of a new ship's id.
    pub result: Result<u64, Rejection>,
    pub credits: u64,
}

/// Why an order or a command failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    /// The ship has left, was destroyed, or is another's.
    Moved,
    NoRoute,
    Blockaded,
    /// A picket or a fight holds the ship.
    Intercepted,
    /// The ship was on the losing side of a fight.
    Routed,
    Cancelled,
    /// The station does not exist or lies destroyed, or the ship to dock in is gone.
    NoSuchStation,
    NoSuchChoice,
    NoClearance,
    NoBerth,
    /// The ship has no drill, scanner or hook for the order, or the yard has no recipe for the
    /// design.
    Unequipped,
    /// The order, or the whole task, took too long.
    TooSlow,
    /// A later order took this order's place.
    Superseded,
    NotDocked,
    OutOfStock,
    NoRoom,
    NoCredits,
    PastLimit,
    /// No ship came free for the job.
    NoShip,

    // Only clients' commands are rejected for the reasons below.
    /// The client's role may not give this command.
    Forbidden,
    Banned,
    /// The player has no open connection, or the zone has yet to hear of the connection.
    NotPresent,
    NoSuchPlayer,
    NoSuchShip,
    NoSuchSystem,
    NoSuchFaction,
    NoSuchDesign,
    NoSuchGood,
    NoSuchFleet,
    NoSuchJourney,
    NoSuchJob,
    NoSuchCorporation,
    /// Another player, system or faction has the name, or one that a reader cannot tell from it.
    NameTaken,
    /// The idempotency key was first used for another command.
    KeyReused,
    /// The ship is on a journey.
    Travelling,
    /// A fleet's ships are not all in one system.
    Scattered,
    NotYourGate,
    /// Other ships are docked in the ship.
    HasGuests,
    /// A number, a name or a count is past its limit.
    OverLimit,
    /// The device does not exist, or has no such field.
    NoSuchDevice,
    /// The name shows nothing, or has a character that controls how text is laid out.
    IllegibleName,
    /// The ship is not in the fleet that it was to be split from.
    NotInFleet,
    /// The ship is in the zone that it was to travel to.
    AlreadyThere,
    /// The ship was destroyed before its order ended.
    Destroyed,

    // Orders are rejected for these reasons too, whoever gives them.
    /// The station does not buy that good, or does not sell it.
    NotTraded,
    /// The ship has no working drive, or nothing to power one.
    NoDrive,
    // Only the commands of clients and services are rejected for the reasons below.
    /// The command, or the call in it, does not have the fields that it must have.
    Malformed,
    /// The scenario has switched the command off.
    Disabled,
    NoSuchService,
    /// The service failed, and what it did for the command was undone.
    ServiceFailed,
    /// The catalog has no such kind of item, or the item is not where it was said to be.
    NoSuchItem,
    NoSuchOffer,
    NoSuchBrain,
    NoSuchStrategy,
    NoSuchStationKind,
    /// The station is not the player's, or not of the faction that was named.
    NotYourStation,
    /// The system still has ships, fleets or stations.
    NotEmpty,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // This writes the name that the events file uses.
        self.serialize(f)
    }
}
