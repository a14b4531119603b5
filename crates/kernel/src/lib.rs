//! Ticks, ids, mail order, rounds, random numbers and the digest. Knows nothing of space.
//!
//! # Invariant
//!
//! A world's history is a function of its first snapshot and its inputs, and
//! not of how its partitions are placed on workers.
//!
//! Nothing that crosses from one actor to another is due in the round in which
//! it was sent, and each inbox is sorted by a total order. Nothing here reads a
//! clock or performs I/O.
//!
//! The test `history_is_the_same_on_any_placement` guards this.

mod actor_host;
mod beat;
mod calendar;
pub mod codec;
mod digest;
mod genesis;
mod helpers;
mod id;
mod lockstep;
mod pending;
mod placement;
mod quarantine;
mod rng;
mod round;
mod snapshot;
mod time;
mod trace;
mod turn;
mod turn_context;
mod worker;
mod world;

pub use actor_host::{ActorHost, InlineHost, MAX_EXPECTED};
pub use digest::Digest;
pub use genesis::Genesis;
pub use helpers::{BusyCores, Helpers};
pub use id::{Id, PARTITIONS};
pub use lockstep::Lockstep;
pub use placement::Placement;
pub use quarantine::{Panicked, Quarantine, panic_message};
pub use rng::Rng;
pub use round::{Batch, Exchange, OutOfTurn};
pub use snapshot::{Partition, SharedState, Snapshot, Summary};
pub use time::{Outage, Tick, TickRate};
pub use trace::{TraceContext, TraceMark};
pub use turn::{Received, Turn};
pub use turn_context::{ActorSlot, Logged, TurnContext};
pub use worker::{Holder, Worker};
pub use world::{Data, Milestone, Protocol, Query, Subscriptions, Sum, World};
