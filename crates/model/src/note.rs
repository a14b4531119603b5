//! The mail that only a galaxy with players or a backend has, and writes to devices.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{
    FactionId, Job, Mail, Measure, Name, ShipChange, Stamp, Steering, Turn, Verdict, ZoneId,
};

#[derive(Clone, Serialize, Deserialize)]
pub enum Note {
    /// To the account that a command came from. Every command gets exactly one.
    Settled(Stamp, Verdict),

    /// From a player to a zone.
    Presence(Presence),
    /// From a zone to a player: the order with this number is under way.
    Begun(u32),
    /// From a zone to the player whose ship has come, has gone on a journey, or is new.
    Moved {
        ship: Id,
        design: Name,
        to: Holder,
    },
    /// From a zone to the player who has flown a ship into a gate.
    AtGate {
        ship: Id,
        to: ZoneId,
    },
    /// From a player to its journey. The credits of a top-up travel with it.
    Steer(Stamp, Steering),

    /// From the registrar to a player: whether any of its clients is connected.
    Connected(bool),
    Measure(Stamp, Measure),
    /// These two go to a zone.
    Spawn {
        stamp: Stamp,
        design: Name,
        faction: FactionId,
        owner: Option<Id>,
    },
    Change {
        stamp: Option<Stamp>,
        ship: Id,
        change: ShipChange,
    },
    /// These two go from a player to the registrar, which knows the other by name.
    GiveCredits {
        stamp: Stamp,
        to: Name,
        credits: u64,
    },
    GiveShip {
        stamp: Stamp,
        to: Name,
        ship: Id,
        zone: ZoneId,
    },

    /// From a new player to its government, whose board then keeps some jobs open.
    Enlist,
    TakeJob(Stamp, u64),
    JobTaken(Stamp, Job),

    /// To a zone: from a backend, or without a stamp from the timeline.
    Write(Option<Stamp>, FieldWrite),

    /// From the registrar to the holder of an entity's metadata. Without a value, it is removed.
    SetMetadata {
        stamp: Option<Stamp>,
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
pub enum Holder {
    Zone(ZoneId),
    Journey(Id),
}

impl Note {
    /// The mail that carries it, and to whom.
    pub fn post(self, to: Id) -> (Id, Mail) {
        (to, Mail::Note(Box::new(self)))
    }

    pub fn send(self, to: Id, turn: &mut Turn) {
        turn.send(to, self.post(to).1);
    }

    /// What it holds. There is no wildcard, so that a new kind must say.
    pub fn credits(&self) -> u64 {
        match self {
            Note::Steer(_, steering) => steering.credits(),
            Note::GiveCredits { credits, .. } => *credits,
            Note::Settled(..)
            | Note::Presence(_)
            | Note::Begun(_)
            | Note::Moved { .. }
            | Note::AtGate { .. }
            | Note::Connected(_)
            | Note::Measure(..)
            | Note::Spawn { .. }
            | Note::Change { .. }
            | Note::GiveShip { .. }
            | Note::Enlist
            | Note::Write(..)
            | Note::SetMetadata { .. }
            | Note::Delete
            | Note::TakeJob(..)
            | Note::JobTaken(..) => 0,
        }
    }
}

impl Stamp {
    /// The mail that settles it, and to whom.
    pub fn settle(self, verdict: Verdict) -> (Id, Mail) {
        Note::Settled(self, verdict).post(self.account)
    }

    pub fn answer(self, verdict: Verdict, turn: &mut Turn) {
        Note::Settled(self, verdict).send(self.account, turn);
    }

    /// For a command that the coordinator carries out: once the chart shows it.
    pub fn answer_when_charted(self, turn: &mut Turn) {
        let (to, mail) = self.settle(Ok(crate::Gain::Done));
        turn.send_at(turn.delivery().after(turn.tempo().mail_delay_ticks), to, mail);
    }
}
