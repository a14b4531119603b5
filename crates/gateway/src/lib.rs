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
mod commands;
mod dilation;
mod doors;
mod feeds;
mod gateway;
mod http;
mod hub;
mod limits;
mod map;
mod metrics;
mod outlet;
mod picture;
mod presence;
mod problem;
mod queries;
mod reader;
mod reading;
mod schema;
mod session;
mod settings;
mod shared;
mod tokens;
// A link to the client's own source. Its types are `non_exhaustive`, so no other crate could build them.
pub mod wire;

pub use doors::{Reservation, reserve};
pub use gateway::front;
pub use reading::check_name;
pub use settings::{Identity, Secrets, Settings};
pub use tokens::Signet;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one client's task must not lock the others out.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
