//! Works on a stored world from outside the shards that run it. This crate reads the world's
//! content and its past, copies the world, and checks upgrades to it.
//!
//! # Invariant
//!
//! A stored world runs on the content that is stored with it, whatever a later release builds in.
//! Other content takes over only by an [`upgrade`], after a check that the stored state can take
//! it.
//!
//! The end-to-end tests in `upgrades` and `stored_format` guard this.

mod content;
mod copies;
mod error;
mod past;
mod stored_world;
pub mod upgrade;

pub use content::{Content, build_of};
pub use error::WorldError;
pub use past::{CheckpointChoice, newest_shared_state, replay_to, restore_before};
pub use stored_world::{MAX_STALL, StoredWorld, locate, steady_view};
