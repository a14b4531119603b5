//! What players and a game's backend ask for, and what they are told.

use std::fmt;

use orrery_kernel::{Id, Tick, TraceContext};
use serde::{Deserialize, Serialize};

use crate::{
    Bid, CargoList, Deal, Deployment, FactionId, FieldWrite, Handover, HangarGrant, Json, Name,
    NewProgram, PilotCommand, Refusal, Rejection, Routing, ServiceAddress, ServiceCall, Standing,
    StationId, Steering, Vec2, WorldChange, ZoneId, ZoneQuestion,
};

/// Identifies one command, whichever actors it is passed on to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandId {
    /// The actor that is told the result: the player, the registrar, a service or the director.
    pub account: Id,
    pub client: u64,
    pub sequence: u64,
    pub fingerprint: u32,
    /// The tick at which the command was applied. The first actor to take the command sets it.
    pub tick: Tick,
}

pub type CommandResult = Result<CommandOutput, CommandError>;

/// What a command yields when it succeeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CommandOutput {
    Done,
    /// The id of the new player, ship or journey.
    Made(Id),
    Traded {
        units: u64,
        credits: u64,
    },
    /// The id of a new item or station.
    Named(Box<Name>),
    /// A ship has been bought.
    Bought {
        ship: Id,
        credits: u64,
    },
    /// The answer of a service, or to a question of one.
    Data(Box<Json>),
}

impl CommandOutput {
    pub fn named(id: impl ToString) -> CommandOutput {
        CommandOutput::Named(Box::new(id.to_string().into()))
    }

    /// The id of whatever the command has made.
    pub fn id(&self) -> Option<String> {
        match self {
            CommandOutput::Made(id) | CommandOutput::Bought { ship: id, .. } => {
                Some(id.to_string())
            }
            CommandOutput::Named(id) => Some(id.to_string()),
            CommandOutput::Done | CommandOutput::Traded { .. } | CommandOutput::Data(_) => None,
        }
    }

    pub fn data(&self) -> Option<&Json> {
        if let CommandOutput::Data(data) = self { Some(data) } else { None }
    }
}

/// Why a command changed nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CommandError {
    Order(Rejection),
    Action(Refusal),
    /// A service has refused, with a reason of its own.
    Service(Box<Name>),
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
            CommandError::Service(reason) => reason.fmt(f),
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
    /// A command as the client sent it, because a service may have a say in it.
    Text(Json, Option<TraceContext>),
    /// An action that has come as text.
    Act(PilotCommand),
    /// Takes a ship through the gate that it has been flown into.
    Jump(Id, ZoneId),
    Call(Box<(ServiceCall, Handover)>),
    /// Moves cargo from a docked ship to the hangar at its station.
    Store(Id, CargoList),
    Retrieve(Id, StationId, CargoList),
    Offer {
        to: Name,
        handover: Box<Handover>,
        price: u64,
    },
    AcceptOffer(Id),
    CancelOffer(Id),
    /// A deal with a station, for at most so many credits.
    Deal(Deal, Option<u64>),
    SetDocking {
        station: StationId,
        guests: Option<Vec<Name>>,
        barred: Vec<Name>,
    },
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
    #[serde(default)]
    pub trace: Option<TraceContext>,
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
    /// A command as the client sent it. The registrar looks up its names, because a gateway's map
    /// may not yet show a system that the client has just created.
    Text(Json),
    /// For a service with a key for each player, the key may still be the player's name.
    Call(Box<(ServiceAddress, Json)>),
    World(WorldChange),
    /// Creates a station, and gives it to a player if one is named.
    Station {
        zone: ZoneId,
        kind: Name,
        faction: Option<FactionId>,
        keeper: Option<Name>,
    },
    /// Gives a station to a player, or back to its faction.
    StationKeeper(StationId, Option<Name>),
    Deploy(ZoneId, Owner, Deployment),
    GrantToHangar(Name, StationId, HangarGrant),
    RemoveSystem {
        zone: ZoneId,
        discards_ships: bool,
    },
    AskZone(ZoneId, ZoneQuestion),
    Pin(ZoneId, bool),
    /// Creates a player together with its first ship, so that no crash can part the two.
    EnrolWithShip {
        player: Name,
        faction: FactionId,
        zone: ZoneId,
        design: Name,
    },
    Program(ZoneId, Box<NewProgram>),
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
    /// Sets the player's own standing with a faction, or without one removes it.
    SetStanding(FactionId, Option<Standing>),
    /// Answers with the player's account, for a service.
    Describe,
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
    /// Puts a new item of this kind and quality into the hold.
    GrantItem(Name, f64),
    /// Takes the item with this id out of the hold, or else the first item of this kind.
    TakeItem(Name),
    /// Moves the ship to another system, at once.
    Move(ZoneId, Option<Vec2>),
}
