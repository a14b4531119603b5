//! A game's side of a served Orrery galaxy.
//!
//! A [`Client`] speaks the messages of [`wire`] over QUIC, and carries on through the loss of a
//! shard. A [`Scene`] keeps a game's objects in step with what a subscription shows, and [`Hooks`]
//! run the game's own code around it.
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
#[doc(hidden)]
pub mod framing;
mod hooks;
mod scene;
#[allow(missing_docs, reason = "its docs go into the schema, where most names need none")]
pub mod wire;

pub use client::{Client, Error, Options, Subscription, Update};
pub use hooks::{Hooks, Phase};
pub use scene::{Change, Object, Pose, Scene};
