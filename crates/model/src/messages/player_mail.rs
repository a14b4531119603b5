//! The mail that only a galaxy with players or a backend has, and writes to devices.

use orrery_kernel::{Id, TraceContext};
use serde::{Deserialize, Serialize};

use crate::{
    Assets, Collection, CommandError, CommandId, CommandResult, Deal, Delivery, Deployment,
    FactionId, FirstOrder, HangarGrant, Job, Json, Mail, Name, OfferTerms, Origins, OwnStandings,
    PackedShip, Parcel, PilotCommand, PlayerAdminOp, PlayerCommand, Rejection, ShipChange,
    StationId, Steering, Turn, Vec2, ZoneId, ZoneQuestion,
};

/// Mail to or from players, the registrar, services and the director. `recipients.rs` says which actors take
/// each variant.
#[derive(Clone, Serialize, Deserialize)]
pub enum PlayerMail {
    /// The result of a command, for the account that the command came from. Every command gets
    /// exactly one.
    Settled(CommandId, CommandResult),

    /// A player tells a zone whether it is there.
    Presence(Presence),
    /// A zone tells a player that the order with this number is under way.
    Begun(u32),
    /// A zone tells a player that its ship has come, has gone on a journey, or is new.
    Moved { ship: Id, design: Name, to: ShipHolder },
    /// A zone tells a player that it has flown a ship into a gate.
    AtGate { ship: Id, to: ZoneId },
    /// A player steers its journey. The credits of a top-up travel with this mail.
    Steer(CommandId, Steering),

    /// The registrar tells a player whether any of its clients is connected.
    Connected(bool),
    /// The registrar passes on what a backend does to a player.
    #[serde(rename = "Measure")]
    AdminOp(CommandId, PlayerAdminOp),
    /// The registrar has a zone create a ship.
    Spawn {
        #[serde(rename = "stamp")]
        command_id: CommandId,
        design: Name,
        faction: FactionId,
        owner: Option<Id>,
    },
    /// Has a zone change one of its ships. A deleted player removes its ships without a command id.
    Change {
        #[serde(rename = "stamp")]
        command_id: Option<CommandId>,
        ship: Id,
        change: ShipChange,
    },
    /// A player gives credits to another, by way of the registrar, which knows players by name.
    GiveCredits {
        #[serde(rename = "stamp")]
        command_id: CommandId,
        to: Name,
        credits: u64,
    },
    /// A player gives a ship to another, by way of the registrar.
    GiveShip {
        #[serde(rename = "stamp")]
        command_id: CommandId,
        to: Name,
        ship: Id,
        zone: ZoneId,
    },

    /// A new player makes itself known to its government, whose board then keeps some jobs open.
    Enlist,
    /// A player asks its government for the open job with this number.
    TakeJob(CommandId, u64),
    /// A government gives a player the job that it asked for.
    JobTaken(CommandId, Job),

    /// Has a zone write a device's field. A write from the timeline has no command id.
    Write(Option<CommandId>, FieldWrite),

    /// The registrar tells the holder of an entity's metadata to set it, or without a value to
    /// remove it.
    SetMetadata {
        #[serde(rename = "stamp")]
        command_id: Option<CommandId>,
        entity: Name,
        value: Option<Name>,
    },
    /// The registrar deletes a player without a command, as when a guest has been away too long.
    Delete,

    /// A zone tells a player that its ship is spooling up for this journey.
    SpoolingUp { ship: Id, journey: Id },
    /// A zone tells a player where the goods came from that it has sold to a station.
    Sold { station: StationId, good: Name, origins: Origins },
    /// A service or the director gives a backend's command, or with `player` a command in that
    /// player's place.
    Request { command_id: CommandId, player: Option<Name>, text: Json, trace: Option<TraceContext> },
    /// A service asks what a backend would query.
    Question(CommandId, Json),
    /// The registrar passes on a command of the director's.
    Command(CommandId, Json),
    /// A service tells a player whether the command that it was asked about may go ahead.
    Reviewed(u32, Result<(), CommandError>),
    /// A player passes on an action that services have reviewed.
    Act(CommandId, PilotCommand),
    /// A player asks the registrar for the ids of the players whom a command names.
    FindPlayers { command_id: CommandId, names: Vec<Name>, command: PlayerCommand },
    /// The registrar has found them all.
    PlayersFound { command_id: CommandId, players: Vec<Id>, command: PlayerCommand },
    /// A player tells a zone that holds its ships of its own standings.
    Standings(OwnStandings),
    /// A player asks a zone for things that are in its docked ships, or for those ships.
    Collect(Box<Collection>),
    /// The zone has added all of those things, or says why it has added none.
    Collected(Box<Collection>, Result<(), Rejection>),
    /// Credits and things go to a player.
    Deliver(Delivery),
    /// A player has a zone stow a parcel's cargo. All of it comes back if any does not fit. For a
    /// command, the ship must be docked at the parcel's station.
    Stow { command_id: Option<CommandId>, ship: Id, parcel: Box<Parcel> },
    /// A player has a zone dock a parcel's ships, which are the player's now.
    Berth(Box<Parcel>),
    /// A player deals with a station. The zone returns the credits that are not spent.
    Deal { command_id: CommandId, faction: FactionId, deal: Deal, payment: Assets },
    /// A player tells another of an offer. The receiver settles the command.
    Offered { command_id: CommandId, offer: Id, terms: Box<OfferTerms> },
    /// The receiver accepts an offer and pays its price. The giver settles the command.
    OfferAccepted { command_id: CommandId, offer: Id, payment: Assets },
    /// Either party tells the other that an offer is off.
    OfferCancelled(Id),
    /// The registrar has a zone create a ship.
    Deploy { command_id: CommandId, faction: FactionId, owner: Option<Id>, deployment: Deployment },
    /// A zone tells a player which order its new ship begins with.
    FirstOrder(Id, FirstOrder),
    /// A zone hands a ship to the zone that a game has moved it to.
    Relocate { command_id: CommandId, ship: Box<PackedShip>, position: Option<Vec2> },
    /// The registrar has a zone make something for a player's hangar.
    GrantToHangar { command_id: CommandId, player: Id, station: StationId, grant: HangarGrant },
    /// A zone is asked whether it is empty: first by the registrar, and then, once nothing can
    /// enter it, by the coordinator.
    Vacate { command_id: CommandId, discards_ships: bool },
    /// The registrar passes on a service's question.
    Ask(CommandId, ZoneQuestion),
    /// The registrar tells a zone whether to stay live.
    Pin(CommandId, bool),
    /// Has a zone replace a chip's program.
    Program(CommandId, Box<NewProgram>),
}

/// A new value for one field of a device.
#[derive(Clone, Serialize, Deserialize)]
pub struct FieldWrite {
    /// The device and its field, such as `valve.Open`.
    pub path: Name,
    pub value: f64,
}

/// The text of an IC10 program, and the housing whose chip is to run it.
#[derive(Clone, Serialize, Deserialize)]
pub struct NewProgram {
    pub device: Name,
    pub source: String,
}

/// Whether a player is there to fly its ships.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Presence {
    #[default]
    Absent,
    /// The player has disconnected, and is within its period of grace.
    Lingering,
    Present,
}

/// The actor that holds a ship.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ShipHolder {
    Zone(ZoneId),
    Journey(Id),
}

impl PlayerMail {
    /// Returns the addressee, and the mail that wraps this.
    pub fn post(self, to: Id) -> (Id, Mail) {
        (to, Mail::PlayerMail(Box::new(self)))
    }

    pub fn send(self, to: Id, turn: &mut Turn) {
        turn.send(to, self.post(to).1);
    }

    /// What this mail carries. There is no wildcard, so that a new variant must say.
    pub fn carried(&self) -> Carried<'_> {
        match self {
            PlayerMail::Steer(_, steering) => Carried::Credits(steering.credits()),
            PlayerMail::GiveCredits { credits, .. } => Carried::Credits(*credits),
            PlayerMail::Collect(collection) | PlayerMail::Collected(collection, _) => {
                Carried::Assets(&collection.assets)
            }
            PlayerMail::Deliver(Delivery { assets, .. })
            | PlayerMail::Deal { payment: assets, .. }
            | PlayerMail::OfferAccepted { payment: assets, .. } => Carried::Assets(assets),
            PlayerMail::Stow { parcel, .. } | PlayerMail::Berth(parcel) => Carried::Parcel(parcel),
            PlayerMail::Relocate { ship, .. } => Carried::Ship(ship),
            PlayerMail::Settled(..)
            | PlayerMail::Presence(_)
            | PlayerMail::Begun(_)
            | PlayerMail::Moved { .. }
            | PlayerMail::AtGate { .. }
            | PlayerMail::Connected(_)
            | PlayerMail::AdminOp(..)
            | PlayerMail::Spawn { .. }
            | PlayerMail::Change { .. }
            | PlayerMail::GiveShip { .. }
            | PlayerMail::Enlist
            | PlayerMail::Write(..)
            | PlayerMail::Program(..)
            | PlayerMail::SetMetadata { .. }
            | PlayerMail::Delete
            | PlayerMail::SpoolingUp { .. }
            | PlayerMail::Sold { .. }
            | PlayerMail::TakeJob(..)
            | PlayerMail::JobTaken(..)
            | PlayerMail::Request { .. }
            | PlayerMail::Question(..)
            | PlayerMail::Command(..)
            | PlayerMail::Reviewed(..)
            | PlayerMail::Act(..)
            | PlayerMail::FindPlayers { .. }
            | PlayerMail::PlayersFound { .. }
            | PlayerMail::Standings(_)
            | PlayerMail::Offered { .. }
            | PlayerMail::OfferCancelled(_)
            | PlayerMail::Deploy { .. }
            | PlayerMail::FirstOrder(..)
            | PlayerMail::GrantToHangar { .. }
            | PlayerMail::Vacate { .. }
            | PlayerMail::Pin(..)
            | PlayerMail::Ask(..) => Carried::Credits(0),
        }
    }
}

/// The things of value in one piece of mail.
pub enum Carried<'a> {
    Credits(u64),
    Assets(&'a Assets),
    Parcel(&'a Parcel),
    Ship(&'a PackedShip),
}

impl CommandId {
    /// Returns the addressee, and the mail that carries the command's result.
    pub fn settle(self, command_result: CommandResult) -> (Id, Mail) {
        PlayerMail::Settled(self, command_result).post(self.account)
    }

    pub fn answer(self, command_result: CommandResult, turn: &mut Turn) {
        PlayerMail::Settled(self, command_result).send(self.account, turn);
    }

    /// Reports the success of a command that the coordinator carries out, once the chart shows the
    /// change.
    pub fn answer_when_charted(self, output: crate::CommandOutput, turn: &mut Turn) {
        let (to, mail) = self.settle(Ok(output));
        turn.send_at(turn.second_delivery(), to, mail);
    }
}
