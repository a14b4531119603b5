//! A shard's door for clients: HTTP, WebSocket and QUIC, tokens, limits and the web viewer.
//!
//! # Invariant
//!
//! A gateway keeps nothing that matters. Commands go through the journal, results and views are read
//! from actors, and events from the store, so any shard can take over any client. All that a pilot is
//! sent passes through a `Reader`, which leaves out what that pilot may not know.
//!
//! The end-to-end tests in `serving` guard this.

mod accounts;
mod audience;
mod chronicle;
mod clock;
mod commands;
mod dilation;
mod doors;
mod feeds;
mod gateway;
mod health;
mod http;
mod hub;
mod limits;
mod lobby;
mod map;
mod metrics;
mod outlet;
mod paging;
mod picture;
mod presence;
mod problem;
mod queries;
mod reader;
mod reading;
mod revocations;
mod schema;
mod session;
mod settings;
mod shared;
mod store_link;
mod tokens;
// A link to the client's own source. Its types are `non_exhaustive`, so no other crate could build them.
pub mod wire;

pub use doors::{Reservation, reserve};
pub use gateway::front;
pub use reading::check_name;
pub use revocations::{revocation_of_all, revocation_of_subject, revocation_of_token};
pub use settings::{Identity, Secrets, Settings, random_key};
pub use tokens::Signet;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// By this machine's clock, in ms since 1970.
fn unix_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// A panic in one client's task must not lock the others out.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
