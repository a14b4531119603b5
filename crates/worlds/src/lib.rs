//! A galaxy in a store, as seen by those who do not run it: its content, its past, copies of it,
//! and upgrades to it.
//!
//! # Invariant
//!
//! A stored world runs on the content that is stored with it, whatever a later release builds in.
//! Other content takes over only by an [`upgrade`] that the stored state has been shown to take.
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
pub use past::{newest_shared_state, replay_to, restore_before};
pub use stored_world::{MAX_STALL, StoredWorld, locate, steady_view};
