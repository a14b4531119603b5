//! What nodes say to each other and to their workers. Mail does not go this way.

use std::time::Duration;

use orrery_kernel::{Id, Panicked, Tick};
use orrery_store::{CheckpointId, Error, JournalEntry, Packed, RunEnding};
use serde::{Deserialize, Serialize};

use crate::leader::Leader;
use crate::topology::Topology;

/// Something that a client wants done exactly once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientCommand {
    pub client: u64,
    /// From 1, without gaps.
    pub sequence: u64,
    /// Tells a command that is sent again from another under the same number.
    pub fingerprint: u64,
    pub target: Id,
    pub input: Packed,
}

impl ClientCommand {
    /// The client of inputs that do no harm twice. Their numbers only pair them with their answers.
    pub const REPEATABLE: u64 = 0;

    pub(crate) fn answer(&self, outcome: JournalOutcome) -> JournalAnswer {
        JournalAnswer {
            client: self.client,
            sequence: self.sequence,
            fingerprint: self.fingerprint,
            outcome,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalAnswer {
    pub client: u64,
    pub sequence: u64,
    pub fingerprint: u64,
    pub outcome: JournalOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JournalOutcome {
    /// It is durable, and takes effect at this tick.
    Accepted(Tick),
    /// It is the client's last command, which was accepted for this tick before.
    Repeated(Tick),
    /// Its sequence number was used for another command.
    Conflict,
    /// It is not the client's next command, nor known to be its last.
    OutOfSequence { last: u64 },
    /// It was not taken. Send it again.
    Busy,
}

/// Every worker obeys every order, in sequence, between rounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Directive {
    /// `entries` are all those before `until`, in order.
    Run {
        until: Tick,
        entries: Vec<JournalEntry>,
        keep_events: bool,
    },
    /// Report the events kept so far.
    StoreEvents,
    Checkpoint(CheckpointId),
    Move(Box<Topology>),
    Summarise,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Report {
    /// One worker has obeyed the order with this number.
    Done(u64, Done),
    /// One worker's partitions are in the store. These are their weights.
    Saved(Vec<(usize, u64)>),
    Panicked {
        case: Panicked,
        is_vital: bool,
    },
    /// The checkpoint that the epoch starts from cannot be read.
    Unreadable(Error),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Done {
    pub took: Duration,
    /// Seconds spent in turns, by partition.
    pub loads: Vec<(u16, f32)>,
    pub quarantined: Vec<(Panicked, usize)>,
    /// Its events or its summary, if that was the order.
    pub payload: Option<Packed>,
}

#[derive(Serialize, Deserialize)]
pub struct Message(pub(crate) PeerMessage);

#[derive(Serialize, Deserialize)]
pub(crate) enum PeerMessage {
    /// Without a checkpoint the shard is a newcomer, and its first order is a move.
    Start {
        topology: Topology,
        checkpoint: Option<CheckpointId>,
    },
    Directive {
        epoch: u64,
        number: u64,
        directive: Directive,
    },
    Report {
        epoch: u64,
        report: Report,
    },
    /// The shard has handed over all that it held.
    Dismiss {
        epoch: u64,
    },
    /// From a draining shard that has no part in the epoch.
    WouldLeave,
    MayLeave,
    LeaderHandoff(Box<Leader>),
    Concluded {
        epoch: u64,
        ending: RunEnding,
    },
    Command(ClientCommand),
    Answer(JournalAnswer),
}

/// From a node to one of its workers.
pub struct WorkerInput(pub(crate) InputKind);

pub(crate) enum InputKind {
    /// Forget all, and join this topology.
    Enter(Topology),
    /// The worker's partitions, then the common part.
    Restore(Vec<Packed>),
    Obey(u64, Directive),
    Rest,
}

/// From a worker to its node.
pub struct WorkerOutput {
    pub(crate) epoch: u64,
    pub(crate) what: OutputKind,
}

pub(crate) type Parts = Vec<(usize, Packed)>;

pub(crate) enum OutputKind {
    Report(Report),
    /// Packing is left for later, so that the worker can go on.
    Saved {
        checkpoint: CheckpointId,
        weights: Vec<(usize, u64)>,
        pack: Box<dyn FnOnce() -> Parts + Send>,
    },
    Broken(String),
}
