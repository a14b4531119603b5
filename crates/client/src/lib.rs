//! A game's side of a served Orrery galaxy.
//!
//! A [`Client`] speaks the messages of [`wire`] over QUIC, and carries on through the loss of a
//! shard. A [`Scene`] keeps a game's objects in step with what a subscription shows, and [`Hooks`]
//! run the game's own code around it. A [`Pilot`] flies the player's own ship ahead of the server.
//!
//! # Invariant
//!
//! A command keeps its sequence number through every reconnection, so it takes effect once at most,
//! and once exactly if it has an [`Outcome`](wire::Outcome).
//!
//! The end-to-end tests in `serving::failures` guard this.
#![warn(missing_docs)]

mod client;
mod connection;
mod hooks;
mod pilot;
mod scene;

pub use client::{Client, Error, Options, ServerClock, Subscription, Update};
pub use hooks::{Hooks, Phase};
#[doc(inline)]
pub use orrery_protocol::wire;
pub use pilot::{Pilot, PilotInput};
pub use scene::{Change, Object, Pose, Scene};
