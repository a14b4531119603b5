//! Epochs, recovery and hand-overs, as state machines without I/O.
//!
//! Each shard has one [`Node`], and a [`WorkerDriver`] for each worker. The node that holds the
//! lease is also the leader: it sends every worker the same directives, in the same sequence.
//!
//! # Invariant
//!
//! No worker runs a tick before every input at that tick is durable, and no
//! input is given a tick that may have run. So whatever a worker has shown,
//! any later epoch shows again.
//!
//! The fault simulator in `tests/simulator` guards this.

mod effects;
mod leader;
mod log;
mod message;
mod node;
mod packing;
mod replay;
mod settings;
mod topology;
mod trace;
mod worker_driver;

pub use effects::{
    Deferred, Lane, NodeAction, NodeEvent, RunError, ShardEnd, ShardNotice, StoreTag,
};
pub use log::{LogLevel, LogRecord};
pub use message::{
    ClientCommand, JournalAnswer, JournalOutcome, Message, WorkerInput, WorkerOutput,
};
pub use node::{DRAIN_PATIENCE, Node};
pub use packing::{pack_checkpoint, sum_up};
pub use replay::{Difference, StoreReplay};
pub use settings::{ClusterSettings, OutageRule};
pub use topology::{TopologyVersion, WorkerId};
pub use trace::{TimedTicks, TraceEvent, TracedWork, WorkerPhase};
pub use worker_driver::{WorkerDriver, WorkerIo, WorkerMessage};

/// The time since the shard started, by a clock that never goes back.
pub type Uptime = std::time::Duration;
