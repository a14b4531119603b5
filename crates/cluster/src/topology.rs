//! Which workers run an epoch, and which partitions each of them holds.

use std::collections::BTreeSet;

use orrery_kernel::{PARTITIONS, Placement, Tick};
use orrery_store::ShardId;
use serde::{Deserialize, Serialize};

/// Where a worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WorkerId {
    pub shard: ShardId,
    pub thread: usize,
}

/// Identifies one topology. Workers never mix the mail of two versions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TopologyVersion {
    pub epoch: u64,
    pub moves: u64,
}

/// The workers of an epoch, and the placement of the partitions on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    pub version: TopologyVersion,
    /// The placement refers to workers by their index in this list.
    pub worker_ids: Vec<WorkerId>,
    pub placement: Placement,
    /// The ticks before this are a replay, or may be, and are shown to nobody.
    pub present: Tick,
}

impl Topology {
    pub fn shards(&self) -> BTreeSet<ShardId> {
        self.worker_ids.iter().map(|worker_id| worker_id.shard).collect()
    }

    pub fn worker_at(&self, worker_id: WorkerId) -> Option<usize> {
        self.worker_ids.iter().position(|&other| other == worker_id)
    }

    pub fn worker_id_of(&self, partition: usize) -> WorkerId {
        self.worker_ids[self.placement.owner(partition)]
    }

    pub fn partitions_at(&self, worker_id: WorkerId) -> impl Iterator<Item = usize> {
        (0..PARTITIONS).filter(move |&partition| self.worker_id_of(partition) == worker_id)
    }
}

/// Returns the ids of a shard's workers.
pub fn worker_ids(shard: ShardId, threads: usize) -> impl Iterator<Item = WorkerId> {
    (0..threads).map(move |thread| WorkerId { shard, thread })
}
