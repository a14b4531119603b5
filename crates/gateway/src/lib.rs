//! A shard's door for clients: HTTP, WebSocket and QUIC, tokens, limits and the web viewer.
//!
//! # Invariant
//!
//! A gateway keeps nothing that matters. Commands go through the journal, results and views are read
//! from actors, and events from the store, so any shard can take over any client. All that a pilot is
//! sent passes through a `Principal`, which leaves out what that pilot may not know.
//!
//! The end-to-end tests in `serving` guard this.

mod accounts;
mod audience;
mod client_writer;
mod clock;
mod commands;
mod dilation;
mod event_log;
mod feeds;
mod gateway;
mod health;
mod http;
mod limits;
mod listeners;
mod lobby;
mod map;
mod metrics;
mod paging;
mod parse;
mod presence;
mod principal;
mod problem;
mod queries;
mod revocations;
mod schema;
mod session;
mod settings;
mod shard_client;
mod store_link;
mod tokens;
mod view_snapshot;
mod weak_cache;
// A link to the client's own source. Its types are `non_exhaustive`, so no other crate could build them.
pub mod wire;

pub use gateway::gateway_factory;
pub use listeners::{Reservation, reserve};
pub use parse::check_name;
pub use revocations::{revocation_of_all, revocation_of_subject, revocation_of_token};
pub use settings::{GatewaySettings, Identity, Secrets, random_key};
pub use tokens::TokenKeys;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// By this machine's clock, in ms since 1970.
fn unix_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// A panic in one client's task must not lock the others out.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
