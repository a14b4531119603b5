//! The mail that only a galaxy with players or a backend has, and writes to devices.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{
    CommandId, CommandResult, FactionId, Job, Mail, Name, PlayerAdminOp, ShipChange, Steering,
    Turn, ZoneId,
};

#[derive(Clone, Serialize, Deserialize)]
pub enum PlayerMail {
    /// To the account that a command came from. Every command gets exactly one.
    Settled(CommandId, CommandResult),

    /// From a player to a zone.
    Presence(Presence),
    /// From a zone to a player: the order with this number is under way.
    Begun(u32),
    /// From a zone to the player whose ship has come, has gone on a journey, or is new.
    Moved {
        ship: Id,
        design: Name,
        to: ShipHolder,
    },
    /// From a zone to the player who has flown a ship into a gate.
    AtGate {
        ship: Id,
        to: ZoneId,
    },
    /// From a player to its journey. The credits of a top-up travel with it.
    Steer(CommandId, Steering),

    /// From the registrar to a player: whether any of its clients is connected.
    Connected(bool),
    #[serde(rename = "Measure")]
    AdminOp(CommandId, PlayerAdminOp),
    /// These two go to a zone.
    Spawn {
        #[serde(rename = "stamp")]
        command_id: CommandId,
        design: Name,
        faction: FactionId,
        owner: Option<Id>,
    },
    Change {
        #[serde(rename = "stamp")]
        command_id: Option<CommandId>,
        ship: Id,
        change: ShipChange,
    },
    /// These two go from a player to the registrar, which knows the other by name.
    GiveCredits {
        #[serde(rename = "stamp")]
        command_id: CommandId,
        to: Name,
        credits: u64,
    },
    GiveShip {
        #[serde(rename = "stamp")]
        command_id: CommandId,
        to: Name,
        ship: Id,
        zone: ZoneId,
    },

    /// From a new player to its government, whose board then keeps some jobs open.
    Enlist,
    TakeJob(CommandId, u64),
    JobTaken(CommandId, Job),

    /// To a zone: from a backend, or without a command id from the timeline.
    Write(Option<CommandId>, FieldWrite),

    /// From the registrar to the holder of an entity's metadata. Without a value, it is removed.
    SetMetadata {
        #[serde(rename = "stamp")]
        command_id: Option<CommandId>,
        entity: Name,
        value: Option<Name>,
    },
    /// From the registrar to a player that is deleted, though no command asks for that.
    Delete,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FieldWrite {
    /// Such as `valve.Open`.
    pub path: Name,
    pub value: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Presence {
    #[default]
    Absent,
    /// Disconnected, and within the period of grace.
    Lingering,
    Present,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ShipHolder {
    Zone(ZoneId),
    Journey(Id),
}

impl PlayerMail {
    /// The mail that carries it, and to whom.
    pub fn post(self, to: Id) -> (Id, Mail) {
        (to, Mail::PlayerMail(Box::new(self)))
    }

    pub fn send(self, to: Id, turn: &mut Turn) {
        turn.send(to, self.post(to).1);
    }

    /// What it holds. There is no wildcard, so that a new kind must say.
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
            | PlayerMail::TakeJob(..)
            | PlayerMail::JobTaken(..) => 0,
        }
    }
}

impl CommandId {
    /// The mail that settles it, and to whom.
    pub fn settle(self, command_result: CommandResult) -> (Id, Mail) {
        PlayerMail::Settled(self, command_result).post(self.account)
    }

    pub fn answer(self, command_result: CommandResult, turn: &mut Turn) {
        PlayerMail::Settled(self, command_result).send(self.account, turn);
    }

    /// For a command that the coordinator carries out: once the chart shows it.
    pub fn answer_when_charted(self, turn: &mut Turn) {
        let (to, mail) = self.settle(Ok(crate::CommandOutput::Done));
        turn.send_at(turn.delivery().after(turn.tick_rate().mail_delay_ticks), to, mail);
    }
}
