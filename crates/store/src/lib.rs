//! A world's journal, checkpoints and event log, and its shards' leases.
//!
//! # Invariant
//!
//! Once an epoch has begun, no write of an earlier one takes effect. Every
//! [`StoreRequest`] but an admin request can be repeated, at once or much later, and the
//! galaxy stays the same, so a caller that did not hear the outcome asks again.
//! A repeat of a durable write is as durable as the write.
//!
//! The rules are written once, in [`Store`], over a [`Backend`] that only keeps
//! rows. The tests in `conformance` run on every backend.

mod backend;
mod envelope;
mod error;
mod event_run;
mod location;
mod monitor;
mod records;
mod request;
mod store;

pub use backend::{Access, Backend, Key, MemoryBackend, Row, Select, Table, Write};
pub use envelope::Packed;
pub use error::Error;
pub use event_run::{EventRun, events_of, first_events_of, pack_events};
pub use location::{Location, Ownership};
pub use monitor::{Monitor, StaleRows};
pub use records::{
    AdminOp, AdminRequest, AdminResult, Block, Build, CheckpointId, ClientCursor, EventRange, Head,
    JournalEntry, JournalOp, Lease, Manifest, Member, Overview, Pace, Retention, Revocation,
    RunEnding, SHARED_PART, ShardId, ShardLoad, StallKind, StoreProgress, Timeline,
};
pub use request::{Append, Candidacy, ClusterState, Opening, Stall, StoreReply, StoreRequest};
pub use store::{CommandNumber, FORMAT, NewWorld, RestorePoint, Store, StoreHistory};
