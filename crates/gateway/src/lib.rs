//! The part of a shard that talks to clients: HTTP, WebSocket and QUIC, tokens, limits and the web
//! viewer.
//!
//! # Invariant
//!
//! A gateway keeps nothing that matters. Commands go through the journal, results and views are
//! read from actors, and events from the store, so any shard can take over any client. All that a
//! pilot is sent passes through a `Principal`, which leaves out what that pilot may not know.
//!
//! The end-to-end tests in `serving` guard this.
//!
//! # Layers
//!
//! A module imports only modules from the rows below its own.
//!
//! | Module | Job |
//! |---|---|
//! | `start` | builds a gateway, runs its background work, and stops it |
//! | `transport` | listeners, HTTP routes, socket sessions, and the writer to each client |
//! | `views` | subscriptions, and the encoding of what they show |
//! | `commands`, `queries` | a command's way to the journal and back; the answers to queries |
//! | `event_log` | pages of events, and who may read each event |
//! | `auth` | tokens, rate limits, and the `Principal` that a valid token stands for |
//! | `state` | the links to the shard and the store, and what was last read through them |
//! | `parse`, `paging` | reading what clients send; cutting long answers into pages |
//! | `problem`, `settings`, `util` | refusals, configuration and small helpers |

mod auth;
mod commands;
mod event_log;
mod paging;
mod parse;
mod problem;
mod queries;
mod settings;
mod start;
mod state;
mod transport;
mod util;
mod views;

pub use auth::provider::check_provider_url;
pub use auth::revocations::{revocation_of_all, revocation_of_subject, revocation_of_token};
pub use auth::tokens::TokenKeys;
pub use orrery_protocol::wire;
pub use parse::check_name;
pub use settings::{GatewaySettings, Identity, ProviderSettings, Secrets, random_key};
pub use start::gateway_factory;
pub use transport::listeners::{Reservation, reserve};
