use std::collections::BTreeSet;

use orrery_kernel::{PARTITIONS, Placement, Tick};
use orrery_store::ShardId;
use serde::{Deserialize, Serialize};

/// Where a worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seat {
    pub shard: ShardId,
    pub thread: usize,
}

/// Names one placement. Mail from any other is not mixed with its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stage {
    pub epoch: u64,
    pub moves: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Team {
    pub stage: Stage,
    /// By worker.
    pub seats: Vec<Seat>,
    pub placement: Placement,
    /// The ticks before this are a replay, or may be, and are shown to nobody.
    pub present: Tick,
}

impl Team {
    pub fn shards(&self) -> BTreeSet<ShardId> {
        self.seats.iter().map(|seat| seat.shard).collect()
    }

    pub fn worker_at(&self, seat: Seat) -> Option<usize> {
        self.seats.iter().position(|&other| other == seat)
    }

    pub fn seat_of(&self, partition: usize) -> Seat {
        self.seats[self.placement.owner(partition)]
    }

    pub fn partitions_at(&self, seat: Seat) -> impl Iterator<Item = usize> {
        (0..PARTITIONS).filter(move |&partition| self.seat_of(partition) == seat)
    }
}

/// A shard's seats.
pub fn seats(shard: ShardId, threads: usize) -> impl Iterator<Item = Seat> {
    (0..threads).map(move |thread| Seat { shard, thread })
}
