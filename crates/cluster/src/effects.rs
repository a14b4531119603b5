//! What happens to a node, and what it asks its host to do.

use orrery_kernel::{Panicked, Tick};
use orrery_store::{Error, RunEnding, ShardId, StoreReply, StoreRequest};
use serde::{Deserialize, Serialize};

use crate::message::PeerMessage;
use crate::{
    ClientCommand, JournalAnswer, LogLevel, LogRecord, Message, TimedTicks, WorkerInput,
    WorkerOutput,
};

/// An input to [`Node::handle`](crate::Node::handle).
pub enum NodeEvent {
    /// A link to this shard is up. Until `Unlinked`, messages and mail pass in order, without gaps.
    Linked(ShardId),
    Unlinked(ShardId),
    Message(ShardId, Message),
    /// The outcome of a store request. It is never an error that may pass, because the host repeats
    /// a request until it has an outcome.
    Stored(StoreTag, Result<StoreReply, Error>),
    Worked(WorkerOutput),
    Command(ClientCommand),
    /// The shard must hand over all its work, and then end.
    Drain,
    /// The watchdog's description of each actor that is stuck in a turn. Heartbeats publish the
    /// list.
    Hung(Vec<String>),
    /// The host has given up on a turn that would not end, and has replaced the worker that was
    /// taking it. That counts as a panic of the actor.
    Abandoned(Panicked),
    /// The host has replaced a worker that was stuck outside any turn, for this reason. The worker's
    /// actors have to be recovered, and none of them is to blame.
    WorkerLost(String),
    /// Why the host has to repeat its requests to the store, or `None` once it no longer does.
    StoreTrouble(Option<String>),
    /// The time that [`Node::wake_at`](crate::Node::wake_at) named has come.
    Wake,
}

/// Builds a store request. Packing a checkpoint can take long, so the host calls this on another
/// thread.
pub type Deferred = Box<dyn FnOnce() -> StoreRequest + Send>;

/// Something that a node asks its host to do.
pub enum NodeAction {
    Dial {
        peer: ShardId,
        address: String,
    },
    Send(ShardId, Message),
    Store(StoreTag, Deferred),
    /// Pass an input to one of this shard's workers.
    Work {
        thread: usize,
        input: WorkerInput,
    },
    /// Tell this shard's gateway how the journal answered a command.
    Answer(JournalAnswer),
    Notice(ShardNotice),
    /// Record how long some ticks took, for metrics, traces and the log.
    Timed(TimedTicks),
    /// The store has lost part of the history. What this epoch and earlier ones showed is void.
    WentBack {
        epoch: u64,
    },
    /// The shard has ended. No action follows this one.
    End(ShardEnd),
}

/// One of a shard's connections to the store. A lane makes its requests one at a time, in order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lane {
    Heartbeat,
    Journal,
    /// This lane carries events, and also the commits of checkpoints, which must follow the events.
    EventLog,
    /// This lane carries the parts of checkpoints, so that large parts hold up nothing else.
    Parts,
}

impl Lane {
    pub const ALL: [Lane; 4] = [Lane::Heartbeat, Lane::Journal, Lane::EventLog, Lane::Parts];
}

/// Says why a store request was made. The host hands the tag back with the request's outcome.
#[derive(Clone, Debug)]
pub struct StoreTag {
    pub(crate) epoch: u64,
    pub(crate) op: StoreOp,
}

/// The purpose of a store request, which decides its lane and who handles its outcome.
#[derive(Clone, Debug)]
pub(crate) enum StoreOp {
    Heartbeat,
    Leave,
    /// Removes the row of a dead member, or of a forgotten admin request.
    Sweep,
    BeginEpoch,
    Load {
        thread: usize,
    },
    Save {
        weights: Vec<(usize, u64)>,
    },
    Append,
    StoreEvents,
    Commit,
    PassLease,
    Conclude,
    Halt,
    Answer,
}

impl StoreTag {
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn lane(&self) -> Lane {
        use StoreOp::*;
        match self.op {
            Heartbeat | Leave | Sweep => Lane::Heartbeat,
            BeginEpoch | Append | PassLease | Conclude | Halt | Answer => Lane::Journal,
            StoreEvents | Commit => Lane::EventLog,
            Load { .. } | Save { .. } => Lane::Parts,
        }
    }
}

/// What a shard tells its supervisor while it runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ShardNotice {
    /// An epoch has begun from the checkpoint at this tick.
    Began { epoch: u64, tick: Tick },
    /// The epoch has ended before it ran, since its checkpoint is damaged.
    FalseStart { epoch: u64 },
    /// Every worker has run the ticks before this one.
    Reached(Tick),
    /// The shard has something to tell its operator.
    Log(LogRecord),
}

/// How a shard ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ShardEnd {
    /// The last tick has run.
    Finished(RunEnding),
    /// The shard has drained. If all the shards drained, `sealed` is the tick at which they sealed
    /// the store.
    Drained {
        sealed: Option<Tick>,
    },
    Failed(RunError),
}

/// Why a shard or a whole run has failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Actor(#[from] Panicked),
    #[error(transparent)]
    Store(#[from] Error),
    #[error(
        "the galaxy is halted: {0}\nfix: once the cause is dealt with, run `orrery ctl resume` on this store"
    )]
    Halted(String),
    #[error("{0}")]
    Host(String),
}

/// Gathers a node's actions.
#[derive(Default)]
pub(crate) struct Effects(pub Vec<NodeAction>);

impl Effects {
    pub fn send(&mut self, to: ShardId, message: PeerMessage) {
        self.0.push(NodeAction::Send(to, Message(message)));
    }

    pub fn store(&mut self, epoch: u64, op: StoreOp, request: StoreRequest) {
        self.0.push(NodeAction::Store(StoreTag { epoch, op }, Box::new(move || request)));
    }

    pub fn notice(&mut self, notice: ShardNotice) {
        self.0.push(NodeAction::Notice(notice));
    }

    /// The node fills in the record's shard, and its epoch and tick unless they are set.
    pub fn log(&mut self, record: LogRecord) {
        self.notice(ShardNotice::Log(record));
    }

    pub fn info(&mut self, message: String) {
        self.log(LogRecord::new(LogLevel::Info, message));
    }

    pub fn warn(&mut self, message: String) {
        self.log(LogRecord::new(LogLevel::Warn, message));
    }
}
