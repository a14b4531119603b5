//! Epochs, recovery and hand-overs, as state machines without I/O.
//!
//! Each shard has one [`Node`], and a [`Shift`] for each worker. The node that
//! holds the lease also conducts: it sends every worker the same orders, in the
//! same sequence.
//!
//! # Invariant
//!
//! No worker runs a tick before every input at that tick is durable, and no
//! input is given a tick that may have run. So whatever a worker has shown,
//! any later epoch shows again.
//!
//! The fault simulator in `tests/simulator` guards this.

mod balance;
mod conductor;
mod effects;
mod message;
mod node;
mod replay;
mod saved;
mod settings;
mod shift;
mod sign;
mod team;

pub use effects::{Action, Deferred, End, Event, Failure, Lane, Notice, Purpose};
pub use message::{Answer, Command, Message, Outcome, Output, Task};
pub use node::{DRAIN_PATIENCE, Node};
pub use replay::{Difference, Replay};
pub use saved::{pack_checkpoint, sum_up};
pub use settings::{OutageRule, Settings};
pub use shift::{Letter, Post, Shift};
pub use sign::{Phase, Sign, TimedTicks, Work};
pub use team::{Seat, Stage};

/// Since the shard started, by a clock that never goes back.
pub type Moment = std::time::Duration;
