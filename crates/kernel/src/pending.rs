//! What waits in the calendar, and the order in which it is delivered.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Id, Protocol, Tick};

/// Something that waits in the calendar for an actor.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Pending<P: Protocol> {
    pub to: Id,
    pub from: Id,
    /// The sender's count of what it has sent. For an input, this is its position in the journal.
    pub serial: u64,
    #[serde(rename = "what")]
    pub payload: Payload<P>,
}

/// What a [`Pending`] delivers.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) enum Payload<P: Protocol> {
    Spawn(Box<PendingSpawn<P>>),
    Start,
    /// An event that was emitted earlier, and dated for this tick.
    Event(Box<P::Event>),
    Input(P::Input),
    Timer(P::Timer),
    Mail(P::Mail),
    /// Mail on its way back from an actor that had ended.
    Returned(P::Mail),
    /// Wakes a released actor, even if nothing else is due to it.
    Resume,
}

/// An actor that is yet to be created, with the number of ids that it may take.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct PendingSpawn<P: Protocol> {
    #[serde(rename = "charter")]
    pub spec: P::SpawnSpec,
    pub spare_ids: u64,
}

/// A change to the chart, which every worker applies at the tick `at`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct PendingUpdate<P: Protocol> {
    pub at: Tick,
    pub from: Id,
    pub serial: u64,
    #[serde(rename = "publication")]
    pub update: P::GlobalUpdate,
}

impl<P: Protocol> Pending<P> {
    /// Whether this is due when mail is delivered, and not at a time of its own.
    pub fn goes_with_mail(&self) -> bool {
        match self.payload {
            Payload::Spawn(_) | Payload::Event(_) | Payload::Mail(_) | Payload::Returned(_) => true,
            Payload::Start | Payload::Input(_) | Payload::Timer(_) | Payload::Resume => false,
        }
    }

    /// The sort key that gives a total order to all that one actor receives at one tick.
    pub fn precedence(&self, seed: u64, tick: Tick) -> (u8, u64, Id, bool, u64) {
        let (class, rank) = match self.payload {
            Payload::Spawn(_) | Payload::Start | Payload::Resume => (0, 0),
            Payload::Event(_) => (1, 0),
            Payload::Input(_) => (2, 0),
            Payload::Timer(_) => (3, 0),
            Payload::Mail(_) | Payload::Returned(_) => (4, sender_rank(seed, tick, self.from)),
        };
        // Returned mail keeps its original serial, which the actor that returned it may have used
        // too.
        (class, rank, self.from, matches!(self.payload, Payload::Returned(_)), self.serial)
    }
}

/// Ranks the senders of mail. The ranking changes with every tick, so that no id always wins what
/// is contested.
fn sender_rank(seed: u64, tick: Tick, sender: Id) -> u64 {
    let key = u128::from(tick.0) << 64 | u128::from(sender.0);
    xxh3_64_with_seed(&key.to_le_bytes(), seed)
}
