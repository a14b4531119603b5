//! What workers and the leader show of their work, for their host to time and trace. The host gives
//! nothing back, so tracing cannot change a result.

use std::ops::Range;
use std::time::Duration;

use orrery_kernel::{Id, Milestone, Tick, TraceMark};
use orrery_store::{CheckpointId, Packed, ShardId};

/// A step in one worker's work.
pub enum TraceEvent<'a> {
    /// The worker starts to restore a checkpoint, and will then replay the ticks before `present`.
    Restores { epoch: u64, present: Tick },
    /// The worker has restored the checkpoint at this tick.
    Restored(Tick),
    /// The worker begins a directive.
    Begins { epoch: u64, number: u64, work: TracedWork },
    /// The directive under way enters another phase.
    Enters(WorkerPhase),
    /// The worker applies an input to one of its own actors. This is not sent during a replay.
    Applies { input: &'a Packed, target: Id, tick: Tick },
    /// A journey passes a milestone.
    Passes { milestone: Milestone<'a>, tick: Tick },
    /// An actor has done something for a traced command. This is not sent during a replay.
    Marks(TraceMark),
    /// The worker has finished the directive.
    Ends { reached: Tick },
}

/// The kind of work that a directive asks for.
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
    /// The worker is sending mail, or taking it in.
    Mail,
    /// The worker is waiting for mail from a worker of this shard.
    Waiting(ShardId),
}

/// The leader's timing of a directive to run new ticks, which every worker has just carried out.
pub struct TimedTicks {
    pub epoch: u64,
    pub number: u64,
    pub ticks: Range<Tick>,
    pub took: Duration,
    /// The shard that finished last, and how long after all the others. This is `None` with only
    /// one shard.
    pub straggler: Option<(ShardId, Duration)>,
}
