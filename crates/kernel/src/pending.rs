//! What waits in the calendar, and the order in which it is delivered.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Id, Protocol, Tick};

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Pending<P: Protocol> {
    pub to: Id,
    pub from: Id,
    /// The sender's count of what it has sent; for an input, its journal position.
    pub serial: u64,
    pub what: What<P>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) enum What<P: Protocol> {
    Spawn(Box<Spawn<P>>),
    Start,
    /// Emitted earlier, and dated now.
    Event(Box<P::Event>),
    Input(P::Input),
    Timer(P::Timer),
    Mail(P::Mail),
    /// Mail on its way back from an actor that had ended.
    Returned(P::Mail),
    /// Wakes a released actor, even if nothing else is due to it.
    Resume,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Spawn<P: Protocol> {
    pub charter: P::Charter,
    pub spare_ids: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Announcement<P: Protocol> {
    pub at: Tick,
    pub from: Id,
    pub serial: u64,
    pub publication: P::Publication,
}

impl<P: Protocol> Pending<P> {
    /// A total order among what one actor receives at one tick.
    pub fn precedence(&self, seed: u64, tick: Tick) -> (u8, u64, Id, bool, u64) {
        let (class, rank) = match self.what {
            What::Spawn(_) | What::Start | What::Resume => (0, 0),
            What::Event(_) => (1, 0),
            What::Input(_) => (2, 0),
            What::Timer(_) => (3, 0),
            What::Mail(_) | What::Returned(_) => (4, sender_rank(seed, tick, self.from)),
        };
        // Returned mail keeps its first serial, which its bouncer may have used too.
        (class, rank, self.from, matches!(self.what, What::Returned(_)), self.serial)
    }
}

/// Changes with every tick, so that no id always wins what is contested.
fn sender_rank(seed: u64, tick: Tick, sender: Id) -> u64 {
    let key = u128::from(tick.0) << 64 | u128::from(sender.0);
    xxh3_64_with_seed(&key.to_le_bytes(), seed)
}
