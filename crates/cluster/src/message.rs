//! What nodes say to each other and to their workers. Mail does not go this way.

use std::time::Duration;

use orrery_kernel::{Id, Panicked, Tick};
use orrery_store::{CheckpointId, Error, JournalEntry, JournalOp, Packed, RunEnding, ShardId};
use serde::{Deserialize, Serialize};

use crate::leader::Leader;
use crate::topology::Topology;

/// Something that a client wants done exactly once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientCommand {
    pub client: u64,
    /// A client numbers its commands from 1, without gaps.
    pub sequence: u64,
    /// A hash of the command, which tells a repeat from another command with the same number.
    pub fingerprint: u64,
    pub target: Id,
    pub input: Packed,
}

impl ClientCommand {
    /// The client number for inputs that do no harm if they apply twice. Their sequence numbers
    /// only pair them with their answers.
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

/// The leader's answer to a [`ClientCommand`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalAnswer {
    pub client: u64,
    pub sequence: u64,
    pub fingerprint: u64,
    pub outcome: JournalOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JournalOutcome {
    /// The command is durable, and takes effect at this tick.
    Accepted(Tick),
    /// The command repeats the client's last one, which was accepted for this tick.
    Repeated(Tick),
    /// The command's sequence number was used for another command.
    Conflict,
    /// The command is not the client's next one, and is not known to be its last one.
    OutOfSequence { last: u64 },
    /// The command was not taken, and should be sent again.
    Busy,
}

/// An instruction from the leader. Every worker carries out every directive, in sequence, between
/// rounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Directive {
    /// Run the ticks before `until`. `entries` stand for all the journal's entries for those ticks,
    /// in order.
    Run { until: Tick, entries: Vec<RunEntry>, keep_events: bool },
    /// Report the events kept so far.
    StoreEvents,
    /// Save the worker's partitions as parts of this checkpoint.
    Checkpoint(CheckpointId),
    /// Hand over and take in partitions, so as to reach this topology.
    Move(Box<Topology>),
    /// Report the worker's share of the world's figures.
    Summarise,
}

/// What a shard is told of the journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunEntry {
    Whole(JournalEntry),
    /// There are inputs at this tick for the actors of other shards.
    InputsElsewhere(Tick),
}

impl RunEntry {
    pub fn tick(&self) -> Tick {
        match self {
            RunEntry::Whole(entry) => entry.tick,
            RunEntry::InputsElsewhere(tick) => *tick,
        }
    }
}

impl Directive {
    /// The directive as one shard gets it, which is without the inputs for other shards.
    pub(crate) fn for_shard(&self, shard: ShardId, topology: &Topology) -> Directive {
        let &Directive::Run { until, ref entries, keep_events } = self else { return self.clone() };
        let mut needed = Vec::new();
        let mut last_elsewhere = None;
        for entry in entries {
            let is_elsewhere = matches!(
                entry,
                RunEntry::Whole(JournalEntry { op: JournalOp::Input { target, .. }, .. })
                    if topology.worker_id_of(target.partition()).shard != shard
            );
            if !is_elsewhere {
                needed.push(entry.clone());
            } else if last_elsewhere.replace(entry.tick()) != Some(entry.tick()) {
                needed.push(RunEntry::InputsElsewhere(entry.tick()));
            }
        }
        Directive::Run { until, entries: needed, keep_events }
    }
}

/// What a shard tells the leader about one of its workers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Report {
    /// One worker has carried out the directive with this number.
    Done(u64, Done),
    /// One worker's partitions are in the store. Each pair is a partition and its weight.
    Saved(Vec<(usize, u64)>),
    Panicked {
        case: Panicked,
        is_vital: bool,
    },
    /// The checkpoint that the epoch starts from cannot be read.
    Unreadable(Error),
}

/// A worker's report on a directive that it has carried out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Done {
    pub took: Duration,
    /// The seconds that each partition has spent in turns since the last report.
    pub loads: Vec<(u16, f32)>,
    /// The worker's actors in quarantine, each with the number of messages that are held for it.
    pub quarantined: Vec<(Panicked, usize)>,
    /// The worker's events or its summary, if the directive asked for them.
    pub payload: Option<Packed>,
}

/// A message from one node to another. The host carries it without looking inside.
#[derive(Serialize, Deserialize)]
pub struct Message(pub(crate) PeerMessage);

#[derive(Serialize, Deserialize)]
pub(crate) enum PeerMessage {
    /// The shard is to take part in this epoch. Without a checkpoint it is a newcomer, and its
    /// first directive is a move.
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
    /// The shard has handed over all that it held, and has no more part in the epoch.
    Dismiss {
        epoch: u64,
    },
    /// A draining shard that has no part in the epoch asks whether it may leave.
    WouldLeave,
    /// The answer to `WouldLeave`: no invitation to join will follow.
    MayLeave,
    /// The sender has passed the lease to the receiver, and this is the leader's state.
    LeaderHandoff(Box<Leader>),
    Concluded {
        epoch: u64,
        ending: RunEnding,
    },
    Command(ClientCommand),
    Answer(JournalAnswer),
}

/// A message from a node to one of its workers.
pub struct WorkerInput(pub(crate) InputKind);

pub(crate) enum InputKind {
    /// Forget all state, and join this topology.
    Enter(Topology),
    /// Restore these parts of a checkpoint: the worker's partitions, and then the shared part.
    Restore(Vec<Packed>),
    /// Carry out the directive with this number, after those that came before it.
    Obey(u64, Directive),
    /// Forget all state, and wait for another epoch.
    Rest,
}

/// A message from a worker to its node.
pub struct WorkerOutput {
    pub(crate) epoch: u64,
    pub(crate) kind: OutputKind,
}

/// The packed parts of a checkpoint, each with its index.
pub(crate) type Parts = Vec<(usize, Packed)>;

pub(crate) enum OutputKind {
    Report(Report),
    /// The worker has copied its state for a checkpoint. Packing is left for later, so that the
    /// worker can go on.
    Saved {
        checkpoint: CheckpointId,
        weights: Vec<(usize, u64)>,
        pack: Box<dyn FnOnce() -> Parts + Send>,
    },
    /// The worker cannot go on in this epoch, for the reason given.
    Broken(String),
}

#[cfg(test)]
mod tests {
    use orrery_kernel::{Outage, PARTITIONS, Placement};

    use super::*;
    use crate::WorkerId;

    #[test]
    fn a_shard_gets_its_own_inputs_and_only_the_ticks_of_the_others() {
        let topology = Topology {
            version: Default::default(),
            worker_ids: [7, 8].map(|shard| WorkerId { shard, thread: 0 }).into(),
            placement: Placement::of(2, (0..PARTITIONS).map(|partition| partition % 2)),
            present: Tick(0),
        };
        let entry = |tick, op| RunEntry::Whole(JournalEntry { tick: Tick(tick), position: 0, op });
        let input = |tick, root| {
            entry(tick, JournalOp::Input { target: Id::root(root), input: Packed::of(&root) })
        };
        let outage = entry(2, JournalOp::Outage(Outage::default()));
        let entries = vec![input(1, 1), input(1, 0), input(1, 3), outage.clone(), input(2, 5)];
        let run = Directive::Run { until: Tick(3), entries, keep_events: true };

        let Directive::Run { entries, .. } = run.for_shard(7, &topology) else { unreachable!() };
        let [first, second] = [1, 2].map(|tick| RunEntry::InputsElsewhere(Tick(tick)));
        assert_eq!(entries, [first, input(1, 0), outage, second]);
    }
}
