//! The mail that only a galaxy with players or a backend has, and writes to devices.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{
    CommandId, CommandResult, FactionId, Job, Mail, Name, Origins, PlayerAdminOp, ShipChange,
    StationId, Steering, Turn, ZoneId,
};

/// Mail to or from players, the registrar and the director. `recipients.rs` says which actors take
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
}

/// A new value for one field of a device.
#[derive(Clone, Serialize, Deserialize)]
pub struct FieldWrite {
    /// The device and its field, such as `valve.Open`.
    pub path: Name,
    pub value: f64,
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

    /// The credits that this mail carries. There is no wildcard, so that a new variant must say.
    pub fn credits(&self) -> u64 {
        match self {
            PlayerMail::Steer(_, steering) => steering.credits(),
            PlayerMail::GiveCredits { credits, .. } => *credits,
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
            | PlayerMail::SetMetadata { .. }
            | PlayerMail::Delete
            | PlayerMail::SpoolingUp { .. }
            | PlayerMail::Sold { .. }
            | PlayerMail::TakeJob(..)
            | PlayerMail::JobTaken(..) => 0,
        }
    }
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
    pub fn answer_when_charted(self, turn: &mut Turn) {
        let (to, mail) = self.settle(Ok(crate::CommandOutput::Done));
        turn.send_at(turn.second_delivery(), to, mail);
    }
}
