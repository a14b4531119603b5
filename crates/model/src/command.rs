//! What players and a game's backend ask for, and what they are told.

use std::fmt;

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Bid, FactionId, FieldWrite, Name, Refusal, Rejection, Routing, StationId, Steering, ZoneId,
};

/// Names one command, wherever it is passed on to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandId {
    /// The player or the registrar, which keeps its receipt.
    pub account: Id,
    pub client: u64,
    pub sequence: u64,
    pub fingerprint: u32,
    /// Set by the actor that first takes it.
    pub tick: Tick,
}

pub type CommandResult = Result<CommandOutput, CommandError>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CommandOutput {
    Done,
    /// A player, a ship or a journey.
    Made(Id),
    Traded {
        units: u64,
        credits: u64,
    },
}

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
    /// It names what does not exist, or is not a player's to give. It still has its place in the sequence.
    Denied(CommandError),
    Nothing,
    Order(Id, ShipOrder),
    /// The ships leave their fleets for this one. With `from`, all must be in that fleet.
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
}

/// A backend's command.
#[derive(Clone, Serialize, Deserialize)]
pub struct AdminEnvelope {
    #[serde(rename = "stamp")]
    pub command_id: CommandId,
    /// These two are for the audit: whose token it came with, and what it said.
    pub by: Name,
    pub text: Name,
    /// With the fingerprint of what it was first used for.
    pub key: Option<(Name, u64)>,
    #[serde(rename = "edict")]
    pub command: AdminCommand,
    /// When it came, by the clock of the shard that took it.
    #[serde(default)]
    pub unix_ms: u64,
    /// The store's, which changes when the world goes back.
    #[serde(default)]
    pub timeline: u64,
}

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
    /// A system's gates, and their tolls, go to a player or back to its faction.
    Gates(ZoneId, Option<Name>),
    /// The backend's own text about anything.
    Annotate(Name, Option<String>),
    Write(ZoneId, FieldWrite),
    /// A player that is deleted once it has been away for a while.
    EnrolGuest(Name, FactionId),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Owner {
    Player(Name),
    Faction(FactionId),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum PlayerAdminOp {
    Kick,
    Ban(bool),
    Delete,
    Grant(u64),
    Take(u64),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum ShipChange {
    Remove,
    Grant(Name, u64),
    Take(Name, u64),
    /// From one player to another, who is of this faction.
    Give {
        from: Id,
        to: (Id, FactionId),
    },
}
