//! What workers and the leader show of their work, for their host to time and trace. Nothing comes back.

use std::ops::Range;
use std::time::Duration;

use orrery_kernel::{Id, Milestone, Tick};
use orrery_store::{CheckpointId, Packed, ShardId};

pub enum TraceEvent<'a> {
    /// It starts from a checkpoint, and will replay the ticks before `present`.
    Restores {
        epoch: u64,
        present: Tick,
    },
    Restored(Tick),
    /// An order.
    Begins {
        epoch: u64,
        number: u64,
        work: TracedWork,
    },
    /// The order goes on with something else.
    Enters(WorkerPhase),
    /// An input for one of its own actors, and not in a replay.
    Applies {
        input: &'a Packed,
        target: Id,
        tick: Tick,
    },
    Passes {
        milestone: Milestone<'a>,
        tick: Tick,
    },
    Ends {
        reached: Tick,
    },
}

#[derive(Clone, Copy)]
pub enum TracedWork {
    Ticks { from: Tick, until: Tick },
    Checkpoint(CheckpointId),
    Move,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WorkerPhase {
    Inputs,
    Turns,
    /// Sending it, or taking it in.
    Mail,
    /// For the mail of one of this shard's workers.
    Waiting(ShardId),
}

/// An order to run new ticks, as the leader saw it. It has just been carried out.
pub struct TimedTicks {
    pub epoch: u64,
    pub number: u64,
    pub ticks: Range<Tick>,
    pub took: Duration,
    /// The shard that was done last, and how long after all the others.
    pub straggler: Option<(ShardId, Duration)>,
}
