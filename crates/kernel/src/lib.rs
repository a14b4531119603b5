//! Ticks, ids, mail order, rounds, dice and the digest. Knows nothing of space.
//!
//! # Invariant
//!
//! A world's history is a function of its first snapshot and its inputs, and
//! not of how its partitions are placed on workers.
//!
//! Everything that crosses from one actor to another takes at least the mail
//! delay, a round is never longer than that, and each inbox is sorted by a
//! total order. Nothing here reads a clock or performs I/O.
//!
//! The test `history_is_the_same_on_any_placement` guards this.

mod calendar;
pub mod codec;
mod desk;
mod dice;
mod digest;
mod genesis;
mod id;
mod lockstep;
mod pending;
mod placement;
mod quarantine;
mod residence;
mod round;
mod snapshot;
mod time;
mod turn;
mod worker;
mod world;

pub use desk::{Cell, Desk, Logged};
pub use dice::Dice;
pub use digest::Digest;
pub use genesis::Genesis;
pub use id::{Id, PARTITIONS};
pub use lockstep::Lockstep;
pub use placement::Placement;
pub use quarantine::{Panicked, Quarantine, panic_message};
pub use residence::{Plain, Residence};
pub use round::{Batch, Exchange, OutOfTurn};
pub use snapshot::{Common, Partition, Snapshot, Summary};
pub use time::{Outage, Tempo, Tick};
pub use turn::{Received, Turn};
pub use worker::{Holder, Worker};
pub use world::{Data, Inquiry, Milestone, Protocol, Sum, World};
