//! What running shards ask of the store, and its replies. A request that has an `epoch` is fenced.

use std::collections::BTreeSet;

use orrery_kernel::Tick;
use serde::{Deserialize, Serialize};

use crate::{
    AdminOp, AdminRequest, AdminResult, Block, Build, CheckpointId, ClientCursor, EventRange, Head,
    JournalEntry, Lease, Manifest, Member, Packed, Retention, Revocation, RunEnding, ShardId,
    StallKind, StoreProgress,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum StoreRequest {
    /// Gives [`StoreReply::ClusterState`].
    Heartbeat(Box<Member>),
    Leave(ShardId),
    /// Takes the lease, if it is free or the shard's own. Gives [`StoreReply::Opening`].
    BeginEpoch(Candidacy),
    PassLease {
        epoch: u64,
        from: ShardId,
        to: ShardId,
    },
    Append(Append),
    StoreEvents {
        epoch: u64,
        block: Block,
    },
    /// Gives [`StoreReply::Bytes`]: what the parts took to store.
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
    /// Gives [`StoreReply::Parts`].
    Load {
        checkpoint: CheckpointId,
        parts: Vec<usize>,
    },
    /// Ends the epoch. Nothing at or after the ending's tick has run.
    Conclude {
        epoch: u64,
        ending: RunEnding,
    },
    /// Ends the epoch, and lets no other begin until an operator says so.
    Halt {
        reason: String,
        /// If the store has gone backwards, the latest epoch that the shard has known.
        lost_epoch: Option<u64>,
    },
    /// Takes back an admin request.
    Withdraw(u64),
    Answer {
        admin_request: u64,
        verdict: AdminResult,
    },
    AdminRequest(AdminOp),
    /// Gives [`StoreReply::Events`]: the next few blocks that have events at or after this tick.
    Events(Tick),
    /// Gives [`StoreReply::Bytes`]: the room that the event log takes.
    EventLogSize,
    Revoke(Revocation),
    /// Gives [`StoreReply::Revocations`]: the next few revocations after this many.
    Revocations(u64),
}

/// A shard's bid to begin the next epoch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Candidacy {
    pub shard: ShardId,
    /// The epoch that the new one would follow.
    pub after: u64,
    /// The last heartbeat of a leader that the shard has found to be silent.
    /// The lease is free unless the holder has been heard from since.
    pub silent_since_ms: Option<u64>,
    pub build: Build,
    /// The checkpoints that the new epoch must not start from.
    pub damaged: Vec<CheckpointId>,
    /// Whether to replay a journal that other rules wrote.
    pub open_unsealed: bool,
}

/// One write to the journal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Append {
    pub epoch: u64,
    /// The journal's end after this append.
    pub head: Head,
    pub entries: Vec<JournalEntry>,
    pub cursors: Vec<ClientCursor>,
    /// Clients whose cursors have lapsed.
    pub lapsed_clients: Vec<u64>,
    /// The ids of the admin requests that the append carries out, each with its outcome.
    pub admin_requests: Vec<(u64, String)>,
    /// Whether to date the head, as that of a world that is being served.
    pub is_served: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StoreReply {
    Done,
    ClusterState(Box<ClusterState>),
    Opening(Box<Opening>),
    Parts(Vec<Packed>),
    AdminRequested(u64),
    Events(Box<ClusterState>, Vec<Block>),
    Bytes(u64),
    Revocations(Vec<Revocation>),
}

/// The store's small rows, at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterState {
    /// The time of the read, by the store's clock.
    pub now_ms: u64,
    /// The time of the read, by the clock of the machine that made it.
    pub host_now_ms: u64,
    pub lease: Lease,
    pub head: Head,
    pub event_range: EventRange,
    pub retention: Retention,
    /// The shards, including for a while those that have died.
    pub members: Vec<Member>,
    /// The members whose leases have run out. The store judges that by its clock, which may
    /// step. A [`Monitor`](crate::Monitor) that reads views again and again does better.
    pub lapsed: BTreeSet<ShardId>,
    pub admin_requests: Vec<AdminRequest>,
    /// How many revocations there have been.
    pub revocations: u64,
}

/// Why no ticks are run.
#[derive(Clone, Debug, PartialEq)]
pub struct Stall {
    pub kind: StallKind,
    pub reason: String,
}

impl ClusterState {
    pub fn live_members(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|it| !self.lapsed.contains(&it.id))
    }

    pub fn live_member(&self, id: ShardId) -> Option<&Member> {
        self.live_members().find(|member| member.id == id)
    }

    pub fn leader(&self) -> Option<&Member> {
        self.live_member(self.lease.holder?)
    }

    /// Returns how far the store has come by this view, which may be further than is durable.
    pub fn progress(&self) -> StoreProgress {
        StoreProgress {
            epoch: self.lease.epoch,
            appends: self.head.appends,
            events_until: self.event_range.until,
        }
    }

    /// Returns why the galaxy stands still, or `None` while it runs.
    pub fn stall(&self) -> Option<Stall> {
        let stall = |kind, reason: &str| Some(Stall { kind, reason: reason.to_owned() });
        if let Some(reason) = &self.lease.halted {
            return stall(StallKind::Halted, reason);
        }
        let overview = self.leader().and_then(|holder| holder.overview.as_ref());
        let kind = match overview {
            Some(overview) if overview.waiting.is_none() => return None,
            Some(overview) => overview.stall.unwrap_or(StallKind::Recovering),
            None => StallKind::Recovering,
        };
        // The leader knows that it waits. The shard that it waits for may know why.
        let trouble = self.live_members().find_map(|member| member.store_trouble.as_ref());
        let hung = self.live_members().find_map(|member| member.hung.first());
        match (kind, trouble, hung) {
            (_, Some(trouble), _) => stall(StallKind::Store, trouble),
            (StallKind::SlowShard | StallKind::CatchingUp, _, Some(hung)) => {
                stall(StallKind::SlowShard, hung)
            }
            _ => stall(kind, overview.and_then(|it| it.waiting.as_deref()).unwrap_or("recovering")),
        }
    }

    /// The ticks before this may have been seen, so new inputs come no earlier.
    pub fn settled(&self) -> Tick {
        self.head.horizon.max(self.event_range.until)
    }
}

/// All that a new epoch starts from. It is read after the epoch's number was raised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub view: ClusterState,
    pub checkpoint: Manifest,
    /// The journal's entries from the checkpoint on, sorted by tick and position.
    pub journal: Vec<JournalEntry>,
    pub cursors: Vec<ClientCursor>,
}
