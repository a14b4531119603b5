//! What happens to a node, and what it asks its host to do.

use orrery_kernel::{Panicked, Tick};
use orrery_store::{Error, RunEnding, ShardId, StoreReply, StoreRequest};
use serde::{Deserialize, Serialize};

use crate::message::PeerMessage;
use crate::{
    ClientCommand, JournalAnswer, LogLevel, LogRecord, Message, TimedTicks, WorkerInput,
    WorkerOutput,
};

pub enum NodeEvent {
    /// From now until `Unlinked`, messages and mail pass in order, without gaps.
    Linked(ShardId),
    Unlinked(ShardId),
    Message(ShardId, Message),
    /// Never an error that may pass: the host repeats a request until it has an outcome.
    Stored(StoreTag, Result<StoreReply, Error>),
    Worked(WorkerOutput),
    Command(ClientCommand),
    /// Hand over all work, and end.
    Drain,
    /// What the watchdog has to say, for others to read.
    Hung(Vec<String>),
    /// Why the host has to repeat its requests to the store, or `None` once it no longer does.
    StoreTrouble(Option<String>),
    /// It is time: see [`Node::wake_at`](crate::Node::wake_at).
    Wake,
}

/// Makes a request, which may take long.
pub type Deferred = Box<dyn FnOnce() -> StoreRequest + Send>;

pub enum NodeAction {
    Dial {
        peer: ShardId,
        address: String,
    },
    Send(ShardId, Message),
    Store(StoreTag, Deferred),
    Work {
        thread: usize,
        input: WorkerInput,
    },
    Answer(JournalAnswer),
    Notice(ShardNotice),
    Timed(TimedTicks),
    /// The store has lost part of the history. What this epoch and earlier ones showed is void.
    WentBack {
        epoch: u64,
    },
    /// The last action.
    End(ShardEnd),
}

/// A lane makes its requests one at a time, in order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lane {
    Heartbeat,
    Journal,
    /// Events, and the commits of checkpoints, which must follow them.
    EventLog,
    /// The parts of checkpoints. However large they are, they hold up nothing else.
    Parts,
}

impl Lane {
    pub const ALL: [Lane; 4] = [Lane::Heartbeat, Lane::Journal, Lane::EventLog, Lane::Parts];
}

/// Why a request was made. It comes back with the outcome.
#[derive(Clone, Debug)]
pub struct StoreTag {
    pub(crate) epoch: u64,
    pub(crate) op: StoreOp,
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ShardEnd {
    /// The last tick has run.
    Finished(RunEnding),
    /// The shard has drained. If all did, the store is sealed at this tick.
    Drained {
        sealed: Option<Tick>,
    },
    Failed(RunError),
}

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
