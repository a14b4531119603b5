//! What players and a game's backend ask for, and what they are told.

use std::fmt;

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Bid, FactionId, FieldWrite, Name, Refusal, Rejection, Routing, StationId, Steering, ZoneId,
};

/// Identifies one command, whichever actors it is passed on to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandId {
    /// The actor that keeps the command's receipt: the player, or the registrar.
    pub account: Id,
    pub client: u64,
    pub sequence: u64,
    pub fingerprint: u32,
    /// The tick at which the command was applied. The first actor to take the command sets it.
    pub tick: Tick,
}

pub type CommandResult = Result<CommandOutput, CommandError>;

/// What a command yields when it succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CommandOutput {
    Done,
    /// The id of the new player, ship or journey.
    Made(Id),
    Traded {
        units: u64,
        credits: u64,
    },
}

/// Why a command changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CommandError {
    Order(Rejection),
    Action(Refusal),
}

impl From<Rejection> for CommandError {
    fn from(rejection: Rejection) -> CommandError {
        CommandError::Order(rejection)
    }
}

impl fmt::Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CommandError::Order(it) => it.serialize(f),
            CommandError::Action(it) => it.serialize(f),
        }
    }
}

/// A player's command, other than an action in a live zone.
#[derive(Clone, Serialize, Deserialize)]
pub enum PlayerCommand {
    /// The gateway has refused the command, which names what does not exist or is not a player's to
    /// give. The command still has its place in the client's sequence.
    Denied(CommandError),
    Nothing,
    Order(Id, ShipOrder),
    /// Moves the ships from their fleets into `fleet`. With `from`, all of them must be in that
    /// fleet.
    Form {
        fleet: Name,
        ships: Vec<Id>,
        from: Option<Name>,
    },
    Disband(Name),
    Travel {
        party: Party,
        to: ZoneId,
        routing: Routing,
        purse: Option<u64>,
    },
    Steer(Id, Steering),
    TakeJob(u64),
    AbandonJob(u64),
    Join(Option<Id>),
    GiveCredits(Name, u64),
    GiveShip(Name, Id),
    SetToll(ZoneId, Option<u64>),
}

/// Who travels: one of a player's ships, or one of its named fleets.
#[derive(Clone, Serialize, Deserialize)]
pub enum Party {
    Ship(Id),
    Fleet(Name),
}

/// What one ship can be ordered to do where it is.
#[derive(Clone, Serialize, Deserialize)]
pub enum ShipOrder {
    Dock(StationId),
    Undock,
    Buy(Bid),
    Sell(Bid),
    Repair,
    Mine,
    Survey,
    Patrol,
    Tow(StationId),
    RideAlong(bool),
}

/// A backend's command, with what is needed to log it and to recognise a repeat.
#[derive(Clone, Serialize, Deserialize)]
pub struct AdminEnvelope {
    #[serde(rename = "stamp")]
    pub command_id: CommandId,
    /// The subject of the token that the command came with. The event log records this and `text`,
    /// which is what the command said.
    pub by: Name,
    pub text: Name,
    /// The idempotency key, with a fingerprint of the command that it is used for.
    pub key: Option<(Name, u64)>,
    #[serde(rename = "edict")]
    pub command: AdminCommand,
    /// When the command came, by the clock of the shard that took it.
    #[serde(default)]
    pub unix_ms: u64,
    /// The store's timeline, which changes when the world goes back.
    #[serde(default)]
    pub timeline: u64,
}

/// What a backend asks the registrar to do.
#[derive(Clone, Serialize, Deserialize)]
pub enum AdminCommand {
    Denied(CommandError),
    Nothing,
    Enrol(Name, FactionId),
    Player(Name, PlayerAdminOp),
    Spawn {
        zone: ZoneId,
        design: Name,
        owner: Owner,
    },
    Ship {
        zone: ZoneId,
        ship: Id,
        change: ShipChange,
    },
    /// Gives a system's gates and their tolls to a player, or back to the system's faction.
    Gates(ZoneId, Option<Name>),
    /// Sets or removes an entity's metadata, which is the backend's own text about it.
    Annotate(Name, Option<String>),
    Write(ZoneId, FieldWrite),
    /// Creates a player that is deleted once it has been away for a while.
    EnrolGuest(Name, FactionId),
}

/// Who gets a ship that a backend spawns.
#[derive(Clone, Serialize, Deserialize)]
pub enum Owner {
    Player(Name),
    Faction(FactionId),
}

/// What a backend does to one player.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum PlayerAdminOp {
    Kick,
    Ban(bool),
    Delete,
    Grant(u64),
    Take(u64),
}

/// A change to a ship that is not made by flying it.
#[derive(Clone, Serialize, Deserialize)]
pub enum ShipChange {
    Remove,
    Grant(Name, u64),
    Take(Name, u64),
    /// Gives the ship from one player to another. `to` also holds the new owner's faction.
    Give {
        from: Id,
        to: (Id, FactionId),
    },
}
