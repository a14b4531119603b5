//! What happens to a node, and what it asks its host to do.

use orrery_kernel::{Panicked, Tick};
use orrery_store::{Ending, Error, Reply, Request, ShardId};
use serde::{Deserialize, Serialize};

use crate::message::Said;
use crate::{Answer, Command, Message, Output, Task, TimedTicks};

pub enum Event {
    /// From now until `Unlinked`, messages and mail pass in order, without gaps.
    Linked(ShardId),
    Unlinked(ShardId),
    Message(ShardId, Message),
    /// Never an error that may pass: the host repeats a request until it has an outcome.
    Stored(Purpose, Result<Reply, Error>),
    Worked(Output),
    Command(Command),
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
pub type Deferred = Box<dyn FnOnce() -> Request + Send>;

pub enum Action {
    Dial {
        peer: ShardId,
        address: String,
    },
    Send(ShardId, Message),
    Store(Purpose, Deferred),
    Work {
        thread: usize,
        task: Task,
    },
    Answer(Answer),
    Notice(Notice),
    Timed(TimedTicks),
    /// The store has lost part of the history. What this epoch and earlier ones showed is void.
    WentBack {
        epoch: u64,
    },
    /// The last action.
    End(End),
}

/// A lane makes its requests one at a time, in order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Lane {
    Heartbeat,
    Journal,
    /// Events, and the commits of checkpoints, which must follow them.
    Chronology,
    /// The parts of checkpoints. However large they are, they hold up nothing else.
    Parts,
}

impl Lane {
    pub const ALL: [Lane; 4] = [Lane::Heartbeat, Lane::Journal, Lane::Chronology, Lane::Parts];
}

/// Why a request was made. It comes back with the outcome.
#[derive(Clone, Debug)]
pub struct Purpose {
    pub(crate) epoch: u64,
    pub(crate) errand: Errand,
}

#[derive(Clone, Debug)]
pub(crate) enum Errand {
    Heartbeat,
    Leave,
    /// Removes the row of a dead member, or of a forgotten petition.
    Sweep,
    BeginEpoch,
    Load {
        thread: usize,
    },
    Save {
        weights: Vec<(usize, u64)>,
    },
    Append,
    Chronicle,
    Commit,
    PassLease,
    Conclude,
    Halt,
    Answer,
}

impl Purpose {
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn lane(&self) -> Lane {
        use Errand::*;
        match self.errand {
            Heartbeat | Leave | Sweep => Lane::Heartbeat,
            BeginEpoch | Append | PassLease | Conclude | Halt | Answer => Lane::Journal,
            Chronicle | Commit => Lane::Chronology,
            Load { .. } | Save { .. } => Lane::Parts,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    /// An epoch has begun from the checkpoint at this tick.
    Began {
        epoch: u64,
        tick: Tick,
    },
    /// The epoch has ended before it ran, since its checkpoint is damaged.
    FalseStart {
        epoch: u64,
    },
    /// Every worker has run the ticks before this one.
    Reached(Tick),
    Info(String),
    Warning(String),
    /// News that a trace has the details of.
    Traced {
        text: String,
        trace: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum End {
    /// The last tick has run.
    Finished(Ending),
    /// The shard has drained. If all did, the store is sealed at this tick.
    Drained {
        sealed: Option<Tick>,
    },
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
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
pub(crate) struct Effects(pub Vec<Action>);

impl Effects {
    pub fn send(&mut self, to: ShardId, said: Said) {
        self.0.push(Action::Send(to, Message(said)));
    }

    pub fn store(&mut self, epoch: u64, errand: Errand, request: Request) {
        self.0.push(Action::Store(Purpose { epoch, errand }, Box::new(move || request)));
    }

    pub fn notice(&mut self, notice: Notice) {
        self.0.push(Action::Notice(notice));
    }

    pub fn info(&mut self, text: String) {
        self.notice(Notice::Info(text));
    }

    pub fn warn(&mut self, text: String) {
        self.notice(Notice::Warning(text));
    }
}
