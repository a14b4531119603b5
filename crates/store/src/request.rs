//! What running shards ask of the store. Those with an `epoch` are fenced.

use orrery_kernel::Tick;
use serde::{Deserialize, Serialize};

use crate::{
    Block, Build, CheckpointId, Chronicled, Ending, Entry, Head, Lease, Manifest, Mark, Member,
    Packed, Petition, Retention, ShardId, Verb, Verdict,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Gives [`Reply::View`].
    Heartbeat(Box<Member>),
    Leave(ShardId),
    /// Takes the lease, if it is free or the shard's own. Gives [`Reply::Opening`].
    BeginEpoch {
        shard: ShardId,
        after: u64,
        build: Build,
        /// Checkpoints not to start from.
        damaged: Vec<CheckpointId>,
        /// Whether to replay a journal that other rules wrote.
        open_unsealed: bool,
    },
    PassLease {
        epoch: u64,
        from: ShardId,
        to: ShardId,
    },
    /// `head` is the journal's end after this append. `served` dates it.
    Append {
        epoch: u64,
        head: Head,
        entries: Vec<Entry>,
        marks: Vec<Mark>,
        served: bool,
    },
    Chronicle {
        epoch: u64,
        block: Block,
    },
    SaveParts {
        epoch: u64,
        checkpoint: CheckpointId,
        parts: Vec<(usize, Packed)>,
    },
    /// Makes a checkpoint count, and prunes what it outdates.
    Commit {
        epoch: u64,
        manifest: Manifest,
        damaged: Vec<CheckpointId>,
    },
    /// Gives [`Reply::Parts`].
    Load {
        checkpoint: CheckpointId,
        parts: Vec<usize>,
    },
    /// Ends the epoch. Nothing at or after the ending's tick has run.
    Conclude {
        epoch: u64,
        ending: Ending,
    },
    Halt(String),
    /// Takes back a petition.
    Withdraw(u64),
    Answer {
        petition: u64,
        verdict: Verdict,
    },
    Petition(Verb),
    /// Gives [`Reply::Events`]: the next few blocks that have events at or after this tick.
    Events(Tick),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    View(Box<View>),
    Opening(Box<Opening>),
    Parts(Vec<Packed>),
    Petitioned(u64),
    Events(Box<View>, Vec<Block>),
}

/// The store's small rows, at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub now_ms: u64,
    pub lease: Lease,
    pub head: Head,
    pub chronicled: Chronicled,
    pub retention: Retention,
    /// The dead included, for a while.
    pub members: Vec<Member>,
    pub petitions: Vec<Petition>,
}

impl View {
    pub fn live_members(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|it| self.now_ms < it.seen_at_ms + it.lease_ms)
    }

    pub fn live_member(&self, id: ShardId) -> Option<&Member> {
        self.live_members().find(|member| member.id == id)
    }

    pub fn lease_holder(&self) -> Option<&Member> {
        self.live_member(self.lease.holder?)
    }

    /// The ticks before this may have been seen, so new inputs come no earlier.
    pub fn settled(&self) -> Tick {
        self.head.horizon.max(self.chronicled.until)
    }
}

/// All that a new epoch starts from. It is read after the epoch was raised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub view: View,
    pub checkpoint: Manifest,
    /// From the checkpoint on, by tick and position.
    pub journal: Vec<Entry>,
    pub marks: Vec<Mark>,
}
